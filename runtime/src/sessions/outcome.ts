// An action's result, and the rule that no failure goes unseen.
import { isDeepStrictEqual } from "node:util";
import type * as api from "greenroom";
import { errorOf } from "./kit";
import { copy } from "./names/values";
import type { Page } from "./page";
import type { Tab } from "./tab";

/** Each thing that an action can leave changed, by its owner and then by its name. */
type Snapshot = Map<unknown, Map<string, unknown>>;

export function snapshot(page: Page): Snapshot {
  const { localStorage, sessionStorage, document } = page.window;
  const browser = new Map<string, unknown>([
    ["path", page.path],
    ["cookies", document.cookie],
    ["localStorage", { ...localStorage }],
    ["sessionStorage", { ...sessionStorage }],
  ]);
  return page.state.snapshot().set(page.tab, browser);
}

/** A hook makes its functions anew in each render, which changes nothing. */
const withoutFunctions = (value: unknown): unknown => copy(value, (leaf) => (typeof leaf === "function" ? null : leaf));
const isSame = (one: unknown, other: unknown): boolean =>
  one === other || isDeepStrictEqual(withoutFunctions(one), withoutFunctions(other));

function changes(before: Snapshot, after: Snapshot): string[] {
  const changed = [...before].flatMap(([owner, values]) => {
    const now = after.get(owner);
    return [...values].filter(([name, value]) => now?.has(name) && !isSame(value, now.get(name)));
  });
  return [...new Set(changed.map(([name]) => name))];
}

interface Action {
  step: string;
  /** Made where the test took the action. */
  origin: Error;
  failures: unknown[];
  before: Snapshot;
  /** Those that it left changed. */
  tables: string[];
}

export function outcomeOf(tab: Tab, { step, origin, failures, before, tables }: Action): api.Result {
  if (failures.length === 0) return { ok: true };
  const [error, ...others] = [...new Set(failures)].map((it) => (it instanceof Error ? it : new Error(String(it))));
  for (const other of others) console.error(`${step} also failed with ${other.name}: ${other.message}`);
  const left = [...changes(before, snapshot(tab.page as Page)), ...tables];
  const seen = { result: false, left: left.length === 0 };
  tab.stage.atEnd(() => {
    if (seen.result && seen.left) return undefined;
    const changed = left.length > 0 ? `\nit left these changed: ${left.join(", ")}` : "";
    const [what, hint] = seen.result
      ? ["failed half-way", "change nothing until the handler can no longer fail or, if this is meant, check `left`"]
      : ["failed, and the test never looked at its result", "mend the app or, if this is meant, check `ok` or `error`"];
    const failure = errorOf({ message: `${step} ${what}: ${error.message}${changed}`, hint });
    return Object.assign(failure, { stack: `${error.stack}\n${origin.stack}` });
  });
  const result = Object.defineProperties(
    {},
    {
      ok: { get: () => ((seen.result = true), false), enumerable: true },
      error: { get: () => ((seen.result = true), error), enumerable: true },
      // Not enumerable, so that comparing or copying the result does not pass for reading it.
      left: { get: () => ((seen.result = seen.left = true), left) },
    },
  );
  return result as api.Result;
}
