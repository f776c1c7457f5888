// A full run of each suite: greenroom beside the suite's own runner and bun.
import fs from "node:fs";
import path from "node:path";
import { peakOfAll } from "./lib/memory.mjs";
import { readOptions } from "./lib/options.mjs";
import { run, unlessTimedOut } from "./lib/process.mjs";
import { reportFile, withCopy } from "./lib/projects.mjs";
import { bun, greenroom, ownRunner } from "./lib/runners.mjs";
import { loadSuites } from "./lib/suites.mjs";
import { beside, medianOf, megabytes, printTable, progress, time } from "./lib/table.mjs";
import { count, differences, greenroomVerdicts, runForVerdicts } from "./lib/verdicts.mjs";

const options = readOptions({ runs: 3 });

/** The first run fills the runner's caches, and is not timed. */
async function warm(once, runs = options.runs) {
  const first = await once();
  return { ...first, ms: await medianOf(runs, async () => (await once()).ms) };
}

async function measureGreenroom(cwd) {
  const alone = () => greenroomVerdicts(cwd, ["--all", "--no-server"], options);
  const cold = await medianOf(options.runs, async () => {
    fs.rmSync(path.join(cwd, ".greenroom/cache"), { recursive: true, force: true });
    return (await alone()).ms;
  });
  const cached = await warm(alone);
  const memory = await peakOfAll(cwd, greenroom("--all", "--no-server"), options);
  const served = await warm(() => greenroomVerdicts(cwd, ["--all"], options));
  return { ...cached, cold, memory, served: served.ms };
}

/** It takes far the longest, and so is timed only once. */
const measureOwnRunner = (suite) =>
  withCopy(suite, (cwd) => warm(() => runForVerdicts(cwd, ownRunner(suite, reportFile(cwd)), options), 1));

async function measureBun(cwd, command) {
  const timed = await warm(() => run(cwd, command, { ...options, capture: true }));
  return { ...timed, memory: await peakOfAll(cwd, command, options) };
}

const [times, verdicts] = [[], []];
for (const suite of loadSuites(options.names)) {
  progress(suite.name);
  const ours = await withCopy(suite, measureGreenroom);
  const own = options.peers && !options.onlyBun ? await measureOwnRunner(suite) : undefined;
  const underBun =
    options.peers && suite.bunFlags
      ? await withCopy(suite, (cwd) => unlessTimedOut(measureBun(cwd, bun(suite.bunFlags))))
      : undefined;

  const wrong = own ? differences(own, ours).filter(({ name }) => own.tests.has(name)) : [];
  for (const { name, expected, actual } of wrong)
    progress(`${expected} under ${suite.runner}, ${actual} here: ${name}`);

  times.push({
    Suite: `${suite.name} (${suite.runner})`,
    greenroom: time(ours.ms),
    "Own runner": beside(own?.ms, ours.ms),
    "bun, isolated": beside(underBun?.ms, ours.ms),
    "greenroom, no cache": time(ours.cold),
    "greenroom, warm server": time(ours.served),
    "Peak memory": megabytes(ours.memory),
    "bun's": beside(underBun?.memory, ours.memory, megabytes),
  });
  const passed = (report) => (report ? count(report, ({ status }) => status === "passed") : "–");
  verdicts.push({
    Suite: suite.name,
    "greenroom agrees with own runner": own ? `${own.tests.size - wrong.length} of ${own.tests.size}` : "–",
    "Pass under greenroom": passed(ours),
    "Pass under own runner": passed(own),
    "Pass under bun": /^ *(\d+) pass$/m.exec(underBun?.stderr ?? "")?.[1] ?? "–",
  });
}
printTable(`A full run, median of ${options.runs}`, times);
printTable("Verdicts", verdicts);
