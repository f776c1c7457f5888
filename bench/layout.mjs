// Layout in a session with Bootstrap loaded, from the read of a box to its answer.
import fs from "node:fs";
import path from "node:path";
import { readOptions } from "./lib/options.mjs";
import { run } from "./lib/process.mjs";
import { withProject } from "./lib/projects.mjs";
import { greenroom } from "./lib/runners.mjs";
import { median, printTable, time } from "./lib/table.mjs";

const options = readOptions({});
const packages = { name: "layout", folder: path.join(import.meta.dirname, "../tests/packages/conformance") };

if (!fs.existsSync(path.join(packages.folder, "node_modules")))
  throw new Error("Bootstrap is not installed: run `npm ci --prefix tests/packages/conformance` first");

const FILES = {
  "package.json": '{ "type": "module" }',
  "index.html": '<!doctype html><script type="module" src="/main.js"></script>',
  "main.js": `import "bootstrap/dist/css/bootstrap.css";
    export const { body } = document;
    export const display = () => getComputedStyle(body.lastChild.lastChild).display;`,
  "timings.test.js": fs.readFileSync(path.join(import.meta.dirname, "layout/timings.test.js")),
};

const rows = await withProject(packages, async (cwd) => {
  for (const [name, text] of Object.entries(FILES)) fs.writeFileSync(path.join(cwd, name), text);
  const command = greenroom("--all", "--no-server");
  const { stdout, stderr } = await run(cwd, command, { ...options, capture: true, mustPass: true });
  const samples = [...`${stdout}${stderr}`.matchAll(/timing (\[.*\])/g)].map(([, json]) => JSON.parse(json));
  return samples.map(([name, times]) => ({ Page: name, Median: time(median(times)), Least: time(Math.min(...times)) }));
});
printTable("Layout", rows);
