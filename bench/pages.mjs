// Sessions on large pages: whether an action's time grows no faster than the page.
import fs from "node:fs";
import path from "node:path";
import { readOptions } from "./lib/options.mjs";
import { withProject } from "./lib/projects.mjs";
import { printTable, time } from "./lib/table.mjs";
import { timingsOf } from "./lib/timings.mjs";

const options = readOptions({ rows: 2000 });
const packages = { name: "pages", folder: path.join(import.meta.dirname, "../tests/packages/sessions") };
const sizes = [100, 10, 1].map((share) => Math.ceil(options.rows / share));

const timings = await withProject(packages, (cwd) => {
  fs.writeFileSync(path.join(cwd, "package.json"), '{ "type": "module" }');
  fs.copyFileSync(path.join(import.meta.dirname, "pages/timings.test.jsx"), path.join(cwd, "timings.test.jsx"));
  return timingsOf(cwd, sizes, options);
});
const rows = new Map();
for (const { name, size, median } of timings)
  rows.set(name, { Work: name, ...rows.get(name), [`${size * 10} elements`]: time(median) });
printTable("A table with a field and a button in each row, in the worker's CPU time", [...rows.values()]);
