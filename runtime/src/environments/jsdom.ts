// A new window of the project's own jsdom.
import type { Dialect } from "../protocol";
import { watchValue } from "../world/guard";
import { CLASSES } from "./lazy-classes";
import { exposeWindow, type Window } from "./window";

type Listener = (this: unknown, type: string, listener: unknown, options?: { signal?: AbortSignal }) => void;

export interface Dom {
  window: Window & typeof globalThis;
}

export interface Jsdom {
  JSDOM: new (html: string, options: object) => Dom;
  VirtualConsole: new () => {
    on(event: string, listener: Function): void;
    sendTo?(to: Console): void;
    forwardTo?(to: Console): void;
  };
  CookieJar: new () => object;
  ResourceLoader?: new (options: object) => object;
}

export function createDom(jsdom: Jsdom, options: Record<string, unknown>, dialect: Dialect): Dom {
  const isJest = dialect === "jest";
  const {
    html = "<!DOCTYPE html>",
    console: forwards,
    cookieJar,
    userAgent,
    customExportConditions: _,
    ...rest
  } = options;
  const virtualConsole = forwards ? new jsdom.VirtualConsole() : undefined;
  (virtualConsole?.forwardTo ?? virtualConsole?.sendTo)?.call(virtualConsole, console);
  return new jsdom.JSDOM(String(html), {
    url: isJest ? "http://localhost/" : "http://localhost:3000",
    pretendToBeVisual: true,
    runScripts: "dangerously",
    virtualConsole,
    cookieJar: cookieJar ? new jsdom.CookieJar() : undefined,
    resources: userAgent ? (jsdom.ResourceLoader ? new jsdom.ResourceLoader({ userAgent }) : { userAgent }) : undefined,
    ...rest,
  });
}

/** `also` holds more names for which the window wins over Node. */
export function openJsdom(dom: Dom, dialect: Dialect, also: string[] = []): () => void {
  const [{ window }, isJest] = [dom, dialect === "jest"];
  watchSharedClasses(window);
  const node = { Blob, FormData };
  exposeWindow(window, { also, isWindow: isJest });
  // With this, jsdom takes the global object wherever it wants a window, as in an event's `view`.
  for (const key of Object.getOwnPropertySymbols(window))
    if (key.description === "impl") Reflect.set(globalThis, key, Reflect.get(window, key));
  reportErrors(window);
  if (!isJest) {
    Object.assign(globalThis, { jsdom: dom });
    bridgeSignals(window);
    bridgeBodies(window, node);
  }
  return () => window.close();
}

/** jsdom makes most classes anew for each window. Those of its CSS libraries are shared, and tests patch them. */
function watchSharedClasses(window: Window): void {
  const own: object = Reflect.get(window, CLASSES) ?? {};
  for (const name of ["CSSStyleDeclaration", "CSSStyleSheet", "CSSRule", "CSSStyleRule", "StyleSheet", "MediaList"]) {
    if (!(name in own)) watchValue(window[name]);
  }
}

/** An error in a listener is uncaught, unless the page itself is listening for errors. */
function reportErrors(window: Dom["window"]): void {
  let listening = 0;
  window.addEventListener("error", (event) => {
    if (listening > 0 || !event.error) return;
    event.preventDefault();
    process.emit("uncaughtException", event.error);
  });
  for (const [name, step] of [
    ["addEventListener", 1],
    ["removeEventListener", -1],
  ] as const) {
    const method = window[name] as Listener;
    globalThis[name] = (...values: Parameters<Listener>) => {
      if (values[0] === "error") listening = Math.max(0, listening + step);
      method.apply(window, values);
    };
  }
}

/** `AbortController` stays Node's, for `fetch`, but jsdom takes only its own signals. */
export function bridgeSignals(window: Pick<Dom["window"], "EventTarget" | "AbortController" | "AbortSignal">): void {
  const prototype = window.EventTarget.prototype as { addEventListener: Listener };
  const add = prototype.addEventListener;
  prototype.addEventListener = function addEventListener(type, listener, options) {
    const signal = options?.signal;
    if (!signal || Object.prototype.isPrototypeOf.call(window.AbortSignal.prototype, signal))
      return add.call(this, type, listener, options);
    const twin = new window.AbortController();
    if (signal.aborted) twin.abort(signal.reason);
    else signal.addEventListener("abort", () => twin.abort(signal.reason));
    add.call(this, type, listener, { ...options, signal: twin.signal });
  };
}

/** `Request` and `URL` stay Node's too, and must take jsdom's blobs and forms. */
function bridgeBodies(window: Dom["window"], node: { Blob: typeof Blob; FormData: typeof FormData }): void {
  function convert(body: unknown): unknown {
    if (body instanceof window.Blob) {
      const inner = Reflect.get(body, Object.getOwnPropertySymbols(body)[0]);
      return new node.Blob([inner._buffer ?? inner._bytes], { type: body.type });
    }
    if (!(body instanceof window.FormData)) return body;
    const form = new node.FormData();
    body.forEach((value, name) =>
      typeof value === "string" ? form.append(name, value) : form.append(name, convert(value) as Blob, value.name),
    );
    return form;
  }
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => createObjectURL(convert(blob) as Blob);
  // Reading `Request` loads all of Node's `fetch`, so that waits until something wants it.
  const original = Object.getOwnPropertyDescriptor(globalThis, "Request") as PropertyDescriptor;
  const define = (value: unknown): unknown => (
    Object.defineProperty(globalThis, "Request", { value, writable: true, configurable: true }),
    value
  );
  const construct = (target: typeof Request, [input, init]: [RequestInfo, RequestInit?], newTarget: Function): object =>
    Reflect.construct(target, [input, init?.body ? { ...init, body: convert(init.body) } : init], newTarget);
  const get = (): unknown => define(new Proxy(original.get?.call(globalThis) ?? original.value, { construct }));
  Object.defineProperty(globalThis, "Request", { get, set: define, configurable: true });
}
