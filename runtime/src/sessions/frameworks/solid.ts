// Solid, whose components run once and leave no tree behind.
import type { Framework, Peer } from ".";
import { accessorNames } from "../names/values";
import type { Page } from "../page";

type Dispose = () => void;

interface Web {
  render(code: () => unknown, container: Element, ...rest: unknown[]): Dispose;
}

interface Solid {
  ErrorBoundary: unknown;
  createComponent(component: unknown, props: object): unknown;
  createSignal(): [() => unknown];
  getOwner(): object | null;
  onCleanup(callback: () => void): void;
}

export function adaptSolid(page: Page, web: Web, peer: Peer): Omit<Framework, "entry"> {
  const solid = peer<Solid>("solid-js");
  accessorNames.add(solid.createSignal()[0].name);
  const [disposers, mounted] = [new Set<Dispose>(), new Set<object>()];
  /** Outside Solid's development build, several components share an owner. */
  const latest = new WeakMap<object, object>();
  const around = (component: unknown, inner: () => unknown, props = {}): unknown =>
    solid.createComponent(component, Object.defineProperty(props, "children", { get: inner, enumerable: true }));
  const { render } = web;
  web.render = (code, container, ...rest) => {
    const fallback = (error: unknown): string => page.tab.conceal(error);
    const dispose = render(() => around(solid.ErrorBoundary, code, { fallback }), container, ...rest);
    disposers.add(dispose);
    return () => void (disposers.delete(dispose), dispose());
  };
  return {
    changesInPlace: true,
    rendering(isStarting) {
      const owner = solid.getOwner();
      if (!owner) return undefined;
      if (isStarting || !mounted.has(latest.get(owner) as object)) {
        const component = {};
        mounted.add(component);
        latest.set(owner, component);
        solid.onCleanup(() => mounted.delete(component));
      }
      return latest.get(owner);
    },
    components: () => [...mounted].map((key) => ({ key, name: undefined, render: page.state.renders.get(key) })),
    origins: () => [],
    mount(view, props, wrappers, container) {
      const wrap = (inner: () => unknown, wrapper: unknown) => () => around(wrapper, inner);
      web.render(
        wrappers.reduce(wrap, () => solid.createComponent(view, props)),
        container,
      );
    },
    unmount: () => disposers.forEach((dispose) => dispose()),
  };
}
