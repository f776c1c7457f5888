// JSON suites up to the format's limits: whether time is proportional to steps, and what editing one case costs.
import fs from "node:fs";
import path from "node:path";
import { readOptions } from "./lib/options.mjs";
import { withProject } from "./lib/projects.mjs";
import { printTable, progress, time } from "./lib/table.mjs";
import { count, greenroomVerdicts } from "./lib/verdicts.mjs";

const options = readOptions({ steps: 64, files: 1 });
const booking = { name: "suites", folder: path.join(import.meta.dirname, "../examples/booking") };
const [CASES, STEPS] = [256, 4096];

if (!fs.existsSync(path.join(booking.folder, "node_modules")))
  throw new Error("the example is not installed: run `npm ci --prefix examples/booking` first");

const APP = {
  "package.json": '{ "type": "module" }',
  "api.ts": `export async function save(n: number): Promise<{ id: number }> { throw new Error(String(n)); }`,
  "View.tsx": `import { useState } from "react";
    import { save } from "./api";
    export default function View() {
      const [id, setId] = useState(0);
      return <div><p>{id}</p><button onClick={() => save(id).then((it) => setId(it.id))}>Save</button></div>;
    }`,
};

/** Each four steps make one mocked call, wait for it, and check the page and the calls. */
function caseOf(name, length) {
  const rounds = Array.from({ length: length / 4 }, (_, n) => n);
  const operation = "./api.ts#save";
  return {
    name,
    mocks: rounds.map((n) => ({ operation, args: [n], result: { id: n + 1 }, delayMs: 5 })),
    steps: rounds.flatMap((n) => [
      { do: "click", query: { role: "button", name: "Save" } },
      { do: "advance", ms: 5 },
      { do: "expect", query: { role: "text", text: String(n + 1) }, count: 1 },
      { do: "expect_requests", operation, count: n + 1 },
    ]),
  };
}

const suiteOf = (cases) => ({ format: "acore-application-test/v1", name: "Limits", view: "./View.tsx", cases });
const casesOf = (number, length) => Array.from({ length: number }, (_, index) => caseOf(`case ${index}`, length));

await withProject(booking, async (cwd) => {
  for (const [name, text] of Object.entries(APP)) fs.writeFileSync(path.join(cwd, name), text);

  /** The time counts only if all the cases pass, and `expected` of them really ran. */
  async function measure(cases, flags, expected, files = 1) {
    for (let file = 0; file < files; file++)
      fs.writeFileSync(path.join(cwd, `limits-${file}.test.json`), JSON.stringify(suiteOf(cases)));
    const report = await greenroomVerdicts(cwd, flags, options);
    const [passed, ran] = [count(report, (it) => it.status === "passed"), count(report, (it) => !it.reused)];
    if (passed !== cases.length * files || ran !== expected)
      throw new Error(`${passed} of ${cases.length * files} passed, ${ran} ran`);
    return report.ms;
  }

  await measure(casesOf(4, 256), [], 4);
  const rows = [];
  const shapes = [
    [1, STEPS / 16],
    [1, STEPS / 4],
    [1, STEPS],
    [CASES / 4, options.steps],
    [CASES, options.steps],
  ];
  for (const [number, length] of shapes) {
    progress(`${number} × ${length} steps`);
    const ms = await measure(casesOf(number, length), ["--all"], number);
    rows.push({ Cases: number, "Steps in each": length, Time: time(ms), "For each step": time(ms / number / length) });
  }
  printTable("Suites on a warm server, with one run of tsc each", rows);

  const cases = casesOf(CASES, options.steps);
  const unchanged = await measure(cases, [], 0);
  cases[100].steps.push({ do: "expect_route", path: "/" });
  const step = await measure(cases, [], 1);
  cases[100].mocks[0].result = { id: 1.5 };
  [cases[100].mocks[1].args, cases[100].steps[2].query.text] = [[1.5], "1.5"];
  const mock = await measure(cases, [], 1);
  printTable(`${CASES} cases of ${options.steps} steps`, [
    { "Nothing changed": time(unchanged), "One step edited": time(step), "One mock edited, with tsc": time(mock) },
  ]);
  if (options.files === 1) return;
  const { files } = options;
  const [all, again] = [await measure(cases, ["--all"], CASES * files, files), await measure(cases, [], 0, files)];
  printTable(`${files} such files`, [
    { Time: time(all), "For each step": time(all / files / CASES / options.steps), "Nothing changed": time(again) },
  ]);
});
