// Vue 3.
import type { Framework, Mounted } from ".";
import { BindingKind } from "../../loader/bindings";
import { define } from "../kit";
import type { Page } from "../page";
import { fieldsOf } from "./fields";

interface VNode {
  el: Node | null;
  props: object | null;
  children: unknown;
  component: Component | null;
  suspense: { activeBranch: VNode | null } | null;
}

interface Component {
  type: { name?: string; __name?: string; __file?: string; computed?: object; methods?: object };
  vnode: VNode;
  subTree: VNode | null;
  parent: Component | null;
  data: object;
  proxy: object;
}

interface App {
  _container: (Element & { _vnode?: VNode }) | null;
  config: { errorHandler?(error: unknown, component: unknown, info: string): void };
  mount(container: Element): void;
  unmount(): void;
}

interface Vue {
  createApp(root: unknown, props?: object): App;
  createSSRApp(root: unknown, props?: object): App;
  getCurrentInstance(): Component | null;
  h(type: unknown, props: object | null, slots?: object): unknown;
}

export function adaptVue(page: Page, vue: Vue): Omit<Framework, "entry"> {
  // Vue drops an event that is no later than its listener, and on the test's clock every event is that.
  define(page.window.Event.prototype, { _vts: Infinity });
  const apps = new Set<App>();
  const unmount = (app: App): unknown => apps.delete(app) && app._container && app.unmount();
  for (const name of ["createApp", "createSSRApp"] as const) {
    const create = vue[name];
    const tracked = (root: unknown, props?: object): App => {
      const app = create(root, props);
      apps.add(app);
      // An app that sets a handler of its own replaces this one, and has then dealt with its errors.
      app.config.errorHandler = (error, _, info) => {
        // A production build gives only the number of each kind.
        if (/event handler|watcher callback|runtime-[356]$/.test(info)) return page.uncaught(error, false);
        const text = page.tab.conceal(error);
        page.soon("showing an error", () => unmount(app) !== false && app._container?.replaceChildren(text));
      };
      return app;
    };
    Object.defineProperty(vue, name, { value: tracked, enumerable: true, configurable: true, writable: true });
  }

  function collect(vnode: unknown, found: Mounted[]): Mounted[] {
    if (typeof vnode !== "object" || vnode === null) return found;
    const { component, children, suspense } = vnode as VNode;
    if (!component) {
      for (const child of suspense ? [suspense.activeBranch] : Array.isArray(children) ? children : [])
        collect(child, found);
      return found;
    }
    const { type, data, proxy } = component;
    const bindings = [
      ...fieldsOf(data),
      ...fieldsOf(proxy, BindingKind.Derived, Object.keys(type.computed ?? {})),
      ...fieldsOf(proxy, BindingKind.Plain, Object.keys(type.methods ?? {})),
    ];
    const name = type.name ?? type.__name ?? /([^/]+)\.vue$/.exec(type.__file ?? "")?.[1];
    found.push({ key: component, name, render: page.state.renders.get(component), bindings });
    return collect(component.subTree, found);
  }

  /** A production build leaves nothing on an element that leads back to its node. */
  function makerOf(element: Element): [VNode?, Component?] {
    const pending = [...apps].map((app): [unknown, Component?] => [app._container?._vnode]);
    for (const [vnode, owner] of pending) {
      if (typeof vnode !== "object" || vnode === null) continue;
      const { component, children, suspense, el } = vnode as VNode;
      if (component) pending.push([component.subTree, component]);
      else if (suspense) pending.push([suspense.activeBranch, owner]);
      else if (el === element) return [vnode as VNode, owner];
      else if (Array.isArray(children)) for (const child of children) pending.push([child, owner]);
    }
    return [];
  }

  return {
    changesInPlace: true,
    rendering: () => vue.getCurrentInstance() ?? undefined,
    components: () => [...apps].flatMap((app) => collect(app._container?._vnode, [])),
    origins(element) {
      const { __vnode, __vueParentComponent } = element as { __vnode?: VNode; __vueParentComponent?: Component };
      const [own, parent] = page.built ? makerOf(element) : [__vnode, __vueParentComponent];
      const vnodes = own ? [own] : [];
      for (let owner = parent ?? null; owner; owner = owner.parent) vnodes.push(owner.vnode);
      return vnodes.map((vnode) => vnode.props ?? vnode);
    },
    mount(view, props, wrappers, container) {
      const wrap = (inner: () => unknown, wrapper: unknown) => () => vue.h(wrapper, null, { default: inner });
      const render = wrappers.reduce(wrap, () => vue.h(view, props));
      (wrappers.length > 0 ? vue.createApp({ render }) : vue.createApp(view, props)).mount(container);
    },
    unmount: () => apps.forEach(unmount),
  };
}
