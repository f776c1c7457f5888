// Live values as JSON would write them, so that they can be compared with what a suite says.

const DEPTH_LIMIT = 200;

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

/** By its tag, since a page and Node each have a class of their own. */
export const isSignal = (value: unknown): value is AbortSignal => tagOf(value) === "AbortSignal";

/** What a call may carry that is not data. */
const isPlumbing = (value: unknown): boolean => typeof value === "function" || isSignal(value);

/** A copy with its keys in order. A set becomes an array, and a map or a form an object. */
export function plain(value: unknown, above: unknown[] = []): unknown {
  if (value === undefined || isPlumbing(value)) return null;
  // JSON would write these as null, which they are not.
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint" || typeof value === "symbol") return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (above.includes(value) || above.length > DEPTH_LIMIT) return "[circular]";
  const inner = (part: unknown): unknown => plain(part, [...above, value]);
  const [tag, { toJSON }] = [tagOf(value), value as { toJSON?: unknown }];
  if (typeof toJSON === "function") return inner(toJSON.call(value));
  if (Array.isArray(value) || tag === "Set") return Array.from(value as unknown[], inner);
  if (tag === "File") return (value as File).name;
  const isPairs = tag === "Map" || tag === "FormData" || tag === "URLSearchParams" || tag === "Headers";
  const pairs = isPairs ? [...(value as Map<string, unknown>)] : Object.entries(value);
  if (tag === "Error") pairs.push(["message", (value as Error).message]);
  const fields = pairs.filter(([, field]) => field !== undefined && !isPlumbing(field));
  return Object.fromEntries(fields.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, field]) => [key, inner(field)]));
}

/** The same text for all values that JSON would write alike. */
export const canonical = (value: unknown): string => JSON.stringify(plain(value));

/** A function's arguments, without its listeners and signals. */
export function dataOf(args: unknown[]): unknown[] {
  const data = args.filter((value) => !isPlumbing(value));
  while (data.length > 0 && data.at(-1) === undefined) data.pop();
  return data;
}

export const brief = (text: string): string => (text.length > 120 ? `${text.slice(0, 119)}…` : text);
