// Puts shared objects back as they were: globals, built-in modules, prototypes and the test API.
import { withDefaultFlags } from "../engine";

const {
  defineProperty,
  deleteProperty,
  getOwnPropertyDescriptor,
  getPrototypeOf,
  isExtensible,
  ownKeys,
  setPrototypeOf,
} = Reflect;
const { is } = Object;

interface Snapshot {
  target: object;
  prototype: object | null;
  extensible: boolean;
  keys: PropertyKey[];
  descriptors: PropertyDescriptor[];
}

const snapshots: Snapshot[] = [];
const known = new WeakMap<object, Snapshot>();

export const isWatched = (target: object): boolean => known.has(target);

/** Remembers one object's own properties as they are now. */
export function watch(target: object): void {
  const keys = ownKeys(target);
  const descriptors = keys.map((key) => getOwnPropertyDescriptor(target, key) as PropertyDescriptor);
  const snapshot = { target, prototype: getPrototypeOf(target), extensible: isExtensible(target), keys, descriptors };
  const earlier = known.get(target);
  if (earlier) return void Object.assign(earlier, snapshot);
  known.set(target, snapshot);
  snapshots.push(snapshot);
}

/** Watches an object or, for a class, the class and its prototype. What is watched already is left as it was. */
export function watchValue(value: unknown): void {
  if (Object(value) !== value || known.has(value as object)) return;
  watch(value as object);
  if (typeof value === "function") watchValue(getOwnPropertyDescriptor(value, "prototype")?.value);
}

/** Watches an object, and each class that it holds. */
export function watchWithClasses(holder: object): void {
  watchValue(holder);
  for (const key of ownKeys(holder)) {
    const { value } = getOwnPropertyDescriptor(holder, key) as PropertyDescriptor;
    if (typeof value === "function" && typeof key === "string" && key[0] <= "Z") watchValue(value);
  }
}

/** Runs code whose new globals are there to stay, such as a library that the worker keeps loaded. */
export function adopting<T>(load: () => T): T {
  const before = new Set(ownKeys(globalThis));
  const value = load();
  const snapshot = known.get(globalThis) as Snapshot;
  for (const key of ownKeys(globalThis)) {
    if (before.has(key) || snapshot.keys.includes(key)) continue;
    snapshot.keys.push(key);
    snapshot.descriptors.push(getOwnPropertyDescriptor(globalThis, key) as PropertyDescriptor);
  }
  return value;
}

/** Returns whether everything could be put back. It uses nothing that a test could have replaced. */
export function restore(): boolean {
  let isClean = true;
  for (let index = 0; index < snapshots.length; index++) if (!restoreOne(snapshots[index])) isClean = false;
  return isClean;
}

function restoreOne({ target, prototype, extensible, keys, descriptors }: Snapshot): boolean {
  let isClean =
    isExtensible(target) === extensible && (getPrototypeOf(target) === prototype || setPrototypeOf(target, prototype));
  for (let index = 0; index < keys.length; index++) {
    const was = descriptors[index];
    const now = getOwnPropertyDescriptor(target, keys[index]);
    const isSame = now && is(now.value, was.value) && now.get === was.get && now.set === was.set;
    if (
      isSame &&
      now.writable === was.writable &&
      now.configurable === was.configurable &&
      now.enumerable === was.enumerable
    )
      continue;
    if (!defineProperty(target, keys[index], was)) isClean = false;
  }
  const present = ownKeys(target);
  if (present.length === keys.length) return isClean;
  const original: Record<PropertyKey, boolean> = { __proto__: null } as never;
  for (let index = 0; index < keys.length; index++) original[keys[index]] = true;
  for (let index = present.length - 1; index >= 0; index--) {
    if (!original[present[index]] && !deleteProperty(target, present[index])) isClean = false;
  }
  return isClean;
}

export function watchGlobals(): void {
  for (const key of ownKeys(globalThis)) {
    const descriptor = getOwnPropertyDescriptor(globalThis, key) as PropertyDescriptor;
    const { value, get } = descriptor;
    if (value !== globalThis) watchValue(value);
    // Node loads the likes of `Response` on first use, and that is when they can be watched.
    if (get && key !== "process") defineProperty(globalThis, key, { ...descriptor, get: watchedOnFirstUse(get) });
  }
  const iterator = getPrototypeOf([].values()) as object;
  for (const hidden of [getPrototypeOf(Uint8Array), iterator, getPrototypeOf(iterator), process, process.versions])
    watchValue(hidden);
  watchWithClasses(Intl);
  watch(globalThis);
}

function watchedOnFirstUse(get: () => unknown): () => unknown {
  let isUsed = false;
  return () => {
    if (isUsed) return get.call(globalThis);
    isUsed = true;
    const value = adopting(() => withDefaultFlags(() => get.call(globalThis)));
    watchValue(value);
    if (typeof value === "object" && value) watchValue(getPrototypeOf(value));
    return value;
  };
}
