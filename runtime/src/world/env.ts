// A `process.env` that notes what is read from it, and that can be put back.
import fs from "node:fs";
import { parseEnv } from "node:util";
import { seen } from "./seen";
import { watchUserFolders } from "./whereabouts";

type Variables = Record<string, string | undefined>;

const actual = process.env;
const values: Variables = { ...actual };
/** The value that each variable had before the running code changed it. */
const changed = new Map<string, string | undefined>();
/** The variables that code cannot change, and the values that it has tried to give them. */
const pinned = new Set<string>();
export const overruled = new Set<string>();

function assign(name: string, value: string | undefined): void {
  // Node must hear of it too: children inherit its variables, and `TZ` moves its clock.
  for (const variables of [values, actual]) {
    if (value === undefined) delete variables[name];
    else variables[name] = value;
  }
}

function change(name: string | symbol, value: string | undefined): boolean {
  if (typeof name === "symbol") return true;
  if (pinned.has(name)) return (value === undefined || value === values[name] || overruled.add(value), true);
  if (!changed.has(name)) changed.set(name, values[name]);
  assign(name, value);
  return true;
}

let isIncidental = (_name?: string): boolean => false;

function note(name: string | symbol): void {
  if (typeof name === "string" && !changed.has(name) && !seen.env.has(name) && !isIncidental(name)) seen.env.add(name);
}

const env: Variables = new Proxy(values, {
  get: (_, name: string) => (note(name), values[name]),
  has: (_, name) => (seen.envNames || note(name), name in values),
  ownKeys: () => ((seen.envNames ||= !isIncidental()), Reflect.ownKeys(values)),
  // Listing the names asks for each descriptor, which does not yet make the code depend on each value.
  getOwnPropertyDescriptor: (_, name) => (seen.envNames || note(name), Reflect.getOwnPropertyDescriptor(values, name)),
  set: (_, name, value) => change(name, String(value)),
  defineProperty: (_, name, { value }) => change(name, String(value)),
  deleteProperty: (_, name) => change(name, undefined),
});

/** `excuses` may say that a read, of one variable or of the list of names, cannot reach any result. */
export function watchEnv(excuses = isIncidental): void {
  isIncidental = excuses;
  process.env = env;
  watchUserFolders();
  // Node's own reads and writes where nothing here would see it.
  process.loadEnvFile = (path = ".env") => {
    for (const [name, value] of Object.entries(parseEnv(fs.readFileSync(path, "utf8")))) env[name] ??= value;
  };
}

export function pinEnv(variables: Variables): void {
  for (const [name, value] of Object.entries(variables)) {
    change(name, value);
    pinned.add(name);
  }
}

export function restoreEnv(): void {
  pinned.clear();
  overruled.clear();
  for (const [name, value] of changed) assign(name, value);
  changed.clear();
}

export function replaceEnv(variables: Variables): void {
  for (const name of Object.keys({ ...values, ...variables }))
    if (values[name] !== variables[name]) assign(name, variables[name]);
}

/** The variables that the running code has set. */
export function envChanges(): Record<string, string> {
  return Object.fromEntries(
    [...changed].flatMap(([name, before]) =>
      values[name] === undefined || values[name] === before ? [] : [[name, values[name]]],
    ),
  );
}
