// Installs the public suites from npm, each by its recipe in ../suites.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { progress } from "./table.mjs";

const RECIPES = path.join(import.meta.dirname, "../suites");
const INSTALLED = path.resolve(process.env.GREENROOM_BENCH_DIR ?? path.join(os.tmpdir(), "greenroom-bench"));

/** The suites with these names, or all of them, ready to be copied. One with no `bunFlags` cannot run under bun. */
export function loadSuites(names) {
  const known = fs.readdirSync(RECIPES).sort();
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`there is no suite named ${unknown}; choose from ${known.join(", ")}`);

  return (names.length > 0 ? names : known).map((name) => {
    const { bench } = JSON.parse(fs.readFileSync(path.join(RECIPES, name, "package.json"), "utf8"));
    const suite = { name, folder: path.join(INSTALLED, name), ...bench };
    // npm writes the lockfile last, so an interrupted installation is done again.
    if (!fs.existsSync(path.join(suite.folder, "package-lock.json"))) install(suite);
    return suite;
  });
}

/** The folder of a package, with none of its dependencies. */
export function loadPackage(specifier) {
  const folder = path.join(INSTALLED, "sources", specifier.replaceAll("/", "+"));
  if (!fs.existsSync(path.join(folder, "unpacked"))) {
    progress(`fetching ${specifier} into ${folder}`);
    fs.mkdirSync(folder, { recursive: true });
    unpack(specifier, folder, []);
    fs.writeFileSync(path.join(folder, "unpacked"), "");
  }
  return path.join(folder, "package");
}

const shell = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" }).trim();

function unpack(specifier, folder, flags) {
  const archive = shell(folder, "npm", "pack", "--silent", specifier);
  shell(folder, "tar", "-xzf", archive, ...flags);
  fs.rmSync(path.join(folder, archive));
}

function install(suite) {
  progress(`installing ${suite.package} in ${suite.folder}`);
  fs.cpSync(path.join(RECIPES, suite.name), suite.folder, { recursive: true });

  // These packages publish their sources, tests included.
  unpack(suite.package, suite.folder, ["--strip-components=1", "package/src"]);

  modernizeSnapshots(path.join(suite.folder, "src"));
  shell(suite.folder, "npm", "install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund");
}

/** Jest 30 rejects a snapshot file whose first line has the link that Jest 29 wrote. */
function modernizeSnapshots(folder) {
  const header = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing";
  for (const name of fs.readdirSync(folder, { recursive: true }).filter((entry) => entry.endsWith(".snap"))) {
    const file = path.join(folder, name);
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/^\/\/ Jest Snapshot v1, .*/, header));
  }
}
