// Jest's jsdom environment, in which tests see a window and little of Node.
import { type Dom, openJsdom } from "../environments/jsdom";
import { callSites } from "../failure";
import { unit } from "../worker/unit";
import { state } from "./state";

/** Node has these too, but under Jest they are the window's. Its timers have numbers for ids. */
const FROM_WINDOW =
  "AbortController AbortSignal Headers URL URLSearchParams setTimeout clearTimeout setInterval clearInterval".split(
    " ",
  );

/** Node's own, which a window may lack. Libraries choose what to do by whether they exist. */
const FROM_NODE = `BroadcastChannel ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy CryptoKey
  DecompressionStream MessageChannel MessagePort PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
  PerformanceObserverEntryList PerformanceResourceTiming ReadableByteStreamController ReadableStream
  ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader Request
  Response SubtleCrypto TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream
  TransformStreamDefaultController WritableStream WritableStreamDefaultController WritableStreamDefaultWriter
  clearImmediate fetch setImmediate structuredClone`.split(/\s+/);

/** Node's `fetch` needs Node's own of these, while React schedules its work by what the window has. */
const SCHEDULERS = "setImmediate clearImmediate MessageChannel setTimeout clearTimeout setInterval clearInterval".split(
  " ",
);

/** `added` names what an environment's class put on the window. */
export function openJestJsdom(dom: Dom, added: string[] = []): () => void {
  // An environment may bring in Node's `fetch`, which in this one realm reads the same globals as the tests.
  const hasFetch = added.includes("fetch");
  const kept = (hasFetch ? SCHEDULERS : []).map((name) => [name, Reflect.get(globalThis, name)] as const);
  const close = openJsdom(dom, "jest", [...FROM_WINDOW, ...FROM_NODE, ...added]);
  for (const [name, own] of kept) {
    const isHidden = !(name in dom.window);
    keepForNode(name, own, isHidden ? undefined : Reflect.get(globalThis, name));
    if (isHidden) state().hiddenGlobals.set(name, { value: own, writable: true });
  }
  for (const name of hasFetch ? [] : FROM_NODE) {
    const descriptor = Object.getOwnPropertyDescriptor(globalThis, name);
    if (descriptor && !(name in dom.window) && Reflect.deleteProperty(globalThis, name))
      state().hiddenGlobals.set(name, descriptor);
  }
  // Jest assigns these to the window, so a copy of it has them.
  for (const name of ["addEventListener", "removeEventListener"])
    Object.defineProperty(globalThis, name, { enumerable: true });
  aimEventsAtGlobal(dom);
  Object.defineProperty(globalThis, Symbol.toStringTag, { value: "Window" });
  const isWindow = (value: unknown): boolean =>
    Object.prototype.isPrototypeOf.call(
      dom.window.Window.prototype,
      (value === globalThis ? dom.window : value) as object,
    );
  Object.defineProperty(dom.window.Window, Symbol.hasInstance, { value: isWindow });
  Object.defineProperty(dom.window.EventTarget, "constructor", {
    value: OuterFunction,
    writable: true,
    configurable: true,
  });
  return close;
}

/** Code asks whether `event.target === window`, and here `window` is the global object. */
function aimEventsAtGlobal({ window }: Dom): void {
  const { prototype } = window.Event;
  for (const name of ["target", "currentTarget"]) {
    const read = Object.getOwnPropertyDescriptor(prototype, name)?.get;
    Object.defineProperty(prototype, name, {
      get(this: Event): unknown {
        const target: unknown = read?.call(this);
        return target === window ? globalThis : target;
      },
    });
  }
}

/** Makes a global `own` to Node's internal code, and `shown` to all other. */
function keepForNode(name: string, own: unknown, shown: unknown): void {
  const get = (): unknown => (callSites(get, 1)[0]?.getFileName()?.startsWith("node:") ? own : shown);
  const set = (given: unknown): void => keepForNode(name, own, given);
  Object.defineProperty(globalThis, name, { get, set });
}

/** Under Jest a DOM class's `constructor` is Node's own `Function`, through which fake-indexeddb finds `setImmediate`. */
function OuterFunction(...source: string[]): unknown {
  const hidden: object = Object.create(null, Object.fromEntries(state().hiddenGlobals));
  return new Function(`with (this) return ${new Function(...source)}`).call(hidden);
}

/** A UI session and the app's server run on Node's own `fetch` and streams. */
export function revealNodeGlobals(): void {
  for (const [name, descriptor] of unit.jest?.hiddenGlobals ?? [])
    if (Reflect.get(globalThis, name) === undefined) Object.defineProperty(globalThis, name, descriptor);
}
