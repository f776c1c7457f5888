// The parts of the worker that this library is handed as it loads.
import type { Kit } from "../api/app";

declare const __gr: Kit;

export const kit = __gr;
export const { errorOf } = kit;

export type TabWindow = Window & typeof globalThis;

/** Gives an object properties that a page may replace or remove, as it may a browser's own. */
export function define(holder: object, properties: object): void {
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(properties))) {
    if (descriptor.get && !descriptor.set) descriptor.set = (value) => define(holder, { [name]: value });
    Object.defineProperty(holder, name, { ...descriptor, enumerable: false });
  }
}

/** Properties that are made when they are first read, since most pages read few of them. */
export function defineLazily(holder: object, makers: Record<string, () => unknown>): void {
  for (const [name, make] of Object.entries(makers)) {
    const keep = (value: unknown): unknown => (define(holder, { [name]: value }), value);
    Object.defineProperty(holder, name, { get: () => keep(make()), set: keep, configurable: true });
  }
}

let implKey: symbol | undefined;

/** The object behind one of jsdom's. Its shape is jsdom's own affair, which is why the version is pinned. */
export function inside<T>(wrapper: object): T {
  if (!implKey || !(implKey in wrapper))
    implKey = Object.getOwnPropertySymbols(wrapper).find((symbol) => symbol.description === "impl");
  return Reflect.get(wrapper, implKey as symbol) as T;
}

/** The prototype, or the object itself, that has a property of its own by this name. */
export function holderOf<T extends object>(object: T, name: string): T {
  return Object.hasOwn(object, name) ? object : holderOf(Object.getPrototypeOf(object), name);
}

/** A file of the project's, on which the result then rests, as it does on there being none. */
export function readFile(file: string): Buffer | undefined {
  kit.reading("content", file);
  const isFile = kit.ownFs.statSync(file, { throwIfNoEntry: false })?.isFile();
  return isFile ? kit.ownFs.readFileSync(file) : undefined;
}

/** Dispatches an event on a target that is not jsdom's, where `onload` and the like mean nothing by themselves. */
export function emit(target: EventTarget, event: Event): void {
  const handler = Reflect.get(target, `on${event.type}`) as EventListener | null | undefined;
  if (handler) target.addEventListener(event.type, (heard) => handler.call(target, heard), { once: true });
  target.dispatchEvent(event);
}
