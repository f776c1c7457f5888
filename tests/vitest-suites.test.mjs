// Whole suites from tests/vitest, whose verdicts are Vitest's own: with AGAINST_VITEST=1, Vitest runs them instead.
//
// A test must pass unless its title starts with "fails" or "skips", and a file must load unless its name has "broken".
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { archive, project } from "./support/project.mjs";

const SUITES = [
  ["mocks", "current", 22],
  ["declaring", "current", 27],
  ["modules", "current", 15],
  ["pages", "current", 13],
  ["plugins", "current", 4],
  ["projects", "current", 6],
  ["version-3", "vitest-3", 10],
];

function reportOfVitest({ root, env }) {
  const command = [path.join(root, "../node_modules/vitest/vitest.mjs"), "run", "--reporter=json"];
  return JSON.parse(spawnSync(process.execPath, command, { cwd: root, env, encoding: "utf8" }).stdout);
}

for (const [name, packages, count] of SUITES) {
  test(`the suite "${name}" gets Vitest's verdicts`, (t) => {
    const files = archive(`vitest/${name}`);
    const app = project(t, files, { packages });
    const run = process.env.AGAINST_VITEST ? { report: reportOfVitest(app) } : app.test(["--no-server"]);
    const { testResults, numTotalTests, errors = [] } = run.report;
    for (const { name: file, status, message, assertionResults } of testResults) {
      const mayFail = assertionResults.some(({ title }) => title.startsWith("fails"));
      assert.equal(
        status,
        file.includes("broken") || mayFail ? "failed" : "passed",
        `${file}: ${message}${run.messages}`,
      );
      for (const { title, status, failureMessages } of assertionResults) {
        const wanted = { fails: "failed", skips: "skipped" }[title.split(" ")[0]] ?? "passed";
        assert.equal(status, wanted, `${title}: ${failureMessages}`);
      }
    }
    const broken = (names) => names.filter((file) => file.includes("broken")).length;
    assert.equal(broken(testResults.map((file) => file.name)), broken(Object.keys(files)));
    assert.deepEqual([numTotalTests, errors], [count, []], run.messages);
  });
}
