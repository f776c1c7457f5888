// `expect` knows only the runner's tests. This gives a child, or one trial of a law, what `expect` says of it.
import { type ExpectStatic, getState, GLOBAL_EXPECT } from "@vitest/expect";
import { getCurrentTest } from "@vitest/runner";
import { printDiffOrStringify } from "@vitest/utils/diff";
import { DIFF_OPTIONS } from "../vitest/diff";
import type { TestNode } from "./node";

/** Both sides of a matcher's error, which the runner adds only to errors that reach it. */
export function diffOf(error: unknown): string | null {
  const { actual, expected, showDiff } = Object(error) as Record<string, unknown>;
  const hasSides = showDiff || (showDiff === undefined && actual !== undefined && expected !== undefined);
  return (hasSides && printDiffOrStringify(actual, expected, DIFF_OPTIONS)) || null;
}

/** Returns what to call when the node's code has ended, to move its soft failures and promised counts to it. */
export function followExpect(node: TestNode): () => void {
  const [state, result] = [getState(Reflect.get(globalThis, GLOBAL_EXPECT) as ExpectStatic), getCurrentTest()?.result];
  const [earlier, verdict] = [result?.errors?.length ?? 0, result?.state];
  const { expectedAssertionsNumber, expectedAssertionsNumberErrorGen, isExpectingAssertionsError } = state;
  return () => {
    const soft = result?.errors?.splice(earlier) ?? [];
    for (const error of soft) node.record(error);
    if (result && verdict && soft.length > 0) result.state = verdict;
    const wanted = state.expectedAssertionsNumber;
    if (state.expectedAssertionsNumberErrorGen !== expectedAssertionsNumberErrorGen && wanted !== node.assertions) {
      const message = `expected number of assertions to be ${wanted}, but got ${node.assertions}`;
      node.record(Object.assign(state.expectedAssertionsNumberErrorGen?.() ?? {}, { message }));
    }
    if (state.isExpectingAssertionsError !== isExpectingAssertionsError && node.assertions === 0)
      node.record(state.isExpectingAssertionsError);
    Object.assign(state, { expectedAssertionsNumber, expectedAssertionsNumberErrorGen, isExpectingAssertionsError });
  };
}
