// State and handlers, by the names that the source gives them.
import { basename } from "node:path";
import { type Binding, BindingKind as Kind } from "../../loader/bindings";
import { errorOf, kit } from "../kit";
import type { Page } from "../page";
import { copy, isHandler, unwrap } from "./values";

/** One call of a component, or of a hook on its behalf. */
type Scope = [name: string, bindings: Binding[]];

export interface Render {
  scopes: Scope[];
  /** Rises with each render of any component. */
  order: number;
  /** How many times it has rendered in one settling, and in which. */
  count: number;
  round: number;
}

interface Named {
  /** The component or module, which stays the same from render to render. */
  key: object;
  owner: string;
  /** The hook that declares it, unless the owner does so itself. */
  hook?: string;
  name: string;
  kind: Kind;
  isModule: boolean;
  changesInPlace: boolean;
  get(): unknown;
}

/** A loop of effects need never yield, so renders are counted apart from tasks. */
const RENDER_LIMIT = 1500;
/** What printing, comparing or awaiting an object asks of it. */
const PROBES = /^(then|toJSON|asymmetricMatch|\$\$typeof|nodeType|inspect|_isMockFunction|@@.*)$/;

const isComponent = (name: string): boolean => /^[A-Z]/.test(name);
const isState = ({ kind }: Named): boolean => kind === Kind.State || kind === Kind.Derived;

/** A component's own state comes before that of its hooks, and state before other constants. */
const rankOf = (named: Named): number => (isState(named) ? 0 : 4) + (named.isModule ? 2 : named.hook ? 1 : 0);

export class State {
  readonly renders = new WeakMap<object, Render>();
  /** Stores that were made outside any component, by the function that made them. */
  private readonly loose = new Map<string, Scope>();
  private order = 0;

  constructor(private readonly page: Page) {}

  /** Called by each component and hook as it starts. */
  note(name: string, bindings: Binding[]): void {
    let component: object | undefined;
    for (const framework of this.page.frameworks) component ??= framework.rendering(isComponent(name));
    if (!component) return void (isComponent(name) || this.loose.set(name, [name, bindings]));
    const { activity } = this.page.tab.stage;
    const last = this.renders.get(component);
    if (last && last.scopes[0][0] !== name) return void last.scopes.push([name, bindings]);
    const count = last?.round === activity.round ? last.count + 1 : 1;
    this.renders.set(component, { scopes: [[name, bindings]], order: ++this.order, count, round: activity.round });
    if (count > RENDER_LIMIT) throw activity.giveUp("one component renders over and over", [[name, new Error()]]);
  }

  /** `current` gives the tab's page at the time of each read, since a reload replaces it. */
  reader(owner: string | undefined, current: () => Page): Record<string, unknown> {
    const all = (): Named[] => current().state.all(owner);
    const read = (name: string): unknown => valueOf(current().state.find(all(), name, "state"));
    const names = (): string[] => {
      const state = all().filter((named) => isState(named) && !isHandler(attempt(named.get)));
      return [...new Set(state.map(({ name }) => name))].filter((name) => best(state, name).length === 1);
    };
    if (owner !== undefined) all();
    return new Proxy(
      {},
      {
        get: (plain, name) =>
          typeof name === "symbol" || name in plain || PROBES.test(name) ? Reflect.get(plain, name) : read(name),
        has: (_, name) => all().some((named) => named.name === name),
        ownKeys: names,
        getOwnPropertyDescriptor: (_, name) =>
          names().includes(name as string)
            ? { value: read(name as string), enumerable: true, configurable: true }
            : undefined,
        set(_, name) {
          throw errorOf({ message: `a test cannot set \`${String(name)}\``, hint: "use change(), click() or call()" });
        },
      },
    );
  }

  handler(name: string): (...values: unknown[]) => unknown {
    const functions = this.all().filter((named) => isHandler(attempt(named.get)));
    return this.find(functions, name, "handler").get() as () => unknown;
  }

  snapshot(): Map<unknown, Map<string, unknown>> {
    const owners = new Map<unknown, Map<string, unknown>>();
    for (const named of this.all(undefined, Kind.State)) {
      const value = attempt(() => valueOf(named));
      if (typeof value === "function") continue;
      if (!owners.has(named.key)) owners.set(named.key, new Map());
      // Two hooks of one component may use the same name.
      const values = owners.get(named.key) as Map<string, unknown>;
      values.set(named.name, values.has(named.name) ? [values.get(named.name), value] : value);
    }
    return owners;
  }

  private find(all: Named[], name: string, what: "state" | "handler"): Named {
    // No probe shows that a module's constant was looked for, so such an answer rests on the modules' whole text.
    if (best(all, name).every((named) => named.isModule && !isState(named)))
      for (const { code, declared } of this.page.modules.registry.instances.values())
        if (declared) kit.reading("content", code?.id.split("?")[0]);
    return choose(all, name, what);
  }

  private all(wanted?: string, only?: Kind): Named[] {
    const [all, owners]: [Named[], Set<string>] = [[], new Set()];
    const add = (common: Omit<Named, "name" | "kind" | "get">, bindings: Binding[]): void => {
      owners.add(common.owner);
      if (wanted !== undefined && wanted !== common.owner && wanted !== common.hook) return;
      for (const [name, kind, get] of bindings) if ((only ?? kind) === kind) all.push({ ...common, name, kind, get });
    };
    for (const framework of this.page.frameworks) {
      for (const { key, name, render, bindings } of framework.components()) {
        const first = render?.scopes[0][0] ?? "";
        const owner = isComponent(first) ? first : name || "a component with no name";
        const common = { key, owner, isModule: false, changesInPlace: framework.changesInPlace };
        add(common, bindings ?? []);
        for (const [scope, declared] of render?.scopes ?? [])
          add({ ...common, hook: isComponent(scope) || scope === "setup" || !scope ? undefined : scope }, declared);
      }
    }
    const isMounted = all.length > 0 || owners.has(wanted as string);
    const mounted = [...owners];
    const shared = { isModule: true, changesInPlace: true };
    for (const module of this.page.modules.registry.instances.values())
      if (module.declared) add({ ...shared, key: module, owner: basename(module.code?.id ?? "") }, module.declared);
    for (const scope of this.loose.values()) add({ ...shared, key: scope, owner: scope[0] || "a store" }, scope[1]);
    if (wanted === undefined || isMounted || all.length > 0) return all;
    throw errorOf({ message: `no ${wanted} is mounted`, hint: `these are: ${mounted.join(", ") || "none"}` });
  }
}

/** A binding cannot be read if its function returned before declaring it. */
function attempt(get: () => unknown): unknown {
  try {
    return get();
  } catch {
    return undefined;
  }
}

function valueOf({ kind, get, changesInPlace }: Named): unknown {
  const value = kind === Kind.Formula ? (get() as () => unknown)() : get();
  return changesInPlace ? copy(value) : unwrap(value);
}

function best(all: Named[], name: string): Named[] {
  const matches = all.filter((named) => named.name === name);
  const least = Math.min(...matches.map(rankOf));
  return matches.filter((named) => rankOf(named) === least);
}

function choose(all: Named[], name: string, what: "state" | "handler"): Named {
  const matches = best(all, name);
  // Several components that hold one and the same function mean the same thing by it.
  if (matches.length === 1 || (what === "handler" && new Set(matches.map(({ get }) => get())).size === 1))
    return matches[0];
  if (matches.length === 0) {
    const known = all.filter((named) => what === "handler" || (isState(named) && !isHandler(attempt(named.get))));
    const hint = `there is ${[...new Set(known.map((named) => named.name))].slice(0, 40).join(", ") || "none at all"}`;
    throw errorOf({
      message: `nothing that is mounted has ${what === "state" ? "state" : "a handler"} named \`${name}\``,
      hint,
    });
  }
  const owners = matches.map(({ owner, hook }) => (hook ? `${owner} (in ${hook})` : owner));
  const isOneKind = new Set(owners).size === 1;
  const hint =
    what === "handler" || isOneKind
      ? "tell them apart on the page, with a query"
      : `write stateOf("${matches[0].owner}").${name}`;
  throw errorOf({ message: `\`${name}\` is ambiguous: it belongs to ${owners.join(", ")}`, hint });
}
