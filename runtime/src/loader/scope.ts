// `__gr`: all that compiled code asks of the runtime. The engine's `compile` module writes the calls.
import { dirname } from "node:path";
import { condition, operand } from "../api/operands";
import type { Code } from "../engine";
import { noteSpecifier } from "../world/whereabouts";
import { library } from "./library";
import { Instance, NAMESPACE, View } from "./instance";
import { createMeta } from "./meta";
import type { Registry } from "./registry";
import { createRequire } from "./require";

const { parse } = JSON;
const { defineProperty, keys, setPrototypeOf } = Object;

export class Scope {
  private readonly code: Code;
  private ownMeta?: object;

  constructor(
    private readonly registry: Registry,
    private readonly instance: Instance,
  ) {
    this.code = instance.code as Code;
  }

  runScript(): void {
    const { module, require, __filename, __dirname } = this;
    const exports = (module.exports = {});
    Object.assign(module, {
      id: __filename,
      filename: __filename,
      path: __dirname,
      loaded: false,
      require,
      children: [],
      paths: [],
    });
    Object.assign(module, { parent: this.instance.parent?.module ?? null });
    this.code.make?.(this).call(exports, exports, require, module, __filename, __dirname);
    Object.assign(module, { loaded: true });
  }

  namespace(properties: object): object {
    this.instance.isNamespace = true;
    return (this.instance.module.exports = setPrototypeOf(properties, NAMESPACE));
  }

  /** Before a request has been evaluated, only a real ES module has anything to show. */
  view(request: number, view: View): unknown {
    const { registry, instance } = this;
    const evaluated = instance.imports[request];
    if (registry.host.asBabel && (evaluated?.exports as { __esModule?: boolean } | undefined)?.__esModule)
      return evaluated.exports;
    if (evaluated) return evaluated.view(view, registry.asNode(instance));
    const handle = this.code.requests[request][2];
    if (handle === null || registry.host.isMocked?.(handle) || "failure" in registry.compile(handle)) return undefined;
    const early = registry.instance(handle);
    return early.isNamespace ? early.exports : undefined;
  }

  exportAll(request: number): void {
    const source = this.instance.imports[request].view(View.Named, false);
    const namespace = this.instance.exports as object;
    for (const name of keys(source)) {
      if (name === "default" || name in namespace) continue;
      defineProperty(namespace, name, { get: () => source[name], enumerable: true, configurable: true });
    }
  }

  anonymous(exported: Function): Function {
    return defineProperty(exported, "name", { value: "default" });
  }

  import(specifier: unknown): Promise<unknown> {
    const { registry, instance } = this;
    const parent = registry.host.adopt?.(instance) ?? instance;
    const imported = (async () => {
      const text = String(specifier);
      noteSpecifier(text);
      await undefined;
      return registry.import(registry.find(instance, text, "import"), parent);
    })();
    registry.dynamicImports.add(imported);
    return imported.finally(() => registry.dynamicImports.delete(imported));
  }

  hoistedFromBlock(): void {
    this.registry.host.onHoistedFromBlock?.(this.code);
  }

  get meta(): object {
    return (this.ownMeta ??= createMeta(this.registry, this.instance, this));
  }

  get isFirstStop(): boolean {
    return this.registry.host.takeFirstStop?.() ?? false;
  }

  get hits(): Uint8Array | undefined {
    return this.code.hits;
  }

  get counts(): Float64Array | undefined {
    return this.code.counts;
  }

  get require(): NodeJS.Require {
    return createRequire(this.registry, this.instance);
  }

  /** An ES module that also assigns to `module.exports` is CommonJS from then on. */
  get module(): { exports: unknown } {
    const { instance, code } = this;
    if (code.format === "script") return instance.module;
    return {
      get exports() {
        return instance.exports;
      },
      set exports(value) {
        [instance.module.exports, instance.isNamespace] = [value, false];
      },
    };
  }

  /** It is read before the namespace exists, and so forwards to it. */
  get exports(): object {
    const namespace = (): object => this.instance.exports as object;
    return new Proxy(
      {},
      { get: (_, key) => Reflect.get(namespace(), key), set: (_, key, value) => Reflect.set(namespace(), key, value) },
    );
  }

  get __filename(): string {
    return this.code.id.split("?", 1)[0];
  }

  get __dirname(): string {
    return dirname(this.__filename);
  }

  get babelHelpers(): object {
    return library("helpers");
  }

  get jest(): object | undefined {
    return this.registry.host.jest?.();
  }

  get timers(): object {
    return this.registry.host.timers?.() ?? globalThis;
  }

  get page(): object | undefined {
    return this.registry.host.page;
  }

  declare(bindings: Instance["declared"]): void {
    this.instance.declared = bindings;
  }

  parse(json: string): unknown {
    return parse(json);
  }

  operand<T>(text: string, value: T): T {
    return operand(text, value);
  }

  condition<T>(text: string, value: T): T {
    return condition(text, value);
  }
}
