// Thousands of saves against one server, while its workers are killed at random.
//
// Each test fails with the value that it computed, so the verdict that it must give is known exactly.
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { family, processes, serverOf } from "../tests/support/processes.mjs";
import { held } from "./lib/memory.mjs";
import { readOptions } from "./lib/options.mjs";
import { kill, start, TimedOut } from "./lib/process.mjs";
import { withProject } from "./lib/projects.mjs";
import { greenroom, stopServer } from "./lib/runners.mjs";
import { loadSuites } from "./lib/suites.mjs";
import { median, megabytes, printTable, progress, time } from "./lib/table.mjs";

const options = readOptions({ saves: 2000, seed: 1, timeout: 60 });
const random = mersenne(options.seed);
const below = (bound) => uniformInt(random, 0, bound - 1);
const MODULES = 12;
const STAGES = 10;
const SAVES_PER_CONFIGURATION = 330;

const values = Array.from({ length: MODULES }, () => 0);
const expected = (index) => `is ${values[index] + values[(index + 1) % MODULES]}.`;
const source = (index) => `export const value = () => ${values[index]};`;
/** A plugin needs a process of its own, which each new configuration must end. */
const configuration = (round) =>
  `export default { plugins: [{ name: "idle", transform() {} }], test: { testTimeout: ${30_000 + round} } };`;

/** Of three kinds: Vitest's API, greenroom's own, and React in jsdom. */
function testFile(index) {
  const imports = `import * as a from "./${index}"; import * as b from "./${(index + 1) % MODULES}";`;
  const fails = (value) => `test("${index}", () => { throw new Error("is " + ${value} + "."); });`;
  if (index % 3 < 2)
    return `${imports} import { test } from "${index % 3 ? "vitest" : "greenroom"}"; ${fails("(a.value() + b.value())")}`;
  return `// @vitest-environment jsdom
    ${imports} import { test } from "vitest"; import { render } from "@testing-library/react";
    ${fails("render(<p>{a.value() + b.value()}</p>).container.textContent")}`;
}

/** The tests whose verdicts in a report are not those of the files as they are now. */
function wrongIn(report) {
  const tests = report.testResults.flatMap((file) => file.assertionResults);
  const shown = new Map(tests.map(({ title, failureMessages }) => [Number(title), String(failureMessages)]));
  return values.flatMap((_, index) => (shown.get(index)?.includes(expected(index)) ? [] : [[index, shown.get(index)]]));
}

async function soak(cwd) {
  const write = (name, text) => fs.writeFileSync(path.join(cwd, name), text);
  write("package.json", JSON.stringify({ name: "soak", private: true, type: "module" }));
  write("tsconfig.json", JSON.stringify({ compilerOptions: { jsx: "react-jsx" } }));
  write("vitest.config.mjs", configuration(0));
  values.forEach((_, index) => (write(`${index}.ts`, source(index)), write(`${index}.test.tsx`, testFile(index))));

  const watcher = start(cwd, greenroom("--watch", "--reporter", "json"), "pipe");
  const reports = readline.createInterface(watcher.stdout)[Symbol.asyncIterator]();
  async function nextReport() {
    const late = sleep(options.timeout * 1000, undefined, { ref: false });
    const line = await Promise.race([reports.next(), late]);
    if (!line?.value) throw new TimedOut("a save got no verdict");
    const report = JSON.parse(line.value);
    return report.wasInterrupted ? nextReport() : report;
  }
  await nextReport();
  const server = serverOf(cwd);

  const [rows, started] = [[], new Set([server])];
  let [wrong, kills, waits] = [0, 0, []];
  for (let save = 1; save <= options.saves; save++) {
    const [index, savedAt] = [below(MODULES), performance.now()];
    // Small numbers come back, and so are answered from earlier results.
    values[index] = below(4) ? save + 4 : (values[index] + 1 + below(3)) % 4;
    if (save % SAVES_PER_CONFIGURATION) write(`${index}.ts`, source(index));
    else await reconfigure(index, save);
    if (below(8) === 0) kills += await killWorker(server, started);
    const report = await nextReport();
    const mistakes = wrongIn(report);
    for (const { message } of report.testResults) if (message) progress(`save ${save}: ${message}`);
    waits.push(performance.now() - savedAt);
    for (const [test, shown] of mistakes) progress(`save ${save}: test ${test} ${expected(test)} It gave: ${shown}`);
    wrong += mistakes.length;

    if (save % Math.ceil(options.saves / STAGES)) continue;
    const [, ...children] = family(server);
    rows.push({
      Saves: save,
      "Workers killed": kills,
      "Wrong verdicts": wrong,
      "Median wait": time(median(waits)),
      Server: megabytes(held([server])),
      "Its processes": `${children.length}, ${megabytes(held(children))}`,
    });
    progress(Object.values(rows.at(-1)).join(" | "));
    waits = [];
  }

  async function reconfigure(index, save) {
    write("vitest.config.mjs", configuration(save));
    await nextReport();
    write(`${index}.ts`, source(index));
  }

  family(server).forEach((pid) => started.add(pid));
  kill(watcher);
  stopServer(cwd);
  await sleep(1000);
  const left = processes().filter(({ pid }) => started.has(pid)).length;
  printTable(`${options.saves} saves against one server`, rows);
  console.log(`Processes left after \`greenroom stop\`: ${left}`);
  process.exitCode = wrong + left > 0 ? 1 : 0;
}

/** At some moment of the run that a save has just set off. Returns how many it killed. */
async function killWorker(server, started) {
  await sleep(below(25));
  const children = processes().filter(({ parent }) => parent === server);
  children.forEach(({ pid }) => started.add(pid));
  return children.length > 0 ? Number(process.kill(children[below(children.length)].pid, "SIGKILL")) : 0;
}

await withProject(loadSuites(["react-calendar"])[0], soak);
