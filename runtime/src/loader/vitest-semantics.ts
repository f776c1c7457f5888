// What follows from the way Vitest loads modules: packages and built-in ones through Node, the rest through Vite.
import type { Code } from "../engine";
import { Instance, NAMESPACE, View } from "./instance";
import type { Registry } from "./registry";

const SEALED = Symbol("sealed");
const BUILTIN = Object.create(NAMESPACE, { [SEALED]: { value: true }, __esModule: { value: undefined } });

/** Vitest takes over an ES module that its package does not mark as one. */
export const isLeftToNode = (code: Code): boolean => code.external && (code.format !== "module" || code.nodeInterop);

/** A built-in's named exports are copies, which a spy that is later set on its default export does not reach. */
export function builtinNamespace(exports: Record<string, unknown>): Instance {
  const namespace = Object.create(BUILTIN);
  namespace.default = exports;
  copyExports(namespace);
  return Object.assign(new Instance(), { state: "done" as const, isNamespace: true, module: { exports: namespace } });
}

export function copyExports(namespace: Record<string, unknown>): void {
  const exports = namespace.default as Record<string, unknown>;
  for (const name of Object.keys(exports)) {
    const descriptor = Object.getOwnPropertyDescriptor(exports, name);
    // Reading an accessor may load more of Node.
    const content = descriptor?.get ? { get: () => exports[name] } : { value: descriptor?.value };
    Object.defineProperty(namespace, name, { ...content, enumerable: true, configurable: true });
  }
}

/** In code for a page, Vite looks for what each `import()` names before the code runs. Throws for one that is missing. */
export function checkDynamicImports(registry: Registry): void {
  for (const code of registry.used.values()) {
    for (const [specifier, how, handle] of code?.probes ? code.requests : []) {
      if (handle === null && how === "import" && !/^(data|https?):/.test(specifier))
        registry.resolve(code as Code, specifier, how);
    }
  }
}

export function isSealedNamespace(registry: Registry, value: unknown): boolean {
  if (Object(value) !== value) return false;
  if (SEALED in (value as object)) return true;
  if (!("default" in (value as object)) && Object.getPrototypeOf(value) !== NAMESPACE) return false;
  for (const instance of registry.instances.values()) {
    if (instance.state !== "done" || !instance.code || !isLeftToNode(instance.code)) continue;
    // CommonJS that marks itself `__esModule` is handed over as it is, and can be spied on.
    if (
      instance.isNamespace
        ? instance.exports === value
        : instance.exports !== value && instance.view(View.Namespace, false) === value
    )
      return true;
  }
  return false;
}
