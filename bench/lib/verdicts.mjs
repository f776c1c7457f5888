// Reads and compares the JSON report that Vitest, Jest and greenroom all write.
import fs from "node:fs";
import path from "node:path";
import { run } from "./process.mjs";
import { reportFile } from "./projects.mjs";
import { greenroom } from "./runners.mjs";

/**
 * Runs a command that writes the project's report file. `tests` maps a unique name to `{ file, status, reused }`.
 * `outside` has the same form, for failures that belong to no test.
 */
export async function runForVerdicts(cwd, command, options) {
  fs.rmSync(reportFile(cwd), { force: true });
  const { ms } = await run(cwd, command, options);
  const report = JSON.parse(fs.readFileSync(reportFile(cwd), "utf8"));

  const [tests, outside] = [new Map(), new Map()];
  if (report.errors?.length > 0) outside.set("the run", { status: "failed" });
  for (const result of report.testResults) {
    const file = path.relative(cwd, result.name);
    if (result.message) outside.set(file, { status: "failed" });
    const occurrences = new Map();
    for (const { ancestorTitles, title, status, reused } of result.assertionResults) {
      const name = [file, ...ancestorTitles, title].join(" > ");
      occurrences.set(name, (occurrences.get(name) ?? 0) + 1);
      // The runners have different words for a test that did not run.
      const verdict = status === "passed" || status === "failed" ? status : "skipped";
      tests.set(`${name} #${occurrences.get(name)}`, { file, status: verdict, reused });
    }
  }
  return { ms, tests, outside };
}

export function greenroomVerdicts(cwd, flags, options, env) {
  const command = greenroom(...flags, "--reporter", "json", "--outputFile", reportFile(cwd));
  return runForVerdicts(cwd, { ...command, env }, options);
}

/** Every test, file or run on which two reports disagree, as `{ name, expected, actual }`. */
export function differences(expectedReport, actualReport) {
  const [expected, actual] = [expectedReport, actualReport].map(
    ({ tests, outside }) => new Map([...tests, ...outside]),
  );
  const status = (verdicts, name) => verdicts.get(name)?.status ?? "absent";
  return [...new Set([...expected.keys(), ...actual.keys()])]
    .map((name) => ({ name, expected: status(expected, name), actual: status(actual, name) }))
    .filter((pair) => pair.expected !== pair.actual);
}

export const count = ({ tests }, matches) => [...tests.values()].filter(matches).length;
