// Where other major versions of Vitest declare tests and hooks unlike version 4, whose runner is built in.
type Declare = (...values: unknown[]) => unknown;
/** Stands between a call and its function, which is `test`, `describe` or anything chained from them. */
type Intercept = (call: Declare, values: unknown[], name?: PropertyKey) => unknown;

function intercepted<T>(value: T, intercept: Intercept, name?: PropertyKey): T {
  if (typeof value !== "function") return value;
  return new Proxy(value, {
    get(target, key) {
      // A proxy may not stand in for a property that cannot change.
      const { configurable, writable } = Object.getOwnPropertyDescriptor(target, key) ?? {};
      const isFixed = key in Function.prototype || (configurable === false && writable === false);
      return isFixed ? Reflect.get(target, key) : intercepted(Reflect.get(target, key), intercept, key);
    },
    apply: (target, self, values) =>
      intercepted(
        intercept((...given) => Reflect.apply(target, self, given), values, name),
        intercept,
      ),
  });
}

export interface Version {
  declare<T extends Function>(declare: T): T;
  suiteHook<T extends Function>(hook: T): T;
}

const same = <T>(value: T): T => value;

export const FOURTH: Version = { declare: same, suiteHook: same };

/** Options could come after a test's function, and `beforeAll` and `afterAll` were given the suite first. */
export const EARLIER: Version = {
  declare: (declare) =>
    intercepted(declare, (call, values) =>
      typeof values[1] === "function" && typeof values[2] === "object"
        ? call(values[0], values[2], values[1])
        : call(...values),
    ),
  suiteHook: (hook) =>
    intercepted(hook, (call, [work, timeout]) =>
      // The runner reads the first parameter's pattern as a list of fixtures.
      // oxlint-disable-next-line no-empty-pattern
      call(typeof work === "function" ? ({}, suite: unknown) => work(suite) : work, timeout),
    ),
};

const TITLE_LIMIT = 40;

/** A string that `$name` puts in a title has no quotes. Snapshots are filed under these titles. */
export const LATER: Version = {
  declare: (declare) =>
    intercepted(declare, (call, values, name) => {
      const whole = call(...values) as Declare;
      if (name !== "each" && name !== "for") return whole;
      return (title: unknown, ...rest: unknown[]) => {
        if (typeof title !== "string" || !/(?<!%)\$/.test(title)) return whole(title, ...rest);
        const rows = rowsOf(values);
        // `each` spreads its rows only if all of them are arrays.
        const isMixed = name === "each" && !rows.every(Array.isArray);
        rows.forEach((row, index) => (call([isMixed ? [row] : row]) as Declare)(titleOf(title, row, index), ...rest));
      };
    }),
  suiteHook: same,
};

/** The rows of a list, or of a table that is written as a template. */
function rowsOf([rows, ...cells]: unknown[]): unknown[] {
  if (cells.length === 0) return rows as unknown[];
  const columns = (rows as string[])[0].split("|").map((column) => column.trim());
  return Array.from({ length: Math.floor(cells.length / columns.length) }, (_, row) =>
    Object.fromEntries(columns.map((column, index) => [column, cells[row * columns.length + index]])),
  );
}

/** Fills in the row's number and its strings, and leaves the rest to the runner. */
function titleOf(title: string, row: unknown, index: number): string {
  const items = Array.isArray(row) ? row : [row];
  return title.replace(/%[%#$]|\$([$\p{ID_Continue}.]+)/gu, (whole, path?: string) => {
    if (!path) return whole === "%%" ? whole : String(whole === "%#" ? index : index + 1);
    const value = path
      .split(".")
      .reduce(
        (holder, key) => (typeof holder === "object" ? holder?.[key] : undefined),
        /^\d+$/.test(path) ? items : items[0],
      );
    if (typeof value !== "string") return whole;
    return value.length > TITLE_LIMIT ? `${value.slice(0, TITLE_LIMIT - 1)}…` : value;
  });
}
