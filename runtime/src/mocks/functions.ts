// Mocks of exported functions. A stand-in takes the export's place in every copy of its module: the test's own,
// which the server uses too, and each page's.
import type { Instance } from "../loader/instance";
import type { Part, Returns } from "../protocol";
import type { Stage } from "../sessions/stage";
import { present } from "./present";
import type { Operation, Place, Receiver } from "./model";
import type { Script } from "./script";
import { brief, canonical, dataOf } from "./values";

export interface Export {
  /** The module's id. */
  id: string;
  name: string;
}

export interface Signature {
  returns: Returns;
  /** Throws unless the value has the type. Gives the value that is meant by it. */
  check(part: Part, value: unknown, place: Place): unknown;
}

export class FunctionOperation implements Operation {
  constructor(
    readonly name: string,
    public signature: Signature,
  ) {}

  get isStream(): boolean {
    return this.signature.returns !== "promise" && this.signature.returns !== "value";
  }

  args(value: unknown, place: Place): string {
    return canonical(dataOf(this.signature.check("args", value, place) as unknown[]));
  }

  result(value: unknown, place: Place): unknown {
    return this.signature.check("result", value, place);
  }

  error(value: unknown): unknown {
    if (value instanceof Error) return value;
    const { message, ...fields } = value as { code: unknown; message?: string; payload?: { message?: unknown } };
    return Object.assign(new Error(message ?? String(fields.payload?.message ?? fields.code)), fields);
  }
}

export class Functions {
  /** The operations of each module, by its id and then by their exports' names. */
  readonly modules = new Map<string, Map<string, FunctionOperation>>();
  private readonly exports = new WeakMap<object, Export>();

  constructor(
    private readonly stage: Stage,
    private readonly script: Script,
  ) {
    stage.unit.registry.onInstance = (instance) =>
      this.modules.get(instance.code?.id ?? "")?.forEach((operation, name) => this.replace(instance, name, operation));
  }

  operation({ id, name }: Export, label: string, signature: Signature): FunctionOperation {
    const operations = this.modules.get(id) ?? new Map<string, FunctionOperation>();
    const known = operations.get(name);
    if (known) return Object.assign(known, { signature });
    const operation = new FunctionOperation(label, signature);
    this.modules.set(id, operations.set(name, operation));
    const pages = this.stage.tabs.flatMap(({ page }) => (page ? [page.modules.registry] : []));
    for (const { instances } of [this.stage.unit.registry, ...pages])
      for (const instance of instances.values()) if (instance.code?.id === id) this.replace(instance, name, operation);
    return operation;
  }

  /** The export of one of the project's own modules that declares the function. */
  exportOf(value: object): Export | undefined {
    if (this.exports.has(value)) return this.exports.get(value);
    // A module comes after those that import it.
    for (const { code, exports, isNamespace } of [...this.stage.unit.registry.instances.values()].reverse()) {
      if (!code?.probes || !isNamespace) continue;
      // What a module only passes on is a getter.
      for (const [name, { value: held }] of Object.entries(Object.getOwnPropertyDescriptors(exports)))
        if (held === value) return { id: code.id, name };
    }
    return undefined;
  }

  /** The module may not have been evaluated yet, and then assigns the real function later. */
  private replace(instance: Instance, name: string, operation: FunctionOperation): void {
    if (!instance.isNamespace) return;
    const { script } = this;
    const own = Object.getOwnPropertyDescriptor(instance.exports, name);
    const throughStar = (): unknown => instance.imports.map((it) => Object(it.exports)[name]).find(Boolean);
    let real: () => unknown = own ? (own.get ?? (() => own.value)) : throughStar;
    const call = (args: unknown[]): unknown => this.call(operation, args, { id: instance.code?.id ?? "", name });
    function standIn(this: unknown, ...args: unknown[]): unknown {
      if (script.isMocked(operation)) return call(args);
      script.note(operation, canonical(dataOf(args)));
      return Reflect.apply(real() as Function, this, args);
    }
    this.exports.set(Object.defineProperty(standIn, "name", { value: name }), { id: instance.code?.id ?? "", name });
    const set = (value: unknown): void => void (value === standIn || (real = () => value));
    Object.defineProperty(instance.exports, name, { get: () => standIn, set, enumerable: true, configurable: true });
  }

  private call(operation: FunctionOperation, args: unknown[], exported: Export): unknown {
    const { script, stage } = this;
    const [page, data, origin] = [stage.acting.getStore(), canonical(dataOf(args)), new Error()];
    const what = `${operation.name}(${brief(data.slice(1, -1))})`;
    stage.trace?.add("request", what);
    const open = (receiver: Receiver): (() => void) => {
      const { give, fail, end } =
        page?.tab.twin?.recording.recordCall(exported, data, operation.isStream, receiver) ?? receiver;
      const forget = page?.keep({ kind: operation.isStream ? "subscription" : "request", what, origin });
      // Code in a page that has been closed never runs again.
      const call = script.call(operation, data, {
        give: (value) => page?.isClosed || give(value),
        fail: (error) => (forget?.(), page?.isClosed || fail(error)),
        end: () => (forget?.(), page?.isClosed || end()),
      });
      return () => (forget?.(), script.cancel(call));
    };
    return present(operation.signature.returns, args, open, (callback) => (page ? page.run(callback) : callback()));
  }
}
