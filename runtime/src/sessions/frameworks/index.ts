// What a session needs of a UI framework, and the noticing of which one a page has loaded.
import type { Binding } from "../../loader/bindings";
import type { Instance } from "../../loader/instance";
import type { Render } from "../names/state";
import type { Page } from "../page";
import { adaptPreact } from "./preact";
import { adaptReact } from "./react";
import { adaptSolid } from "./solid";
import { adaptVue } from "./vue";

export interface Mounted {
  /** The same for as long as the component is mounted. */
  key: object;
  name: string | undefined;
  render: Render | undefined;
  /** State that is not declared in variables, such as a class's. */
  bindings?: Binding[];
}

export interface Framework {
  /** The specifier of the module that mounts an app. */
  entry: string;
  /** Whether its state is changed in place, and not replaced. */
  changesInPlace: boolean;
  /** The component whose code is running, if any. `isStarting` says that a component's own function has begun. */
  rendering(isStarting: boolean): object | undefined;
  components(): Mounted[];
  /** The props of what made the element, and then of each component that passed them on. */
  origins(element: Element): object[];
  /** `wrappers` go around the view, innermost first. */
  mount(view: unknown, props: Record<string, unknown>, wrappers: unknown[], container: HTMLElement): void;
  unmount(): void;
}

/** Each patches the page's own copy of the framework, so that it learns of every app that is mounted. */
const ADAPTERS = new Map<string, (page: Page, exports: never, id: string) => Omit<Framework, "entry">>([
  ["react-dom/client", adaptReact],
  ["preact", adaptPreact],
  ["vue", adaptVue],
  ["solid-js/web", adaptSolid],
]);

export function adaptFramework(page: Page, specifier: string, handle: number): void {
  const adapt = ADAPTERS.get(specifier);
  if (!adapt) return;
  const { registry } = page.modules;
  const instance = registry.instance(handle);
  const id = instance.code?.id ?? "";
  // Under an alias React's name may lead to Preact, which is noticed by its own.
  if (specifier !== "preact" && id.includes("/preact/")) return;
  page.frameworks.push({ ...adapt(page, registry.require(instance) as never, id), entry: specifier });
}

const PACKAGE = /\/node_modules\/(?:(react|preact|solid-js)|@?(vue))\//;
const ENTRIES: Record<string, string> = { react: "react-dom/client", "solid-js": "solid-js/web" };

/** A view belongs to the framework that its module is nearest to. */
export function frameworkFor(page: Page, view: unknown, module: Instance): Framework {
  const reached = new Set([module]);
  let name = typeof view === "object" && !Reflect.has(view as object, "$$typeof") ? "vue" : undefined;
  for (const { code, imports } of reached) {
    name ??= PACKAGE.exec(code?.id ?? "")
      ?.slice(1)
      .find(Boolean);
    if (name) break;
    imports.forEach((imported) => reached.add(imported));
  }
  const entry = ENTRIES[name ?? "react"] ?? name;
  page.modules.require(entry, module.code?.id ?? "");
  return page.frameworks.find((framework) => framework.entry === entry) ?? page.frameworks[0];
}
