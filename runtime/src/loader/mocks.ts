// Module mocks, for Vitest and Jest alike. Each is keyed by the file that its path resolves to.
import { isBuiltin } from "node:module";
import { type Code } from "../engine";
import { callSites, errorOf, handlesByFile } from "../failure";
import type { Dialect, How } from "../protocol";
import { Instance, View } from "./instance";
import { builtinNamespace, copyExports, isLeftToNode } from "./vitest-semantics";
import type { Registry } from "./registry";

type Target = number | string;

export interface Mock {
  /** The module that declared it, and the path as written there. */
  from: Instance;
  specifier: string;
  factory?: () => unknown;
  /** Without a factory: makes the mock from the real exports, unless a `__mocks__` file stands for them. */
  derive?: (exports: unknown, id?: string) => unknown;
  ignoresMockFiles?: boolean;
  /** Under Jest, whether a promise from the factory is waited for, and is not itself the module. */
  isAsync?: boolean;
  /** Whether a `__mocks__` file was found to stand for it. */
  isFile?: boolean;
  instance?: Instance;
}

export class Mocks {
  /** `null` marks a module that must stay real. */
  readonly declared = new Map<Target, Mock | null>();
  /** Jest applies these to packages without being asked. */
  packageMocks = new Map<string, number>();
  /** Set while Jest mocks every module: how it does so. */
  automock?: (exports: unknown) => unknown;
  /** Whether a module that does not exist can be mocked all the same. */
  mayInvent: (specifier: string) => boolean = () => true;
  private readonly builtins = new Map<number, Instance>();
  /** Modules that stay real with all that they import, while others are mocked unasked. */
  readonly deeplyReal = new Set<Target>();
  private readonly making: Mock[] = [];

  constructor(
    private readonly registry: Registry,
    private readonly dialect: Dialect,
  ) {}

  /** The module whose code called `callee`, from which a relative path starts. */
  caller(callee: Function): Instance {
    for (const site of callSites(callee, 8)) {
      const code = this.registry.used.get(handlesByFile.get(site.getFileName() ?? "") ?? -1);
      if (code) return this.registry.instances.get(code.handle) ?? new Instance(code);
    }
    return new Instance([...this.registry.used.values()].find((code) => code?.probes));
  }

  target({ from, specifier }: Pick<Mock, "from" | "specifier">): Target {
    return this.registry.target(from.code as Code, specifier, "import");
  }

  /** The real module, as the mock's own factory may ask for it. */
  actual(from: Instance, specifier: string): [actual: Instance, parent: Instance] {
    const actual = this.registry.instance(this.registry.resolve(from.code as Code, specifier, "import"));
    const mock = this.declared.get((actual.code as Code).handle)?.instance;
    return [actual, mock?.state === "running" ? mock : (this.adopt(from) ?? from)];
  }

  /** An import made while a factory of this module's is at work belongs to that mock. */
  adopt(importer: Instance): Instance | undefined {
    return this.making.findLast((mock) => mock.from.code === importer.code)?.instance;
  }

  substitute(target: Target, specifier: string, importer: Instance, how: How): Instance | undefined {
    if (this.dialect === "jest") return this.mockFor(target, specifier, importer);
    if (how === "require") return undefined;
    const mock = isLeftToNode(importer.code as Code) ? undefined : this.mockFor(target, specifier, importer);
    return mock ?? (typeof target === "number" && isBuiltin(specifier) ? this.builtin(target) : undefined);
  }

  /** What Node's `syncBuiltinESMExports` does. */
  syncBuiltins(): void {
    for (const { exports } of this.builtins.values()) copyExports(exports as Record<string, unknown>);
  }

  private builtin(handle: number): Instance | undefined {
    const real = this.registry.instance(handle);
    if (!this.builtins.has(handle) && real.code?.id.startsWith("node:"))
      this.builtins.set(handle, builtinNamespace(this.registry.require(real) as Record<string, unknown>));
    return this.builtins.get(handle);
  }

  private mockFor(target: Target, specifier: string, importer: Instance): Instance | undefined {
    let mock = this.declared.get(target);
    if (mock === undefined && (this.packageMocks.has(specifier) || this.automock))
      mock = this.implied(target, specifier, importer);
    if (!mock || (typeof target === "string" && !this.mayInvent(specifier))) return undefined;
    // What a mock imports to make itself gets the real module, or the two would wait for each other.
    const isUnmade = mock.instance?.state === "running" && !mock.instance.isNamespace;
    if (isUnmade && (this.adopt(importer) ?? importer).descendsFrom(mock.instance as Instance))
      return this.dialect === "jest" && mock.factory ? this.remake(mock, importer) : undefined;
    if (mock.instance?.state === "failed") mock.instance = undefined;
    return mock.instance ?? this.make(mock, importer);
  }

  /** Jest also spares the dependencies of a package that has been unmocked. */
  private keepsImportsReal({ code, parent }: Instance): boolean {
    const isRealPackage = code?.id.includes("/node_modules/") && this.declared.get(code.handle) === null;
    if (isRealPackage || (code && this.deeplyReal.has(code.handle))) return true;
    return parent !== undefined && this.keepsImportsReal(parent);
  }

  private implied(target: Target, specifier: string, from: Instance): Mock | undefined {
    const id = typeof target === "number" ? this.registry.instance(target).code?.id : target;
    if (/^(node|greenroom):/.test(id ?? "")) return undefined;
    if (!this.packageMocks.has(specifier) && this.keepsImportsReal(from)) return undefined;
    const mock = { from, specifier, derive: this.automock };
    this.declared.set(target, mock);
    return mock;
  }

  make(mock: Mock, importer: Instance): Instance {
    const instance = (mock.instance = Object.assign(new Instance(), { state: "running" as const, parent: importer }));
    const done = (): void => void this.making.splice(this.making.indexOf(mock), 1);
    this.making.push(mock);
    try {
      const rest = mock.factory ? this.fromFactory(mock, instance) : this.fromModule(mock, instance);
      this.registry.track(instance, rest ? rest.finally(done) : void done());
    } catch (error) {
      done();
      mock.instance = undefined;
      throw error;
    }
    return instance;
  }

  /** In a cycle Jest calls a factory again, while its first call is still loading the real module. */
  private remake(mock: Mock, importer: Instance): Instance {
    const first = mock.instance;
    try {
      return this.make(mock, importer);
    } finally {
      mock.instance = first;
    }
  }

  /** Forgets what has been made, but not what has been declared. */
  reset(): void {
    for (const mock of this.declared.values()) if (mock && !mock.factory) mock.instance = undefined;
  }

  private fromFactory(mock: Mock, instance: Instance): Promise<void> | undefined {
    const keep = (exports: unknown): void => {
      instance.isNamespace = this.dialect === "vitest";
      instance.module.exports = instance.isNamespace ? strictly(exports, mock.specifier) : exports;
    };
    const exports = mock.factory?.();
    const isAwaited = this.dialect === "vitest" || mock.isAsync;
    return isAwaited && exports instanceof Promise ? exports.then(keep) : void keep(exports);
  }

  private fromModule(mock: Mock, instance: Instance): Promise<void> | undefined {
    const { registry } = this;
    const from = (mock.from.code as Code).handle;
    const [file] = mock.ignoresMockFiles ? [] : registry.lookUp({ mock: { from, specifier: mock.specifier } });
    mock.isFile = Boolean(file);
    const source = file ? registry.instance(file[1]) : this.actual(mock.from, mock.specifier)[0];
    // Vitest's automock is there from the start, so that modules in a cycle with the real one get the mock too.
    const namespace = !file && this.dialect === "vitest" ? {} : undefined;
    if (namespace) Object.assign(instance, { isNamespace: true, module: { exports: namespace }, waitingOn: source });
    const keep = (): void => {
      if (namespace) {
        const made = mock.derive?.(source.view(View.Namespace, false));
        return void Object.defineProperties(namespace, Object.getOwnPropertyDescriptors(made));
      }
      instance.isNamespace = source.isNamespace && Boolean(file);
      instance.module.exports = file ? source.exports : mock.derive?.(source.exports, source.code?.id);
    };
    const { pending } = registry.expose(source, instance);
    return pending && !instance.descendsFrom(source) ? pending.then(keep) : void keep();
  }
}

/** Reading an export that the factory left out is an error under Vitest, not `undefined`. */
function strictly(exports: unknown, specifier: string): object {
  if (typeof exports !== "object" || exports === null || Array.isArray(exports)) {
    const message = `the factory of vi.mock("${specifier}") did not return an object`;
    throw errorOf({
      name: "TypeError",
      message,
      hint: "return the module's exports, with a default export under `default`",
    });
  }
  return new Proxy(exports, {
    get(target, name) {
      if (name in target || typeof name === "symbol" || name === "then" || name === "__esModule")
        return Reflect.get(target, name);
      const hint = "return it from the factory, or spread `await importOriginal()` into what the factory returns";
      throw errorOf({ message: `No "${name}" export is defined on the "${specifier}" mock`, hint });
    },
  });
}
