// How greenroom's costs grow with the size of a project.
import fs from "node:fs";
import path from "node:path";
import { generate, PLAIN, REACT } from "./lib/generate.mjs";
import { peakOfOne } from "./lib/memory.mjs";
import { readOptions } from "./lib/options.mjs";
import { run, unlessTimedOut } from "./lib/process.mjs";
import { commit, withCopy, withProject } from "./lib/projects.mjs";
import { bun, greenroom, vitest } from "./lib/runners.mjs";
import { loadSuites } from "./lib/suites.mjs";
import { beside, medianOf, megabytes, printTable, progress, time } from "./lib/table.mjs";
import { count, greenroomVerdicts } from "./lib/verdicts.mjs";

const options = readOptions({ runs: 3, files: 5000 });
const green = { ...options, mustPass: true };
const TESTS_PER_FILE = 10;

// Generated projects borrow this suite's dependencies: Vitest, jsdom, React and Testing Library.
const [lender] = loadSuites(["react-calendar"]);
const oneWorker = greenroom("--all", "--no-server", "--workers", "1");
const oneBunWorker = (kind) => bun([`--environment=${kind.environment}`], 1);

async function warmTime(cwd, command, settings) {
  await run(cwd, command, settings);
  return medianOf(options.runs, async () => (await run(cwd, command, settings)).ms);
}

/** The slope between two sizes, which leaves out the time to start. A slow runner needs fewer files to show it. */
function costOfOneFile(kind, command, few, many) {
  return withProject(lender, async (cwd) => {
    const timeOf = (files) => {
      generate(cwd, kind, files);
      return warmTime(cwd, command, green);
    };
    const base = await timeOf(few);
    return ((await timeOf(many)) - base) / (many - few);
  });
}

async function oneMoreFile(kind) {
  progress(`one more file: ${kind.name}`);
  const ours = await costOfOneFile(kind, oneWorker, 50, 450);
  const peer = (command, few, many) => (options.peers ? costOfOneFile(kind, command, few, many) : undefined);
  return {
    "Test file": kind.name,
    greenroom: time(ours),
    Vitest: beside(await peer(vitest("run", "--maxWorkers=1"), 2, 12), ours),
    "bun, isolated": beside(await peer(oneBunWorker(kind), 10, 110), ours),
  };
}

/** Vitest is left out: it starts a new process for each file. */
function memory(kind) {
  progress(`memory: ${kind.name}`);
  return withProject(lender, async (cwd) => {
    generate(cwd, kind, options.files);
    const ours = await peakOfOne(cwd, oneWorker, green);
    const underBun = options.peers
      ? await unlessTimedOut(peakOfOne(cwd, oneBunWorker(kind), { ...green, withRoot: true }))
      : undefined;
    return { "Test files": kind.name, greenroom: megabytes(ours), "bun, isolated": beside(underBun, ours, megabytes) };
  });
}

async function nothingChanged(cwd, { name, runner, bunFlags }) {
  progress(`nothing changed: ${name}`);
  await run(cwd, greenroom(), options);
  commit(cwd);
  const ours = await warmTime(cwd, greenroom(), options);
  const report = await greenroomVerdicts(cwd, [], options);
  const peer = (applies, command) => (options.peers && applies ? warmTime(cwd, command(), options) : undefined);
  return {
    Project: name,
    "Tests run again": `${count(report, ({ status, reused }) => !reused && status !== "skipped")} of ${report.tests.size}`,
    greenroom: time(ours),
    "vitest --changed": beside(await peer(runner === "vitest", () => vitest("run", "--changed")), ours),
    "bun test --changed": beside(await peer(bunFlags, () => bun(["--changed", ...bunFlags])), ours),
  };
}

printTable(`One more trivial test file on one worker, median of ${options.runs}`, [
  await oneMoreFile(PLAIN),
  await oneMoreFile(REACT),
]);
printTable(`Peak memory of one worker over ${options.files} files`, [await memory(PLAIN), await memory(REACT)]);

const unchanged = [];
for (const suite of loadSuites(options.names.length > 0 ? options.names : ["zod"])) {
  await withCopy(suite, async (cwd) => {
    unchanged.push(await nothingChanged(cwd, suite));
    // A test that starts a process is never reused, and would hide the cost of all the rest.
    const { tests } = await greenroomVerdicts(cwd, [], options);
    const rerun = new Set([...tests.values()].filter(({ reused }) => !reused).map(({ file }) => file));
    for (const file of rerun) fs.rmSync(path.resolve(cwd, file));
    if (rerun.size > 0)
      unchanged.push(await nothingChanged(cwd, { ...suite, name: `${suite.name}, less those files` }));
  });
}
await withProject(lender, async (cwd) => {
  generate(cwd, PLAIN, options.files, TESTS_PER_FILE);
  unchanged.push(
    await nothingChanged(cwd, { name: `${options.files} generated files`, runner: "vitest", bunFlags: [] }),
  );
});
printTable(`A run with nothing changed and the server warm, median of ${options.runs}`, unchanged);
