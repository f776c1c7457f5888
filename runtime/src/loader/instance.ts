// One evaluation of a module, and how it looks to those that import it.
import type { Code } from "../engine";
import type { Binding } from "./bindings";

/** The engine numbers these alike. */
export const enum View {
  Named,
  Default,
  Namespace,
}

type Exports = Record<PropertyKey, unknown>;

/** The prototype of every ES module's namespace. `__esModule` lets compiled CommonJS find its default export. */
export const NAMESPACE: object = Object.create(null, {
  [Symbol.toStringTag]: { value: "Module" },
  __esModule: { value: true, writable: true },
});

export class Instance {
  state: "new" | "running" | "done" | "failed" = "new";
  error: unknown;
  /** Present while it waits for something asynchronous. */
  pending?: Promise<void>;
  /** What it is evaluating or waiting for. Following these links shows whether an import closes a cycle. */
  waitingOn?: Instance;
  /** What first asked for it. */
  parent?: Instance;
  /** An ES module's evaluation, paused at its next import. */
  body?: Generator<number> | AsyncGenerator<number>;
  /** What each of its static imports turned out to be. */
  imports: Instance[] = [];
  /** Whether `exports` is a namespace as it stands, and not CommonJS. */
  isNamespace = false;
  module: { exports: unknown } = { exports: undefined };
  /** Its top-level bindings, if it is a session's copy or opens sessions. */
  declared?: Binding[];
  private wrapped?: [of: unknown, namespace: Exports];

  /** A mock has no code. */
  constructor(readonly code?: Code) {}

  get exports(): unknown {
    return this.module.exports;
  }

  waitsFor(other: Instance): boolean {
    for (let next = this.waitingOn, steps = 0; next && steps < 10_000; next = next.waitingOn, steps++) {
      if (next === other) return true;
    }
    return false;
  }

  descendsFrom(ancestor: Instance): boolean {
    return this === ancestor || (this.parent?.descendsFrom(ancestor) ?? false);
  }

  /** `asNode` ignores `__esModule`, as Node's own ES modules do. */
  view(view: View, asNode: boolean): Exports {
    const exports = this.exports as Exports;
    if (this.isNamespace) return exports;
    if (Object(exports) !== exports) return view === View.Named ? Object(exports) : { default: exports };
    if (view === View.Named || (!asNode && exports.__esModule && "default" in exports)) return exports;
    if (view === View.Default) return { default: exports };
    if (this.wrapped?.[0] !== exports) this.wrapped = [exports, withDefault(exports)];
    return this.wrapped[1];
  }
}

/** CommonJS as a namespace. It stays one object with the exports, so that a spy set through either is seen by both. */
function withDefault(exports: Exports): Exports {
  if (!Object.isExtensible(exports) || Object.getOwnPropertyDescriptor(exports, "default")?.configurable === false) {
    return { ...exports, default: exports };
  }
  const descriptor = { value: exports, enumerable: true, configurable: true, writable: true };
  return new Proxy(exports, {
    get: (target, key) => (key === "default" ? target : target[key]),
    has: (target, key) => key === "default" || key in target,
    ownKeys: (target) => [...new Set([...Reflect.ownKeys(target), "default"])],
    getOwnPropertyDescriptor: (target, key) =>
      key === "default" ? descriptor : Reflect.getOwnPropertyDescriptor(target, key),
  });
}
