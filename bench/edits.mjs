// Checks, over random edits, that a reused verdict is the verdict of a full run, and counts what ran again.
import { apply, randomEdits, undo } from "./lib/mutations.mjs";
import { readOptions } from "./lib/options.mjs";
import { unlessTimedOut } from "./lib/process.mjs";
import { commit, withCopy } from "./lib/projects.mjs";
import { selectedByImports, stopServer } from "./lib/runners.mjs";
import { loadSuites } from "./lib/suites.mjs";
import { percent, printTable, progress } from "./lib/table.mjs";
import { count, differences, greenroomVerdicts } from "./lib/verdicts.mjs";

const options = readOptions({ edits: 500, seed: 1 });
const COUNTS = ["edits", "breaking", "differing", "unsteady", "hung", "tests", "rerun", "selected"];
const REPEATS = 10;
const findings = [];

const inFull = (cwd) => unlessTimedOut(greenroomVerdicts(cwd, ["--all", "--no-server"], options));

async function incrementally(cwd) {
  const report = await unlessTimedOut(greenroomVerdicts(cwd, [], options));
  // The server would otherwise go on with the run that hangs.
  if (!report) stopServer(cwd);
  return report;
}

/** A test on which two full runs of the same code disagree is flaky, and says nothing about reuse. */
async function flakyAmong(found, full, reference) {
  const flaky = new Set();
  for (let tries = 0; tries < REPEATS && found.some(({ name }) => !flaky.has(name)); tries++) {
    for (const { name } of differences(full, (await inFull(reference)) ?? full)) flaky.add(name);
  }
  return flaky;
}

async function judge(description, incremental, full, reference, totals) {
  if (!incremental || !full) {
    const hung = [!incremental && "the incremental run", !full && "the full run"].filter(Boolean);
    totals[hung.length === 2 ? "hung" : "differing"]++;
    findings.push(`${description}: ${hung.join(" and ")} timed out`);
    return;
  }
  const found = differences(full, incremental);
  if (found.length === 0) return;
  const flaky = await flakyAmong(found, full, reference);
  totals[found.every(({ name }) => flaky.has(name)) ? "unsteady" : "differing"]++;
  for (const { name, expected, actual } of found) {
    const how = flaky.has(name) ? "flaky" : incremental.tests.get(name)?.reused ? "reused" : "not reused";
    findings.push(`${description}: ${expected} in full, ${actual} incrementally (${how}): ${name}`);
  }
}

/** Full runs have a copy of their own, `reference`, so that they cannot feed the cache under test. */
async function measure(suite, edits, served, reference) {
  const totals = Object.fromEntries(COUNTS.map((name) => [name, 0]));
  const baseline = await greenroomVerdicts(reference, ["--all", "--no-server"], options);
  await greenroomVerdicts(served, [], options);
  commit(reference);

  const selections = new Map();
  for (const edit of randomEdits(suite, options.seed)) {
    if (totals.edits === edits) break;
    progress(`${++totals.edits} of ${edits}: ${edit.description}`);
    for (const cwd of [served, reference]) apply(cwd, edit);
    const [incremental, full] = [await incrementally(served), await inFull(reference)];
    await judge(edit.description, incremental, full, reference, totals);

    if (incremental && full) {
      if (differences(baseline, full).length > 0) totals.breaking++;
      // A file that no longer loads lists no test, so shares count the unedited suite's tests, less those reused.
      const active = ({ status }) => status !== "skipped";
      const tests = count(baseline, active);
      totals.tests += tests;
      totals.rerun += Math.max(0, tests - count(incremental, (test) => active(test) && test.reused));
      if (options.peers) {
        if (!selections.has(edit.file))
          selections.set(edit.file, await selectedByImports(suite, reference, edit.file, options));
        totals.selected += count(baseline, (test) => active(test) && selections.get(edit.file).includes(test.file));
      }
    }

    // Undoing is an edit too. Running it also keeps its tests out of the next edit's share.
    for (const cwd of [served, reference]) undo(cwd, edit);
    await judge(`undoing ${edit.description}`, await incrementally(served), baseline, reference, totals);
  }
  return totals;
}

function row(name, totals) {
  const ratio = totals.rerun > 0 ? ` (${(totals.selected / totals.rerun).toFixed(1)}×)` : "";
  return {
    Suite: name,
    Edits: totals.edits,
    "Change a verdict": totals.breaking,
    "Differ from a full run": totals.differing,
    Flaky: totals.unsteady,
    "Time out": totals.hung,
    "Tests that greenroom runs": percent(totals.rerun, totals.tests),
    "Tests chosen by imports": options.peers ? percent(totals.selected, totals.tests) + ratio : "–",
  };
}

const suites = loadSuites(options.names);
const all = Object.fromEntries(COUNTS.map((name) => [name, 0]));
const rows = [];
const weight = suites.reduce((sum, suite) => sum + suite.editWeight, 0);
for (const suite of suites) {
  const edits = Math.ceil((options.edits * suite.editWeight) / weight);
  const totals = await withCopy(suite, (served) =>
    withCopy(suite, (reference) => measure(suite, edits, served, reference)),
  );
  rows.push(row(suite.name, totals));
  for (const name of COUNTS) all[name] += totals[name];
}
printTable(`Edits of one token, seed ${options.seed}`, [...rows, row("All", all)]);
for (const finding of findings) console.log(`- ${finding}`);
process.exitCode = all.differing > 0 ? 1 : 0;
