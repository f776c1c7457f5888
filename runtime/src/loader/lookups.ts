// Questions for the engine about the project's files, each asked once until the disk changes.
import { ask, type Code } from "../engine";
import { errorOf } from "../failure";
import type { Found, How, Lookup } from "../protocol";

const answers = new Map<string, Found>();
const links = new WeakMap<Code, Record<How, Map<string, number>>>();

export function forgetLookups(): void {
  answers.clear();
}

/** `asked` collects the questions, since a result rests on their answers. */
export function lookUp(lookup: Lookup<number>, asked: Set<number>): [key: string, handle: number][] {
  const key = JSON.stringify(lookup);
  const found = answers.get(key) ?? ask<Found>({ kind: "find", lookup });
  // A test may yet write the file that is missing.
  if ("value" in found.answer) answers.set(key, found);
  asked.add(found.lookup);
  if ("value" in found.answer) return found.answer.value;
  const how = "resolve" in lookup ? lookup.resolve.how : "import";
  throw Object.assign(errorOf(found.answer.failure), {
    code: how === "require" ? "MODULE_NOT_FOUND" : "ERR_MODULE_NOT_FOUND",
  });
}

/** The engine has already resolved each specifier that is written out in the code. */
export function linked(from: Code, specifier: string, how: How): number | undefined {
  let tables = links.get(from);
  if (!tables) {
    links.set(from, (tables = { import: new Map(), require: new Map() }));
    for (const [text, kind, handle] of from.requests) if (handle !== null) tables[kind].set(text, handle);
  }
  return tables[how].get(specifier);
}
