// Throwaway apps for the tests of UI sessions.
import assert from "node:assert/strict";
import { project } from "./project.mjs";

export const API = `import { app, assert, clock, equal, expect, session, test, vi } from "greenroom";
const texts = (s, query) => s.elements(query).map(({ text }) => text);`;

export const site = (t, files) => project(t, files, { packages: "sessions" });

/** Asserts that exactly the tests named in `expected` fail, each with messages that match its patterns. */
export function failsWith(app, expected, passing) {
  const { report, messages } = app.test(["--no-server"]);
  const tests = report.testResults.flatMap((file) => file.assertionResults);
  const failed = tests.filter(({ status }) => status === "failed");
  assert.deepEqual(failed.map(({ title }) => title).sort(), Object.keys(expected).sort(), messages);
  assert.equal(report.numPassedTests, passing, messages);
  for (const { title, failureMessages } of failed)
    for (const pattern of [expected[title]].flat()) assert.match(failureMessages.join("\n"), pattern);
}
