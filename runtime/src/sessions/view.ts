// From the component that a test passed to the same component in a page's own copy of its module.
import type * as api from "greenroom";
import type { Instance } from "../loader/instance";
import type { Unit } from "../worker/unit";
import { loadView } from "./compiled";
import { frameworkFor } from "./frameworks";
import { errorOf } from "./kit";
import type { Page } from "./page";

/** The element that a component is mounted in. No selector for the app's own elements matches it. */
export const CONTAINER = "greenroom-view";

export interface Declaration {
  id: string;
  name: string;
  isExport: boolean;
}

export type View = { path: string; label: string } & (
  | { kind: "site" }
  | { kind: "component"; view: Declaration; wrappers: Declaration[]; props: Record<string, unknown> }
);

/** A view that is known only by its module and the name of its export, as in a JSON suite. */
export class Exported implements Declaration {
  readonly isExport = true;

  constructor(
    readonly id: string,
    readonly name: string,
  ) {}
}

const OPTIONS = ["props", "wrapper", "path", "width", "height", "as"];

export function describeView(unit: Unit, view: unknown, options: api.AppOptions): View {
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) {
    const hint = `the options are ${OPTIONS.join(", ")}`;
    throw errorOf({ name: "TypeError", message: `\`${unknown}\` is not an option of app()`, hint });
  }
  if (typeof view === "string" && view.startsWith("/")) {
    if (!options.props && !options.wrapper) return { kind: "site", path: view, label: JSON.stringify(view) };
    throw errorOf({ name: "TypeError", message: "`props` and `wrapper` are for a component, and not for a path" });
  }
  if (Object(view) !== view) {
    const message = `app() was given ${JSON.stringify(view)}, which is neither a component nor a path`;
    throw errorOf({ name: "TypeError", message, hint: 'check the import, or start the path with "/"' });
  }
  const configured = unit.settings.app.wrapper;
  const wrappers = [
    ...(options.wrapper ? [declarationOf(unit, options.wrapper)] : []),
    ...(configured ? [{ id: configured, name: "default", isExport: true }] : []),
  ];
  const declaration = view instanceof Exported ? view : declarationOf(unit, view as object);
  const label = declaration.name === "default" ? (declaration.id.split("/").pop() as string) : declaration.name;
  return {
    kind: "component",
    view: declaration,
    wrappers,
    props: options.props ?? {},
    path: options.path ?? "/",
    label,
  };
}

function read(get: () => unknown): unknown {
  try {
    return get();
  } catch {
    // A binding cannot be read before its declaration has run.
    return undefined;
  }
}

function declarationOf({ registry, job }: Unit, component: object): Declaration {
  // A module comes after those that import it, so the last one is the one that declares the component.
  const modules = [...registry.instances.values()].reverse().filter(({ code }) => code?.id.startsWith("/"));
  for (const { code, exports, declared } of [...modules.filter((it) => it.code?.probes), ...modules]) {
    const id = code?.id as string;
    const name = Object.keys(Object(exports)).find(
      (key) => read(() => Reflect.get(Object(exports), key)) === component,
    );
    if (name ?? exports === component) return { id, name: name ?? "default", isExport: true };
    const local = declared?.find(([, , get]) => read(get) === component);
    if (local) return { id, name: local[0], isExport: false };
  }
  const name = (component as Function).name || "the component";
  throw errorOf({
    message: `${name} is not declared at the top level of a module, so a session cannot have a copy of its own`,
    hint: `export it, or move it to the top level of ${job.path.split("/").pop()} under a name with a capital`,
  });
}

async function copyOf(page: Page, { id, name, isExport }: Declaration): Promise<[unknown, Instance]> {
  const instance = page.modules.instanceOf(id);
  const exports = await page.modules.registry.import(instance);
  const component = isExport ? exports[name] : instance.declared?.find(([declared]) => declared === name)?.[2]();
  if (component) return [component, instance];
  throw errorOf({ message: `${id} has no ${name === "default" ? "default export" : `\`${name}\``} to show` });
}

export async function mountView(page: Page, shown: View & { kind: "component" }): Promise<void> {
  const { view, wrappers, props } = shown;
  const built = page.tab.stage.unit.context.level === "source" ? undefined : await loadView(page, shown);
  const around: unknown[] = [];
  page.sheets.bundleAfter = null;
  // A wrapper stands for the app's entry, whose styles come before those of its components.
  for (const wrapper of wrappers.toReversed()) around.unshift((await copyOf(page, wrapper))[0]);
  const [component, module] = await copyOf(page, view);
  page.sheets.bundleAfter = undefined;
  const container = page.window.document.querySelector(CONTAINER) as HTMLElement;
  (built ?? frameworkFor(page, component, module)).mount(component, props, around, container);
}
