// Preact, through its `options`. The short names are those that it keeps stable for its own add-ons.
import type { Framework, Mounted } from ".";
import type { Page } from "../page";
import { membersOf } from "./fields";

interface VNode {
  type: string | { name: string; displayName?: string; prototype?: { render?: unknown } } | null;
  props: object;
  /** Its parent, children, component and element. */
  __: VNode | null;
  __k: (VNode | null)[] | null;
  __c: { state?: unknown } | null;
  __e: Node | null;
}

type Container = Element & { __k?: VNode };

interface Preact {
  h(type: unknown, props: object | null, ...children: unknown[]): unknown;
  render(vnode: unknown, container: Element): void;
  options: {
    /** Called for each root, before each render, and for each error. */
    __?(vnode: VNode, container: Container): void;
    __r?(vnode: VNode): void;
    __e(error: unknown, vnode: VNode, ...rest: unknown[]): void;
    diffed?(vnode: VNode): void;
    requestAnimationFrame?(callback: () => void): void;
  };
}

function* nodesOf(vnode: VNode | null | undefined): Generator<VNode> {
  if (!vnode) return;
  yield vnode;
  for (const child of vnode.__k ?? []) yield* nodesOf(child);
}

export function adaptPreact(page: Page, { h, render, options }: Preact): Omit<Framework, "entry"> {
  const containers = new Set<Container>();
  const all = (): VNode[] => [...containers].flatMap((container) => [...nodesOf(container.__k)]);
  const { __e: catchError } = options;
  let rendering: object | undefined;
  options.__ = (_, container) => void containers.add(container);
  options.__r = (vnode) => void (rendering = vnode.__c ?? undefined);
  options.diffed = () => void (rendering = undefined);
  // Effects wait for a frame, and a chain of them must not pass for an animation.
  options.requestAnimationFrame = (callback) => page.soon("effects", callback);
  options.__e = (error, vnode, ...rest) => {
    try {
      catchError(error, vnode, ...rest);
    } catch (uncaught) {
      const text = page.tab.conceal(uncaught);
      const [first] = containers;
      const container = [...containers].find((it) => vnode.__e && it.contains(vnode.__e)) ?? first;
      page.soon("showing an error", () => (render(null, container), container.replaceChildren(text)));
    }
  };
  return {
    changesInPlace: true,
    rendering: () => rendering,
    components: () =>
      all().flatMap(({ type, __c: component }): Mounted[] => {
        if (!component || !type || typeof type === "string") return [];
        const bindings = type.prototype?.render ? membersOf(component) : [];
        return [
          { key: component, name: type.displayName ?? type.name, render: page.state.renders.get(component), bindings },
        ];
      }),
    origins(element) {
      const own = all().find(({ type, __e }) => typeof type === "string" && __e === element);
      const origins = own ? [own.props] : [];
      for (let parent = own?.__; parent; parent = parent.__)
        if (typeof parent.type === "function") origins.push(parent.props);
      return origins;
    },
    mount: (view, props, wrappers, container) =>
      render(
        wrappers.reduce((inner, wrapper) => h(wrapper, null, inner), h(view, props)),
        container,
      ),
    unmount: () => containers.forEach((container) => render(null, container)),
  };
}
