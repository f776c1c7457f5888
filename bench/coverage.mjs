// Coverage of each suite: how far greenroom's agrees with that of the suite's own runner, and what each costs.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { compare, MEASURES } from "./lib/coverage.mjs";
import { readOptions } from "./lib/options.mjs";
import { run } from "./lib/process.mjs";
import { reportFile, withCopy } from "./lib/projects.mjs";
import { greenroom, ownRunner } from "./lib/runners.mjs";
import { loadSuites } from "./lib/suites.mjs";
import { beside, percent, printTable, progress, time } from "./lib/table.mjs";

// `--every N` takes every Nth test file.
const options = readOptions({ every: 1 });
/** A folder in which the peers' results are kept, so that each peer runs only once. */
const KEPT = process.env.GREENROOM_BENCH_KEEP;

const version = (cwd, name) =>
  JSON.parse(fs.readFileSync(path.join(cwd, "node_modules", name, "package.json"))).version;

/** Leaves the chosen test files, and has the suite report its coverage even though some tests fail. */
function prepare(suite, cwd) {
  const files = fs.readdirSync(path.join(cwd, "src"), { recursive: true }).sort();
  const tests = files.filter((name) => /\.(test|spec)\.[jt]sx?$/.test(name));
  tests.filter((_, index) => index % options.every !== 0).forEach((name) => fs.rmSync(path.join(cwd, "src", name)));
  if (suite.runner === "jest") return;
  const config = path.join(cwd, "vitest.config.mjs");
  fs.writeFileSync(
    config,
    fs.readFileSync(config, "utf8").replace("test: {", "$& coverage: { reportOnFailure: true },"),
  );
}

/** The second run is timed, so that every runner has its caches. */
async function measure(cwd, command, runs = 2) {
  let ms;
  while (runs-- > 0) ({ ms } = await run(cwd, command, options));
  const map = JSON.parse(fs.readFileSync(path.join(cwd, "coverage/coverage-final.json"), "utf8"));
  return { ms, map: Object.fromEntries(Object.values(map).map((file) => [path.relative(cwd, file.path), file])) };
}

/** Beside the project, since the project's own packages are links to the installed suite's. */
function installProvider(cwd, provider) {
  const wanted = `@vitest/coverage-${provider}@${version(cwd, "vitest")}`;
  const parent = path.dirname(cwd);
  execFileSync("npm", ["install", "--prefix", parent, "--legacy-peer-deps", "--ignore-scripts", "--silent", wanted]);
  fs.symlinkSync(path.join(cwd, "node_modules/vitest"), path.join(parent, "node_modules/vitest"));
}

async function measurePeer(suite, provider) {
  const kept = KEPT && path.join(KEPT, `${suite.name}-${provider}-${options.every}.json`);
  if (kept && fs.existsSync(kept)) return JSON.parse(fs.readFileSync(kept, "utf8"));
  const result = await withCopy(suite, (cwd) => {
    prepare(suite, cwd);
    const command = ownRunner(suite, reportFile(cwd));
    if (suite.runner === "jest") return measure(cwd, { ...command, args: [...command.args, "--coverage"] });
    installProvider(cwd, provider);
    // Vitest keeps nothing from one run for the next.
    return measure(cwd, { ...command, args: [...command.args, "--coverage", `--coverage.provider=${provider}`] }, 1);
  });
  if (kept) fs.writeFileSync(kept, JSON.stringify(result));
  return result;
}

async function measureGreenroom(suite, cwd) {
  prepare(suite, cwd);
  const full = await measure(cwd, greenroom("--all", "--no-server", "--coverage"));
  const reused = await measure(cwd, greenroom("--no-server", "--coverage"), 1);
  await run(cwd, greenroom("--all", "--no-server"), options);
  const plain = await run(cwd, greenroom("--all", "--no-server"), options);
  return { ...full, reused: reused.ms, plain: plain.ms };
}

const [times, agreement] = [[], []];
for (const suite of loadSuites(options.names.length > 0 ? options.names : ["react-calendar"])) {
  progress(suite.name);
  const ours = await withCopy(suite, (cwd) => measureGreenroom(suite, cwd));
  const peers = {};
  for (const provider of options.peers ? (suite.runner === "jest" ? ["babel"] : ["istanbul", "v8"]) : []) {
    peers[provider] = await measurePeer(suite, provider);
    const { files, same, verdicts, totals, differences } = compare(ours.map, peers[provider].map);
    differences.forEach((difference) => progress(`${provider}: ${difference}`));
    const both = (measure) => totals[measure].map(([covered, total]) => percent(covered, total)).join(" / ");
    agreement.push({
      Suite: suite.name,
      Peer: `${suite.runner}, ${provider}`,
      "Files with the same four figures": `${same} of ${files}`,
      "Lines that both count, and agree on": `${verdicts.filter(Boolean).length} of ${verdicts.length}`,
      ...Object.fromEntries(MEASURES.map((measure) => [measure, both(measure)])),
    });
  }
  times.push({
    Suite: `${suite.name} (${suite.runner})`,
    greenroom: time(ours.ms),
    "Own runner, Istanbul": beside((peers.istanbul ?? peers.babel)?.ms, ours.ms),
    "Own runner, V8": beside(peers.v8?.ms, ours.ms),
    "greenroom, no coverage": time(ours.plain),
    "greenroom, results reused": time(ours.reused),
  });
}
printTable("A full run with coverage", times);
if (options.peers) printTable("Coverage: greenroom's / the peer's", agreement);
