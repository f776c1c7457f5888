// The `snapshotState` that matchers are given, as far as the `jest-snapshot` package and those built on it use it.
import { getCurrentTest } from "@vitest/runner";
import { errorOf } from "../failure";
import { compareSnapshot } from "../vitest/snapshot-matchers";
import { nameOf, updateMode } from "../vitest/snapshots";
import { unit } from "../worker/unit";
import { jestPrinter } from "./snapshots";

interface Request {
  /** The test's full name, and then any hint. */
  testName: string;
  received: unknown;
  isInline?: boolean;
  inlineSnapshot?: string;
}

interface Outcome {
  pass: boolean;
  actual: unknown;
  /** Absent if there is no snapshot. */
  expected: unknown;
}

function matchInline({ received, inlineSnapshot }: Request): Outcome {
  if (inlineSnapshot === undefined) {
    const hint = "give the matcher an empty string, and copy in what it then reports";
    throw errorOf({ name: "SnapshotError", message: "greenroom writes no inline snapshot for a custom matcher", hint });
  }
  const [actual, expected] = [jestPrinter.serialize(received), inlineSnapshot.replace(/^\n([^]*)\n$/, "$1")];
  return { pass: actual === expected, actual, expected };
}

function matchFile({ testName, received }: Request): Outcome {
  const test = getCurrentTest();
  if (!test) throw errorOf({ message: "a snapshot can be taken only while a test runs" });
  const hint = testName.slice(`${nameOf(test)}: `.length);
  const mismatch = compareSnapshot(test, "toMatchSnapshot", { received, hint });
  return { pass: !mismatch, actual: mismatch?.actual, expected: mismatch?.expected || undefined };
}

export function snapshotState(): object {
  const { settings } = unit;
  return {
    _updateSnapshot: updateMode(),
    _rootDir: settings.root,
    _counters: new Map(),
    snapshotFormat: { escapeString: false, printBasicPrototype: false, ...(settings.snapshotFormat as object) },
    fail: (testName: string): string => testName,
    match: (request: Request): object => ({ count: 1, ...(request.isInline ? matchInline : matchFile)(request) }),
  };
}
