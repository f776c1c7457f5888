// Makes the global object stand for a window. The guard takes all of it away again after the unit.
import { unit } from "../worker/unit";

export type Window = Record<string, unknown>;

const ALIASES = ["window", "self", "top", "parent"];

/** Names that Node has too, but for which a page must see the window's own. */
const WINDOW_WINS =
  `Blob CloseEvent Crypto CustomEvent DOMException ErrorEvent Event EventTarget File FormData MessageEvent
  Navigator Performance Storage WebSocket localStorage navigator sessionStorage`.split(/\s+/);

/** Code tests for some of these with `in`, and tests assign to them, although the window may lack them. */
const DECLARED = ["CSS", "DOMRect", "DOMRectReadOnly", "matchMedia", "scrollLeft", "scrollTop"];

export interface Exposure {
  /** More names for which the window wins. */
  also?: string[];
  /** Whether the global object is the window in all but identity, as under Jest. */
  isWindow?: boolean;
  bindFunctions?: boolean;
}

/** Returns the names that it defined. */
export function exposeWindow(
  window: Window,
  { also = [], isWindow = false, bindFunctions = true }: Exposure,
): Set<string> {
  const winning = new Set([...WINDOW_WINS, ...also].filter((name) => name in window));
  const names = new Set([...Object.getOwnPropertyNames(window).filter((name) => !(name in globalThis)), ...winning]);
  for (const name of ["addEventListener", "removeEventListener", "dispatchEvent", ...(isWindow ? [] : DECLARED)])
    names.add(name);
  for (
    let holder = Object.getPrototypeOf(window);
    holder && Object.getPrototypeOf(holder);
    holder = Object.getPrototypeOf(holder)
  ) {
    for (const name of Object.getOwnPropertyNames(holder)) if (!(name in globalThis)) names.add(name);
  }
  for (const name of ALIASES) names.delete(name);
  for (const name of names) Object.defineProperty(globalThis, name, forward(window, name, isWindow, bindFunctions));
  for (const name of ALIASES)
    Object.defineProperty(globalThis, name, {
      value: globalThis,
      writable: true,
      configurable: true,
      enumerable: true,
    });
  // Tests of code for servers hide the window with `jest.spyOn(global, "window", "get")`.
  if (isWindow) {
    let shown: unknown = globalThis;
    const show = (next: unknown): void => void (shown = next);
    Object.defineProperty(globalThis, "window", { get: () => shown, set: show });
  }
  if (window.document)
    Object.defineProperty(window.document, "defaultView", {
      get: () => globalThis,
      enumerable: true,
      configurable: true,
    });
  return new Set([...names, ...ALIASES]);
}

function forward(window: Window, name: string, isWindow: boolean, bindFunctions: boolean): PropertyDescriptor {
  const isClass = name[0] <= "Z";
  const own = Object.getOwnPropertyDescriptor(window, name);
  const value = own?.get ? undefined : window[name];
  // Under Jest, tests make a stand-in with `{ ...window }`.
  const shape = isWindow && own?.enumerable ? { configurable: true, enumerable: true } : { configurable: true };
  if (typeof value === "function") {
    return { value: isClass || !bindFunctions ? value : value.bind(window), writable: true, ...shape };
  }
  let override: { value: unknown } | undefined;
  return {
    get: () => (override ? override.value : window[name]),
    set(next) {
      // Since Vitest 5 the window hears of it too.
      if (!isWindow && unit.settings.major === 5) Reflect.set(window, name, next);
      const before = isWindow && name !== "location" && Object.getOwnPropertyDescriptor(window, name);
      if (before === false || !Reflect.set(window, name, next)) return void (override = { value: next });
      if (!before?.get || Object.getOwnPropertyDescriptor(window, name)?.get) return;
      // Assigning replaced the accessor. React does so to `event`, and then puts back what the global object had.
      Object.defineProperty(window, name, before);
      Object.defineProperty(globalThis, name, { value: next, writable: true, configurable: true, enumerable: true });
    },
    ...shape,
  };
}
