// UI sessions on the booking example: one session's costs, and ten flows beside Vitest, Testing Library and MSW.
import fs from "node:fs";
import path from "node:path";
import { startPostgres } from "../tests/support/postgres.mjs";
import { readOptions } from "./lib/options.mjs";
import { run } from "./lib/process.mjs";
import { reportFile, withCopy } from "./lib/projects.mjs";
import { greenroom, vitest } from "./lib/runners.mjs";
import { beside, median, medianOf, printTable, progress, time } from "./lib/table.mjs";
import { count, greenroomVerdicts, runForVerdicts } from "./lib/verdicts.mjs";

const options = readOptions({ runs: 5 });
const booking = { name: "booking", folder: path.join(import.meta.dirname, "../examples/booking") };
const FLOWS = 10;

if (!fs.existsSync(path.join(booking.folder, "node_modules")))
  throw new Error("the example is not installed: run `npm ci --prefix examples/booking` first");

const add = (cwd, file) => fs.copyFileSync(path.join(import.meta.dirname, "sessions", file), path.join(cwd, file));

/** The first run fills the runner's caches, and is not timed. A run counts only if every flow passes. */
async function timeFlows(once) {
  const checked = async () => {
    const report = await once();
    const passed = count(report, ({ status, reused }) => status === "passed" && !reused);
    if (passed !== FLOWS) throw new Error(`${passed} of the ${FLOWS} flows ran and passed`);
    return report.ms;
  };
  await checked();
  return medianOf(options.runs, checked);
}

async function measureSession(cwd) {
  add(cwd, "timings.test.ts");
  const command = greenroom("timings.test.ts", "--all", "--no-server");
  const { stdout, stderr } = await run(cwd, command, { ...options, capture: true, mustPass: true });
  const samples = [...`${stdout}${stderr}`.matchAll(/timing (\[.*\])/g)].map(([, json]) => JSON.parse(json));
  return samples.map(([name, times]) => ({ "In a warm worker": name, Median: time(median(times)) }));
}

async function measurePeer(cwd) {
  add(cwd, "flows.test.tsx");
  fs.symlinkSync(path.join(import.meta.dirname, "node_modules/msw"), path.join(cwd, "node_modules/msw"));
  const command = vitest("run", "flows.test.tsx", "--reporter=json", `--outputFile=${reportFile(cwd)}`);
  const server = await startPostgres();
  server.psql(`set role dev; ${fs.readFileSync(path.join(cwd, "migrations/001_booking.sql"))}`, "development");
  const once = () => runForVerdicts(cwd, { ...command, env: { DATABASE_URL: server.url } }, options);
  return timeFlows(once).finally(server.stop);
}

progress("one session");
printTable("A UI session", await withCopy(booking, measureSession));

progress("ten flows");
const ours = (...flags) =>
  withCopy(booking, (cwd) =>
    timeFlows(() => greenroomVerdicts(cwd, ["src/flows.test.ts", "--all", ...flags], options)),
  );
const [served, alone] = [await ours(), await ours("--no-server")];
const peer = options.peers ? await withCopy(booking, measurePeer) : undefined;
printTable(`Ten flows, median of ${options.runs}`, [
  { greenroom: `${time(served)}, on a warm server`, "Vitest, Testing Library and MSW": beside(peer, served) },
  { greenroom: `${time(alone)}, with no server`, "Vitest, Testing Library and MSW": beside(peer, alone) },
]);
