// The `vm` that jsdom is given. A context for each window would be a realm of its own, in which `instanceof`
// fails and V8 starts cold. Windows are plain objects instead, and a page's scripts run beside the tests.
import vm from "node:vm";

const evaluate = eval; // oxlint-disable-line no-eval -- running a page's scripts is the point
const contexts = new WeakSet<object>();
let languageNames: string[] | undefined;

/** An object with the language's own globals, which jsdom 31 counts on finding in a new context. */
function newGlobal(): object {
  languageNames ??= vm.runInNewContext("Object.getOwnPropertyNames(globalThis)") as string[];
  const global = {};
  for (const name of languageNames)
    Object.defineProperty(global, name, { value: Reflect.get(globalThis, name), writable: true, configurable: true });
  return global;
}

export const oneRealm = {
  ...vm,
  createContext(window: object | symbol): object {
    const context = typeof window === "object" ? window : newGlobal();
    contexts.add(context);
    return context;
  },
  isContext: (window: object): boolean => contexts.has(window),
  runInContext(code: string, window: Record<string, unknown>): unknown {
    if (code === "this") return window;
    // jsdom fetches the language's own globals by evaluating their names.
    if (/^\w+$/.test(code) && !window.document) return Reflect.get(globalThis, code);
    if (window.document === globalThis.document) return evaluate(code);
    return new Function("code", "with (this) return eval(code)").call(window, code);
  },
};
