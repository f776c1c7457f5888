// A page's own copy of the client's modules. What it evaluates counts among what the unit's result rests on.
import type { Code } from "../engine";
import type { Instance } from "../loader/instance";
import type { Registry } from "../loader/registry";
import type { How } from "../protocol";
import { Bundled } from "./compiled/bundled";
import { MOCK } from "./compiled/mock";
import { adapt, adaptFramework } from "./frameworks";
import { kit } from "./kit";
import { URL } from "./node-classes";
import type { Page } from "./page";
import { ORIGIN } from "./tab";

type Exports = Record<string, unknown>;

/** Takes any call, and does nothing. */
export const INERT: unknown = new Proxy(() => {}, {
  get: (_, key) => (key === "then" ? undefined : key === Symbol.toPrimitive ? () => "" : INERT),
  apply: () => INERT,
});

/** A view may be declared in a test file, whose tests, hooks and mocks must not be declared again with it. */
export const DECLARING =
  /^(test|it|law|describe|suite|(before|after|around)(All|Each)|app|(do)?[mM]ock|(do)?[uU]nmock|[fx](it|test|describe))$/;
const TEST_APIS = /^greenroom:(greenroom|vitest|@jest\/globals)$/;

export function withoutDeclaring(api: object): object {
  return new Proxy(api, {
    get(target, key: string) {
      const value = Reflect.get(target, key);
      if (key === "vi" || key === "jest") return withoutDeclaring(value);
      return typeof key === "string" && DECLARING.test(key) ? INERT : value;
    },
  });
}

function finished(exports: unknown, isNamespace: boolean): Instance {
  return Object.assign(new kit.Instance(), { state: "done" as const, module: { exports }, isNamespace });
}

export class Modules {
  readonly registry: Registry;
  /** Present in a production build. */
  bundled?: Bundled;
  private readonly mocks = new Map<Instance, Instance>();
  private readonly adapted = new Set<number>();

  constructor(private readonly page: Page) {
    const { registry } = page.tab.stage.unit;
    const { state, marks } = page;
    const hooks = {
      get window() {
        return page.window;
      },
      outer: globalThis,
      note: state.note.bind(state),
      wire: marks.wire.bind(marks),
      made: marks.made.bind(marks),
      bind: marks.bind.bind(marks),
      module: (id: string) => (this.bundled ??= new Bundled(page)).hooksFor(id),
      adapt: (entry: string, exports: object, peer: never) => adapt(page, entry, exports, () => peer),
      style: (id: string) => page.sheets.add(id),
    };
    const host = {
      page: hooks,
      native(code: Code, how: How): unknown {
        const module = registry.host.native(code, how);
        return TEST_APIS.test(code.id) ? withoutDeclaring(module as object) : module;
      },
      substitute: this.substitute.bind(this),
      isMocked: (handle: number) => Boolean(page.tab.stage.unit.mocks.declared.size && this.mockOf(handle)),
      asNode: registry.host.asNode,
      asBabel: registry.host.asBabel,
      extendMeta(meta: { env?: object }, { id }: Code): void {
        const { built } = page;
        if (built && id.startsWith(`${built.folder}/`)) {
          const url = new URL(built.base + id.slice(built.folder.length + 1), ORIGIN).href;
          Object.assign(meta, { url, resolve: (specifier: string) => new URL(specifier, url).href });
        }
        meta.env &&= new Proxy(meta.env, { get: (env, name) => name !== "SSR" && Reflect.get(env, name) });
      },
    };
    this.registry = new kit.Registry(host, registry);
  }

  /** A module by its id, or by a specifier as `importer` would write it. It has not been started. */
  instanceOf(specifier: string, importer: string | null = null): Instance {
    const [id, handle] = this.find(specifier, importer, "import");
    const isBundled = this.bundled && !id.startsWith(`${this.page.built?.folder}/`) && !this.mockOf(handle);
    if (isBundled) return (this.bundled as Bundled).get(id);
    const asker = this.registry.instance(this.page.tab.stage.unit.context.page);
    return this.substitute(handle, specifier, asker, "import") ?? this.registry.instance(handle);
  }

  find(specifier: string, importer: string | null, how: How): [id: string, handle: number] {
    return this.registry.lookUp({
      resolve: { from: this.page.tab.stage.unit.context.page, importer, specifier, how },
    })[0];
  }

  import(specifier: string, importer: string | null = null): Promise<Exports> {
    return this.registry.import(this.instanceOf(specifier, importer));
  }

  isLoading(filename: string): boolean {
    return [...this.registry.instances.values()].some(
      ({ code, state }) => state === "running" && code?.filename === filename,
    );
  }

  /** For packages, which do not await as they load. */
  require<T>(specifier: string, importer: string): T {
    return this.registry.require(this.instanceOf(specifier, importer)) as T;
  }

  private substitute(target: number | string, specifier: string, importer: Instance, how: How): Instance | undefined {
    if (specifier.startsWith(MOCK)) {
      const name = specifier.slice(MOCK.length);
      return this.mocked(this.registry.target(importer.code as Code, name, how), name, importer, how);
    }
    // The test's own copy of the file has started the mock server, and a page has no Node to start one in.
    if (specifier === "msw/node") return finished(INERT, false);
    const mock = this.page.tab.stage.unit.mocks.declared.size > 0 && this.mocked(target, specifier, importer, how);
    if (mock) return mock;
    if (typeof target === "number") this.page.sheets.noteImport(specifier, target);
    if (typeof target === "number" && !this.adapted.has(target)) {
      this.adapted.add(target);
      adaptFramework(this.page, specifier, target);
    }
    return undefined;
  }

  /** Mocks are declared against the test's own copy of each module. */
  private mockOf(target: number | string): number | string | undefined {
    const { mocks, registry } = this.page.tab.stage.unit;
    const idOf = (module: number | string): string | undefined =>
      typeof module === "string" ? module : (kit.compile(module) as Partial<Code>).id;
    const id = idOf(target);
    for (const [declared, mock] of mocks.declared) {
      if (!mock) continue;
      // A package may have another entry for browsers than for Node.
      const inPage = (): number | string => {
        try {
          const lookup = { from: this.page.tab.stage.unit.context.page, importer: mock.from.code?.id ?? null };
          return registry.lookUp({ resolve: { ...lookup, specifier: mock.specifier, how: "import" } })[0][1];
        } catch {
          return declared;
        }
      };
      if (id !== undefined && id === idOf(declared)) return declared;
      if (!mock.specifier.startsWith(".") && inPage() === target) return declared;
    }
    return undefined;
  }

  /** The test and its sessions share a mock's functions. What a mock passes on from the real module is the page's. */
  private mocked(target: number | string, specifier: string, importer: Instance, how: How): Instance | undefined {
    const { mocks, registry } = this.page.tab.stage.unit;
    const declared = this.mockOf(target);
    const shared = declared === undefined ? undefined : mocks.substitute(declared, specifier, importer, how);
    if (!shared || typeof target !== "number") return shared;
    let own = this.mocks.get(shared);
    if (own) return own;
    const instance = (own = Object.assign(new kit.Instance(), { state: "running" as const }));
    this.mocks.set(shared, own);
    const merge = (): void => {
      const [exports, actual] = [shared.exports as Exports, registry.instances.get(declared as number)];
      [instance.module.exports, instance.isNamespace] = [exports, shared.isNamespace];
      const real = actual?.state === "done" ? Object(actual.exports) : {};
      const passedOn = Object.keys(real).filter((name) => name in Object(exports) && exports[name] === real[name]);
      if (!passedOn.some((name) => Object(real[name]) === real[name])) return;
      const { built } = this.page;
      const chunk = built?.mocked.find(([id]) => id === specifier)?.[1];
      const handle = chunk ? this.find(`${built?.folder}/${chunk}`, null, "import")[1] : target;
      const copy = this.registry.expose(this.registry.instance(handle), instance);
      const get = (_: Exports, name: string): unknown =>
        passedOn.includes(name) ? (copy.exports as Exports)[name] : exports[name];
      instance.module.exports = new Proxy({ ...exports }, { get });
    };
    this.registry.track(instance, shared.pending ? shared.pending.then(merge) : void merge());
    return instance;
  }
}
