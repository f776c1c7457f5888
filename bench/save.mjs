// The time from a save to a verdict, over the same random edits for every runner.
import fs from "node:fs";
import path from "node:path";
import { apply, randomEdits, undo } from "./lib/mutations.mjs";
import { readOptions } from "./lib/options.mjs";
import { run, unlessTimedOut } from "./lib/process.mjs";
import { commit, withCopy } from "./lib/projects.mjs";
import { bun, selectedByImports, stopServer } from "./lib/runners.mjs";
import { loadSuites } from "./lib/suites.mjs";
import { beside, median, medianOf, printTable, progress, time } from "./lib/table.mjs";
import { GREENROOM_WATCH, VITEST_WATCH, Watcher } from "./lib/watchers.mjs";

// One run is one edit. The same edit again would only time a cache.
const options = readOptions({ runs: 15, seed: 1 });

/** Edits to files that some test imports: for any other, Vitest's watch mode prints nothing that could be timed. */
async function chooseEdits(suite, cwd) {
  const [edits, isImported] = [[], new Map()];
  for (const edit of randomEdits(suite, options.seed)) {
    if (!isImported.has(edit.file)) {
      apply(cwd, edit);
      isImported.set(edit.file, (await selectedByImports(suite, cwd, edit.file, options)).length > 0);
      undo(cwd, edit);
    }
    if (isImported.get(edit.file)) edits.push(edit);
    if (edits.length === options.runs) break;
  }
  return edits;
}

/** A time for each edit, or `undefined` where the edit made the runner hang. */
async function timeWatching(cwd, runner, edits) {
  const times = [];
  let watcher;
  for (const edit of edits) {
    watcher ??= await Watcher.open(cwd, runner, options);
    const ms = await unlessTimedOut(watcher.timeVerdict(() => apply(cwd, edit)));
    times.push(ms);
    if (ms === undefined) {
      watcher = undefined;
      stopServer(cwd);
      undo(cwd, edit);
    } else {
      await watcher.timeVerdict(() => undo(cwd, edit));
    }
  }
  watcher?.close();
  return times;
}

async function timeBun(cwd, flags, edits) {
  await unlessTimedOut(run(cwd, bun(flags), options));
  // The first run may have written snapshots, which `--changed` must not take for part of an edit.
  commit(cwd);
  const times = [];
  for (const edit of edits) {
    apply(cwd, edit);
    times.push((await unlessTimedOut(run(cwd, bun(["--changed", ...flags]), options)))?.ms);
    undo(cwd, edit);
  }
  return times;
}

/** greenroom's own share shows in saves that leave the tests nothing, or next to nothing, to do. */
async function ownShare(suite, cwd) {
  const write = (file, text) => fs.writeFileSync(path.join(cwd, "src", file), text);
  const source = (used, unused) => `export const used = () => ${used};\nexport const unused = () => ${unused};\n`;
  const api = suite.runner === "jest" ? "@jest/globals" : "vitest";
  write("tiny.ts", source(1, 1));
  const kind = fs.readdirSync(path.join(cwd, "src"), { recursive: true }).some((file) => file.includes(".test."))
    ? "test"
    : "spec";
  const body = 'test("tiny", () => expect(used()).toBeTruthy());';
  write(`tiny.${kind}.ts`, `import { expect, test } from "${api}";\nimport { used } from "./tiny";\n${body}\n`);
  const watcher = await Watcher.open(cwd, GREENROOM_WATCH, options);
  let value = 1;
  const timeOf = (text) => medianOf(options.runs, () => watcher.timeVerdict(() => write("tiny.ts", text(++value))));
  const idle = await timeOf((next) => source(1, next));
  const trivial = await timeOf((next) => source(next, 1));
  watcher.close();
  return { Suite: suite.name, "No test runs": time(idle), "A trivial file runs": time(trivial) };
}

function row(name, saves) {
  const finished = saves.filter((save) => Object.values(save).every((ms) => ms !== undefined));
  const medianFor = (runner, among) => median(among.map((save) => save[runner]));
  // A ratio compares the two runners on the edits that both were given.
  const peer = (runner) => {
    const shared = finished.filter((save) => runner in save);
    return beside(medianFor(runner, shared), medianFor("greenroom", shared));
  };
  return {
    Suite: name,
    "Edits timed": `${finished.length} of ${saves.length}`,
    "greenroom --watch": time(medianFor("greenroom", finished)),
    "vitest --watch": peer("vitest"),
    "bun test --changed, isolated": peer("bun"),
  };
}

const [rows, shares, all] = [[], [], []];
for (const suite of loadSuites(options.names)) {
  const edits = await withCopy(suite, (cwd) => chooseEdits(suite, cwd));
  const saves = edits.map(() => ({}));
  const measure = async (runner, timeEdits) => {
    progress(`${suite.name} under ${runner}`);
    (await withCopy(suite, timeEdits)).forEach((ms, index) => (saves[index][runner] = ms));
  };
  await measure("greenroom", (cwd) => timeWatching(cwd, GREENROOM_WATCH, edits));
  if (options.peers && suite.runner === "vitest")
    await measure("vitest", (cwd) => timeWatching(cwd, VITEST_WATCH, edits));
  if (options.peers && suite.bunFlags) await measure("bun", (cwd) => timeBun(cwd, suite.bunFlags, edits));
  rows.push(row(suite.name, saves));
  shares.push(await withCopy(suite, (cwd) => ownShare(suite, cwd)));
  all.push(...saves);
}
printTable(`From a save to a verdict, median over edits with seed ${options.seed}`, [...rows, row("All", all)]);
printTable("From a save to a verdict, with next to nothing for the tests to do", shares);
