// From the runner's tree of tasks to results.
import type { Suite, Task, TaskResult, Test } from "@vitest/runner";
import { getSuites, getTests } from "@vitest/runner/utils";
import { nodes, STOP, TestNode } from "../api/node";
import { errorOf, failureOf } from "../failure";
import type { Failure, Status, TestResult } from "../protocol";
import type { Runner } from "./runner";
import type { Unit } from "./unit";

/** The release gate knows these words: see crates/greenroom/src/release.rs. */
const PASSED_OVER = "another test has .only";

function failuresOf(task: Task | undefined, unit: Unit): Failure[] {
  const failures = (task?.result?.errors ?? []).filter((error) => error.name !== STOP.name).map(failureOf);
  // The runner does not know where a test of Jest's is written, which is the place of a time-out.
  const origin = task && unit.jest?.origins.get(task);
  for (const failure of failures) if (origin && failure.frames.length === 0) failure.frames = failureOf(origin).frames;
  unit.timedOut ||= failures.some(({ message }) => /timed out (in|after) \d+ms/.test(message));
  return failures;
}

function resultsOf(test: Test, runner: Runner, unit: Unit, isCutShort: boolean): [string, TestResult][] {
  const node = nodes.get(test) ?? new TestNode(test.id, [], test.name);
  const {
    state,
    note = null,
    duration = 0,
    pending,
  } = (test.result ?? {}) as Partial<TaskResult> & { note?: string; pending?: boolean };
  const notRunnable = (test.meta as { notRunnable?: string }).notRunnable;
  // A failure that was recorded stands, whatever state the runner was left in.
  const hasFailed = state === "fail" || (state === "run" && node.failed);
  let status: Status = state === "pass" ? "passed" : hasFailed ? "failed" : test.mode === "todo" ? "todo" : "skipped";
  if (status === "failed") node.failures.push(...failuresOf(test, unit));
  else if (status === "passed") node.failures = [];
  else if (runner.planned.has(test) && !pending && (isCutShort || unit.settings.dialect === "jest")) {
    // Where a `beforeAll` fails, Vitest skips the tests below it and Jest fails them.
    for (let suite: Suite | undefined = test.suite; suite; suite = suite.suite)
      node.failures.push(...failuresOf(suite, unit));
    node.failures.push(...failuresOf(test.file, unit));
    status = node.failures.length > 0 || state === "run" ? "failed" : status;
  }
  if (notRunnable) status = "not-runnable";
  node.idle = { status, note: notRunnable ?? note ?? (runner.hasOnly && status === "skipped" ? PASSED_OVER : null) };
  const results = node.results(status, duration);
  // A test that is meant to fail is tried again each time that it does.
  results[0][1].flaky = status === "passed" && !test.fails && Boolean(test.result?.retryCount);
  return results;
}

/** Also adds the failures of suites and of the file itself to the unit's. */
export function gatherResults(runner: Runner, unit: Unit, isCutShort: boolean): [string, TestResult][] {
  const { file } = runner;
  if (!file) return [];
  const tests = getTests(file);
  unit.failures.unshift(...getSuites(file).flatMap((suite) => failuresOf(suite, unit)));
  if (tests.length === 0 && unit.failures.length === 0 && !unit.settings.passWithNoTests) {
    unit.failures.push(failureOf(errorOf({ message: "this file declares no tests" })));
  }
  return tests.flatMap((test) => resultsOf(test, runner, unit, isCutShort));
}
