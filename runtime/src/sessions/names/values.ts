// From what a framework keeps to the plain value that a test compares.

const PREACT_SIGNAL = Symbol.for("preact-signals");
const DEPTH_LIMIT = 12;

type Holder = { __v_isRef?: boolean; value?: unknown; brand?: symbol; peek(): unknown };

/** What the function behind Solid's signals is called, from source and in each build that has been run. */
export const accessorNames = new Set(["bound readSignal"]);

/** Solid's signals and memos are one bound function, and its resources have a state. */
const isAccessor = (value: unknown): value is () => unknown =>
  typeof value === "function" &&
  ((accessorNames.has(value.name) && value.length === 0) || ("loading" in value && "latest" in value));

export const isHandler = (value: unknown): value is (...values: unknown[]) => unknown =>
  typeof value === "function" && !isAccessor(value);

export function unwrap(value: unknown): unknown {
  if (isAccessor(value)) return value();
  if (typeof value !== "object" || value === null) return value;
  // Asking with `in` first keeps proxies that track what is read from tracking this.
  if ("__v_isRef" in value) return (value as Holder).value;
  return "brand" in value && value.brand === PREACT_SIGNAL ? (value as Holder).peek() : value;
}

/** State that changes in place is copied, so that what was read stays as it was. `leaf` maps all that is not. */
export function copy(root: unknown, leaf = (value: unknown): unknown => value): unknown {
  const copies = new Map<unknown, unknown>();
  function visit(given: unknown, depth: number): unknown {
    const value = unwrap(given);
    if (typeof value !== "object" || value === null || depth > DEPTH_LIMIT) return leaf(value);
    if (copies.has(value)) return copies.get(value);
    const inner = (part: unknown): unknown => visit(part, depth + 1);
    if (value instanceof Set) return new Set([...value].map(inner));
    if (value instanceof Map) return new Map([...value].map(([key, part]) => [key, inner(part)]));
    if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return leaf(value);
    const made = Array.isArray(value) ? [] : {};
    copies.set(value, made);
    for (const key of Object.keys(value)) Reflect.set(made, key, inner(Reflect.get(value, key)));
    return made;
  }
  return visit(root, 0);
}
