// A set of evaluated modules. Each unit of tests gets a new one, made from the same compiled functions.
import { dirname, resolve as resolvePath } from "node:path";
import { fileURLToPath } from "node:url";
import { ask, type Code, compile, forget } from "../engine";
import { errorOf, handlesByFile } from "../failure";
import type { How, Lookup } from "../protocol";
import { offTheClock } from "../world/schedule";
import { seen } from "../world/seen";
import { Instance, View } from "./instance";
import { linked, lookUp } from "./lookups";
import { Scope } from "./scope";

const NativePromise = Promise;

/** What a registry's owner decides. */
export interface Host {
  /** A module that Node or the runtime supplies. It may be a promise. */
  native(code: Code, how: How): unknown;
  /** Whether to leave a module to `native` although the engine could compile it. */
  isForeign?(code: Code): boolean;
  /** What stands in for an import, if anything. `target` is a handle or, for one that does not resolve, a name. */
  substitute?(target: number | string, specifier: string, importer: Instance, how: How): Instance | undefined;
  isMocked?(handle: number): boolean;
  /** The mock, if any, on whose behalf a module calls `import()`. */
  adopt?(importer: Instance): Instance | undefined;
  /** Told of each module that has run to its end, before its importer reads from it. */
  onEvaluated?(instance: Instance): void;
  /** What Testing Library is given in place of Jest. */
  jest?(): object | undefined;
  /** Told of a `vi.mock` that was not at the top level of its module. */
  onHoistedFromBlock?(code: Code): void;
  /** Whether a debugger is to stop at the start of the test file that asks. */
  takeFirstStop?(): boolean;
  /** Adds to a module's `import.meta`. */
  extendMeta?(meta: object, code: Code): void;
  /** What a session's compiled code calls, and the window that it runs in. */
  page?: object;
  /** Another evaluation of a module that threw, to take its place. */
  rescue?(instance: Instance, error: unknown): Instance | undefined;
  /** `require.main`. No module that a test loads is it. */
  main?: object;
  /** Whether CommonJS is imported as Node imports it, even by the project's own code. */
  asNode?: boolean;
  /** Whether `__esModule` is believed even of CommonJS that has no default export. */
  asBabel?: boolean;
  /** Where jsdom finds `setTimeout` and its kin, if not on the global object. */
  timers?(): object | undefined;
}

export class Registry {
  instances = new Map<number, Instance>();
  /** All that it has evaluated or tried to, whatever has been reset since. */
  readonly used = new Map<number, Code | undefined>();
  /** Modules whose exports went to code that could read any of them. */
  readonly exposed = new Set<number>();
  readonly lookups = new Set<number>();
  readonly dynamicImports = new Set<Promise<unknown>>();
  /** How many dependencies are being evaluated, with none of the project's code above them. */
  dependencyDepth = 0;
  /** Told of each module, here and in the registries that this one owns, before it is evaluated. */
  onInstance?: (instance: Instance) => void;

  /** What is evaluated here counts as used by `owner`, whose report is the one that the engine gets. */
  constructor(
    readonly host: Host,
    private readonly owner?: Registry,
  ) {
    if (owner) Object.assign(this, { used: owner.used, exposed: owner.exposed, lookups: owner.lookups });
  }

  lookUp(lookup: Lookup<number>): [key: string, handle: number][] {
    return lookUp(lookup, this.lookups);
  }

  resolve(from: Code, specifier: string, how: How, importer: string | null = null): number {
    const known = importer ? undefined : linked(from, specifier, how);
    if (known !== undefined) return known;
    if (specifier.startsWith("file:")) specifier = fileURLToPath(specifier) + new URL(specifier).search;
    return this.lookUp({ resolve: { from: from.handle, importer, specifier, how } })[0][1];
  }

  /** Names a module even if there is none, so that it can be mocked all the same. */
  target(from: Code, specifier: string, how: How): number | string {
    try {
      return this.resolve(from, specifier, how);
    } catch {
      return specifier.startsWith(".") ? resolvePath(dirname(from.id), specifier) : specifier;
    }
  }

  /** What an import leads to. Unless it is a mock, it has not been started. */
  find(importer: Instance, specifier: string, how: How, handle?: number | null): Instance {
    const from = importer.code as Code;
    const target = handle ?? this.target(from, specifier, how);
    const substitute = this.host.substitute?.(target, specifier, importer, how);
    return substitute ?? this.instance(typeof target === "number" ? target : this.resolve(from, specifier, how));
  }

  /** A page's modules load in the middle of a test, and the first time that means compiling the whole app. */
  compile(handle: number): ReturnType<typeof compile> {
    return this.host.page ? offTheClock(() => compile(handle)) : compile(handle);
  }

  /** The real module. An ES module gets its namespace now, so that a cycle can refer to it before it runs. */
  instance(handle: number): Instance {
    let instance = this.instances.get(handle);
    if (instance) return instance;
    if (seen.mayHaveWritten && !this.used.has(handle) && ask({ kind: "recheck", module: handle })) forget([handle]);
    const code = this.compile(handle);
    if ("failure" in code) {
      this.used.set(handle, undefined);
      throw errorOf(code.failure);
    }
    this.instances.set(handle, (instance = new Instance(code)));
    if (!this.used.has(handle)) {
      code.hits?.fill(0);
      code.counts?.fill(0);
    }
    this.used.set(handle, code);
    handlesByFile.set(code.filename, handle);
    if (code.format === "module" && !this.host.isForeign?.(code)) {
      instance.body = code.make?.(new Scope(this, instance))();
      void instance.body?.next();
      (this.owner ?? this).onInstance?.(instance);
    }
    return instance;
  }

  /** Evaluates as much as can be done at once. If something must be waited for, `pending` is set. */
  start(instance: Instance, parent?: Instance, how: How = "import"): Instance {
    if (instance.state === "failed") throw instance.error;
    if (instance.state !== "new") return instance;
    instance.state = "running";
    instance.parent = parent;
    const depth = this.dependencyDepth;
    this.dependencyDepth = instance.code?.probes ? 0 : depth + 1;
    try {
      this.track(instance, this.evaluateOrRescue(instance, how));
    } catch (error) {
      // Like Node, forget CommonJS that threw, so that it can be tried again.
      if (instance.code?.format === "script") this.instances.delete(instance.code.handle);
      throw fail(instance, error);
    } finally {
      this.dependencyDepth = depth;
    }
    return instance;
  }

  track(instance: Instance, rest: Promise<void> | undefined): void {
    const finish = (): void => {
      instance.state = "done";
      instance.pending = instance.waitingOn = instance.body = undefined;
      this.host.onEvaluated?.(instance);
    };
    if (!rest) return finish();
    instance.pending = rest.then(finish, (error) => NativePromise.reject(fail(instance, error)));
    // Whoever waits for it reports the error. In a cycle no one may.
    instance.pending.catch(() => {});
  }

  /** Evaluates a module for code that may read any of its exports. */
  expose(instance: Instance, parent?: Instance, how?: How): Instance {
    if (instance.code?.probes) this.exposed.add(instance.code.handle);
    return this.start(instance, parent, how);
  }

  async import(instance: Instance, parent?: Instance): Promise<Record<string, unknown>> {
    await this.expose(instance, parent).pending;
    return instance.view(View.Namespace, this.asNode(parent));
  }

  require(instance: Instance, parent?: Instance): unknown {
    if (this.expose(instance, parent, "require").pending) {
      const message = `${instance.code?.id ?? "a mock"} awaits as it loads, so it cannot be required`;
      throw Object.assign(errorOf({ message, hint: "use import() for it" }), { code: "ERR_REQUIRE_ASYNC_MODULE" });
    }
    const exports = instance.exports as Record<string, unknown>;
    return instance.isNamespace && "module.exports" in exports ? exports["module.exports"] : exports;
  }

  asNode(importer?: Instance): boolean {
    return this.host.asNode || (importer?.code?.nodeInterop ?? false);
  }

  private evaluateOrRescue(instance: Instance, how: How): Promise<void> | undefined {
    const rescue = (error: unknown): Promise<void> | undefined => {
      const other = this.host.rescue?.(instance, error);
      if (!other) throw error;
      [instance.module, instance.isNamespace] = [other.module, other.isNamespace];
      return other.pending;
    };
    try {
      return this.evaluate(instance, how)?.catch(rescue);
    } catch (error) {
      return rescue(error);
    }
  }

  private evaluate(instance: Instance, how: How): Promise<void> | undefined {
    const code = instance.code as Code;
    if (instance.body) return this.advance(instance, instance.body.next());
    if (code.make && !this.host.isForeign?.(code)) return void new Scope(this, instance).runScript();
    const exports = this.host.native(code, how);
    const keep = (value: unknown): void => {
      instance.module.exports = value;
      instance.isNamespace = (value as Record<symbol, unknown>)?.[Symbol.toStringTag] === "Module";
    };
    return exports instanceof NativePromise ? exports.then(keep) : void keep(exports);
  }

  private advance(
    instance: Instance,
    first: IteratorResult<number> | Promise<IteratorResult<number>>,
  ): Promise<void> | undefined {
    const [body, code] = [instance.body as Generator<number>, instance.code as Code];
    for (let step = first; ; step = body.next()) {
      if (step instanceof NativePromise) return step.then((result) => this.advance(instance, result));
      if (step.done) return undefined;
      const [specifier, , handle] = code.requests[step.value];
      instance.waitingOn = undefined;
      const dependency = (instance.imports[step.value] = this.find(instance, specifier, "import", handle));
      const closesCycle = dependency === instance || dependency.waitsFor(instance);
      if (!closesCycle) instance.waitingOn = dependency;
      // The engine knows what the project's own modules read of their imports, but not what others do.
      if (code.probes) this.start(dependency, instance);
      else this.expose(dependency, instance);
      if (dependency.pending && !closesCycle) return dependency.pending.then(() => this.advance(instance, body.next()));
    }
  }
}

function fail(instance: Instance, error: unknown): unknown {
  instance.state = "failed";
  instance.pending = instance.waitingOn = undefined;
  return (instance.error = error);
}
