// Each everyday command on a generated project, at sizes that are ten times apart.
import fs from "node:fs";
import path from "node:path";
import { serverOf } from "../tests/support/processes.mjs";
import { generate, PLAIN } from "./lib/generate.mjs";
import { held } from "./lib/memory.mjs";
import { readOptions } from "./lib/options.mjs";
import { run } from "./lib/process.mjs";
import { withProject } from "./lib/projects.mjs";
import { greenroom } from "./lib/runners.mjs";
import { loadSuites } from "./lib/suites.mjs";
import { medianOf, megabytes, printTable, progress, time } from "./lib/table.mjs";
import { GREENROOM_WATCH, Watcher } from "./lib/watchers.mjs";

const options = readOptions({ runs: 3, files: 5000 });
const TESTS_PER_FILE = 10;
const EDITED = "src/0/0.test.ts";

async function measure(cwd, files) {
  generate(cwd, PLAIN, files, TESTS_PER_FILE);
  const once = async (...args) => (await run(cwd, { ...greenroom(), args }, { ...options, mustPass: true })).ms;
  const often = (...args) => medianOf(options.runs, () => once(...args));
  let edits = 0;
  const edit = () => fs.appendFileSync(path.join(cwd, EDITED), `${PLAIN.test(--edits)}\n`);
  const times = {
    "`test`, the very first run": await once("test"),
    "`test`, nothing changed": await often("test"),
    "`test`, after an edit": await medianOf(options.runs, () => (edit(), once("test"))),
    "`test FILE`, after an edit": await medianOf(options.runs, () => (edit(), once("test", EDITED))),
    "`test --reporter json`": await often("test", "--reporter", "json"),
    "`test --no-server`, nothing changed": await often("test", "--no-server"),
    "`status`": await often("status"),
    "`why FILE`": await often("why", EDITED),
    "`check --only tests`": await often("check", "--only", "tests"),
  };
  const watcher = await Watcher.open(cwd, GREENROOM_WATCH, options);
  times["`test --watch`, from a save"] = await medianOf(options.runs, () => watcher.timeVerdict(edit));
  watcher.close();
  const shown = Object.entries(times).map(([name, ms]) => [name, time(ms)]);
  return [...shown, ["The server's memory", megabytes(held([serverOf(cwd)]))]];
}

const rows = new Map();
for (const files of [100, 10, 1].map((share) => Math.ceil(options.files / share))) {
  progress(`${files} files`);
  const figures = await withProject(loadSuites(["react-calendar"])[0], (cwd) => measure(cwd, files));
  const heading = `${(files * TESTS_PER_FILE).toLocaleString("en")} tests`;
  for (const [name, figure] of figures) rows.set(name, { Command: name, ...rows.get(name), [heading]: figure });
}
printTable(`Commands on files of ${TESTS_PER_FILE} tests, median of ${options.runs}`, [...rows.values()]);
