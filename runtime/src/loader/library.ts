// The libraries that greenroom brings, each loaded when it is first needed.
import { compile, main } from "../engine";
import { lookUp } from "./lookups";

interface Libraries {
  dotenv: typeof import("../libraries/dotenv");
  "fake-timers": typeof import("../libraries/fake-timers");
  "fast-check": typeof import("../libraries/fast-check");
  helpers: typeof import("../libraries/helpers");
  "jest-29": typeof import("../libraries/jest-30");
  "jest-30": typeof import("../libraries/jest-30");
  "jest-each": typeof import("../libraries/jest-each");
  "pg-types": typeof import("../libraries/pg-types");
  sessions: typeof import("../libraries/sessions");
  spy: typeof import("../libraries/spy");
}

const handles = new Map<string, number>();
export const loaded: Partial<Libraries> = {};

/** `scope` is what the library finds under the name `__gr`. */
export function library<Name extends keyof Libraries>(name: Name, scope?: object): Libraries[Name] {
  return (loaded[name] ??= freshLibrary(name, scope)) as Libraries[Name];
}

/** A new copy, for a library that keeps state which nothing can reset. */
export function freshLibrary<Name extends keyof Libraries>(name: Name, scope = {}): Libraries[Name] {
  const find = (): number =>
    lookUp({ resolve: { from: main, importer: null, specifier: `./${name}.cjs`, how: "require" } }, new Set())[0][1];
  if (!handles.has(name)) handles.set(name, find());
  const code = compile(handles.get(name) as number);
  if ("failure" in code) throw new Error(code.failure.message);
  const module = { exports: {} };
  code.make?.(scope)(module.exports, require, module, code.id, __dirname);
  return module.exports as Libraries[Name];
}
