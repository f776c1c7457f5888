// React 18 and 19.
import type { Framework, Mounted, Peer } from ".";
import { define } from "../kit";
import type { Render } from "../names/state";
import type { Page } from "../page";
import { membersOf } from "./fields";
import { type Dependency, leaveMark, markedRender } from "./react-production";

interface Fiber {
  type: { name?: string; displayName?: string } | string | null;
  stateNode: { isReactComponent?: object; state?: unknown } | null;
  child: Fiber | null;
  sibling: Fiber | null;
  alternate: Fiber | null;
  memoizedState: unknown;
  memoizedProps: object;
  return: Fiber | null;
  dependencies: { firstContext: Dependency | null } | null;
  _debugOwner?: Fiber | null;
}

interface Root {
  _internalRoot: { current: Fiber } | null;
  render(element: unknown): void;
  unmount(): void;
}

interface Client {
  createRoot(container: Element, options?: object): Root;
  hydrateRoot(container: Element, element: unknown, options?: object): Root;
}

interface React {
  Component: new () => { props: { children?: unknown }; setState(state: object): void };
  createElement(type: unknown, props: object | null, ...children: unknown[]): unknown;
  __CLIENT_INTERNALS_DO_NOT_USE_OR_WARN_USERS_THEY_CANNOT_UPGRADE?: {
    H: object | null;
    A: { getOwner?(): Fiber | null } | null;
  };
  __SECRET_INTERNALS_DO_NOT_USE_OR_YOU_WILL_BE_FIRED?: Record<
    "ReactCurrentOwner" | "ReactCurrentDispatcher",
    { current: Fiber | null }
  >;
}

interface Catcher {
  props: { component?: { type?: { name?: string } }; errorComponent?: { name: string } };
}

interface RootOptions {
  onCaughtError?(error: unknown, info: { errorBoundary?: Catcher }): void;
}

/** React Router and TanStack Router catch errors unasked. An app that gave them nothing to show has handled none. */
function isRoutersDefault(boundary: Catcher | undefined): boolean {
  const { component, errorComponent } = boundary?.props ?? {};
  const isTanStacks = boundary !== undefined && "getResetKey" in boundary.props;
  return isTanStacks
    ? (errorComponent?.name ?? "ErrorComponent") === "ErrorComponent"
    : // In a production build only its words tell it from the app's own.
      String(component?.type).includes("Unexpected Application Error!");
}

export function adaptReact(page: Page, client: Client, peer: Peer): Omit<Framework, "entry"> {
  const react = peer<React>("react");
  const [roots, keys] = [new Set<Root>(), new WeakMap<Fiber, object>()];

  class Boundary extends react.Component {
    state: { hasFailed?: boolean; text?: string } = {};

    static getDerivedStateFromError(): Boundary["state"] {
      return { hasFailed: true };
    }

    // React renders again before it gives up, so only what it commits has really failed.
    componentDidCatch(error: unknown): void {
      this.setState({ text: page.tab.conceal(error) });
    }

    render(): unknown {
      return this.state.hasFailed ? this.state.text : this.props.children;
    }
  }
  const guard = (element: unknown): unknown => react.createElement(Boundary, null, element);
  const track = (root: Root): Root => {
    const render = root.render.bind(root);
    roots.add(root);
    return Object.assign(root, { render: (element: unknown) => render(guard(element)) });
  };
  const watching = (options: RootOptions = {}): RootOptions => ({
    ...options,
    onCaughtError(error, info) {
      if (isRoutersDefault(info.errorBoundary)) page.tab.conceal(error);
      if (options.onCaughtError) options.onCaughtError(error, info);
      else if (!(info.errorBoundary instanceof Boundary)) console.error(`an error boundary caught ${String(error)}`);
    },
  });
  const { createRoot, hydrateRoot } = client;
  define(client, {
    createRoot: (container: Element, options?: object) => track(createRoot(container, watching(options))),
    hydrateRoot: (container: Element, element: unknown, options?: object) =>
      track(hydrateRoot(container, guard(element), watching(options))),
  });

  /** A component has two fibers by turns. The other's render counts if this one was only copied from it. */
  function renderOf(fiber: Fiber): Render | undefined {
    if (page.built) return markedRender(page, fiber.dependencies?.firstContext ?? null);
    const { alternate } = fiber;
    const [own, other] = [page.state.renders.get(fiber), alternate ? page.state.renders.get(alternate) : undefined];
    const isCopy = other && other.order > (own?.order ?? 0) && alternate?.memoizedState === fiber.memoizedState;
    return isCopy ? other : (own ?? other);
  }

  function collect(first: Fiber | null, found: Mounted[]): Mounted[] {
    for (let fiber = first; fiber; fiber = fiber.sibling) {
      const { type, stateNode, alternate } = fiber;
      if (type && typeof type !== "string" && type !== Boundary) {
        const [render, isClass] = [renderOf(fiber), stateNode?.isReactComponent !== undefined];
        if (render ?? isClass) {
          const key = keys.get(fiber) ?? (alternate && keys.get(alternate)) ?? fiber;
          keys.set(fiber, key);
          found.push({
            key,
            name: type.displayName ?? (isClass ? page.modules.bundled?.nameOf(type) : undefined) ?? type.name,
            render,
            bindings: isClass ? membersOf(stateNode ?? {}) : [],
          });
        }
      }
      collect(fiber.child, found);
    }
    return found;
  }

  const modern = react.__CLIENT_INTERNALS_DO_NOT_USE_OR_WARN_USERS_THEY_CANNOT_UPGRADE;
  const older = react.__SECRET_INTERNALS_DO_NOT_USE_OR_YOU_WILL_BE_FIRED;
  // React takes a stack for each element until it has this many. Sessions know where elements come from without.
  if (modern) Object.defineProperty(modern, "recentlyCreatedOwnerStacks", { get: () => Infinity, set() {} });
  return {
    changesInPlace: false,
    rendering() {
      // To find a component's line for a warning, React calls it with no hooks. That is not a render.
      const dispatcher = modern?.H ?? older?.ReactCurrentDispatcher.current;
      if (!dispatcher) return undefined;
      if (page.built) return leaveMark(dispatcher);
      return modern?.A?.getOwner?.() ?? older?.ReactCurrentOwner.current ?? undefined;
    },
    components: () => [...roots].flatMap((root) => collect(root._internalRoot?.current ?? null, [])),
    origins(element) {
      const held = (prefix: string): unknown =>
        Reflect.get(element, Object.keys(element).find((key) => key.startsWith(prefix)) ?? "");
      const origins = [held("__reactProps$") as object | undefined];
      // A production build does not say what made an element, so the components right around it stand for that.
      const ownerOf = (fiber?: Fiber): Fiber | null | undefined =>
        page.built ? (typeof fiber?.return?.type === "string" ? null : fiber?.return) : fiber?._debugOwner;
      for (let owner = ownerOf(held("__reactFiber$") as Fiber | undefined); owner; owner = ownerOf(owner))
        origins.push(owner.memoizedProps);
      return origins.filter((props) => typeof props === "object" && props !== null);
    },
    mount(view, props, wrappers, container) {
      const wrap = (inner: unknown, wrapper: unknown): unknown => react.createElement(wrapper, null, inner);
      client.createRoot(container).render(wrappers.reduce(wrap, react.createElement(view, props)));
    },
    unmount: () => roots.forEach((root) => root.unmount()),
  };
}
