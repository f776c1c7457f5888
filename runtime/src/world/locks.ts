// Setup files define the likes of `window.ResizeObserver` and leave out `configurable`, and libraries keep their
// registries under symbols in the same way. Such a property could never be removed again, and each test file would
// cost a new worker. So it stays configurable, and a twin object refuses whatever the real one would have.
import { isWatched } from "./guard";

const { defineProperty: define, hasOwn } = Object;
const twins = new Map<object, object>();

function isSpared(target: object, key: PropertyKey, { configurable }: PropertyDescriptor): boolean {
  if (typeof key !== "symbol") return target === globalThis && configurable === undefined;
  // Node's `fetch` takes over the dispatcher of the undici package, and could not do without it afterwards.
  return !configurable && isWatched(target) && !key.description?.startsWith("undici.");
}

export function softenLocks(): void {
  Object.defineProperty = function defineProperty(target, key, descriptor) {
    if (target !== globalThis && typeof key !== "symbol") return define(target, key, descriptor);
    const holder = target as object;
    const twin = twins.get(holder) ?? {};
    if (!hasOwn(twin, key) && !(descriptor && isSpared(holder, key, descriptor) && !hasOwn(holder, key)))
      return define(target, key, descriptor);
    twins.set(holder, define(twin, key, descriptor));
    return define(target, key, { ...descriptor, configurable: true });
  };
}

export function forgetLocks(): void {
  twins.clear();
}
