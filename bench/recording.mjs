// What it costs a full run to record what each result rests on.
import { readOptions } from "./lib/options.mjs";
import { withCopy } from "./lib/projects.mjs";
import { loadSuites } from "./lib/suites.mjs";
import { median, printTable, progress, time } from "./lib/table.mjs";
import { greenroomVerdicts } from "./lib/verdicts.mjs";

const options = readOptions({ runs: 5 });
const inFull = async (cwd, env) => (await greenroomVerdicts(cwd, ["--all", "--no-server"], options, env)).ms;

/** The two kinds of run take turns, so that a slow minute weighs on both. The first of each fills its cache. */
async function measure(recorded, unrecorded) {
  const pairs = [];
  while (pairs.length <= options.runs) {
    pairs.push([await inFull(recorded), await inFull(unrecorded, { GREENROOM_UNRECORDED: "1" })]);
  }
  return [0, 1].map((side) => median(pairs.slice(1).map((pair) => pair[side])));
}

const rows = [];
for (const suite of loadSuites(options.names)) {
  progress(suite.name);
  const [on, off] = await withCopy(suite, (first) => withCopy(suite, (second) => measure(first, second)));
  const adds = `${((on / off - 1) * 100).toFixed(1)}%`;
  rows.push({ Suite: suite.name, Recorded: time(on), Unrecorded: time(off), "Recording adds": adds });
}
printTable(`A full run, median of ${options.runs}`, rows);
