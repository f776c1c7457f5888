// Layout in a session with Bootstrap loaded, from the read of a box to its answer.
import fs from "node:fs";
import path from "node:path";
import { readOptions } from "./lib/options.mjs";
import { withProject } from "./lib/projects.mjs";
import { printTable, time } from "./lib/table.mjs";
import { timingsOf } from "./lib/timings.mjs";

const options = readOptions({ elements: 20_000 });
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
  const timings = await timingsOf(cwd, [200, 2000, options.elements], options);
  return timings.map(({ name, median, least }) => ({ Page: name, Median: time(median), Least: time(least) }));
});
printTable("Layout", rows);
