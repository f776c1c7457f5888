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

/** Gives the package that a framework's entry builds on. */
export type Peer = <Exports>(specifier: string) => Exports;

/** Each patches the page's own copy of the framework, so that it learns of every app that is mounted. */
const ADAPTERS = new Map<string, (page: Page, exports: never, peer: Peer) => Omit<Framework, "entry">>([
  ["react-dom/client", adaptReact],
  ["preact", adaptPreact],
  ["vue", adaptVue],
  ["solid-js/web", adaptSolid],
]);

export function adaptFramework(page: Page, specifier: string, handle: number): void {
  if (!ADAPTERS.has(specifier)) return;
  const { registry } = page.modules;
  const instance = registry.instance(handle);
  const id = instance.code?.id ?? "";
  // Under an alias React's name may lead to Preact, which is noticed by its own.
  if (specifier !== "preact" && id.includes("/preact/")) return;
  adapt(page, specifier, registry.require(instance), (name) => page.modules.require(name, id));
}

export function adapt(page: Page, entry: string, exports: unknown, peer: Peer): void {
  const framework = ADAPTERS.get(entry)?.(page, exports as never, peer);
  if (framework) page.frameworks.push({ ...framework, entry });
}

const PACKAGE = /\/node_modules\/(?:(react|preact|solid-js)|@?(vue))\//;
const ENTRIES: Record<string, string> = { react: "react-dom/client", "solid-js": "solid-js/web" };

/** The entry of the framework that a module is part of, if any. */
export function entryOf(id: string): string | undefined {
  const name = PACKAGE.exec(id)?.slice(1).find(Boolean);
  return name && (ENTRIES[name] ?? name);
}

/** A view belongs to the framework that its module is nearest to. */
export function frameworkFor(page: Page, view: unknown, module: Instance): Framework {
  const reached = new Set([module]);
  let entry = typeof view === "object" && !Reflect.has(view as object, "$$typeof") ? "vue" : undefined;
  for (const { code, imports } of reached) {
    entry ??= entryOf(code?.id ?? "");
    if (entry) break;
    imports.forEach((imported) => reached.add(imported));
  }
  entry ??= ENTRIES.react;
  page.modules.require(entry, module.code?.id ?? "");
  return frameworkAt(page, entry);
}

/** Under an alias, an entry may have led to another framework. */
export const frameworkAt = ({ frameworks }: Page, entry: string): Framework =>
  frameworks.find((framework) => framework.entry === entry) ?? frameworks[0];
