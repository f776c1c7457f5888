// How soon a save shows in the dashboard, the HTTP API and an editor, and how the dashboard copes with a large suite.
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { launch } from "../tests/support/browser.mjs";
import { generate, PLAIN } from "./lib/generate.mjs";
import { readOptions } from "./lib/options.mjs";
import { kill, start } from "./lib/process.mjs";
import { withCopy, withProject } from "./lib/projects.mjs";
import { greenroom } from "./lib/runners.mjs";
import { medianOf, printTable, time } from "./lib/table.mjs";

const options = readOptions({ runs: 11, files: 5000, tests: 10 });
const EXAMPLE = { name: "booking", folder: path.join(import.meta.dirname, "../examples/booking") };
const now = () => performance.timeOrigin + performance.now();

/** Each call makes a new edit, which turns one test red or green in turn. */
function probeIn(cwd) {
  let count = 0;
  const save = () => fs.writeFileSync(`${cwd}/a.ts`, `export const even = () => ${count++} % 2 === 0;`);
  const test = 'test("probe", () => assert(even()));';
  fs.writeFileSync(
    `${cwd}/a.test.ts`,
    `import { assert, test } from "greenroom";\nimport { even } from "./a";\n${test}`,
  );
  return (save(), save);
}

async function timed(work) {
  await sleep(200);
  const started = now();
  await work();
  return now() - started;
}

async function inDashboard(cwd, save, browser) {
  const dev = start(cwd, { ...greenroom(), args: ["dev", "--port", "0"] }, "pipe");
  let output = "";
  while (!/^Tests +\d+ passed(, \d+ skipped)?$/m.test(output)) output += await once(dev.stdout, "data");
  const page = await browser.newPage();
  const loading = await timed(async () => {
    await page.goto(/http:\S+/.exec(output)[0]);
    await page.locator("#count[aria-busy=false]", { hasText: /[1-9]/ }).waitFor();
  });
  const after = (status) => async () => {
    await sleep(300);
    await page.evaluate((wanted) => {
      const read = () => document.querySelector(".row").dataset.status;
      const before = read();
      window.changed = new Promise((resolve) => {
        const look = () =>
          read() !== before && new RegExp(wanted).test(read()) && resolve(performance.timeOrigin + performance.now());
        new MutationObserver(look).observe(document.querySelector("#tree"), { subtree: true, attributes: true });
      });
    }, status);
    const saved = now();
    save();
    return (await page.evaluate(() => window.changed)) - saved;
  };
  const [change, verdict] = [
    await medianOf(options.runs, after(".")),
    await medianOf(options.runs, after("passed|failed")),
  ];
  const typing = await page.evaluate(() => {
    const [search, started] = [document.querySelector("#search"), performance.now()];
    for (const text of ["a", "ad", "adds", "adds 7", ""])
      Object.assign(search, { value: text }).dispatchEvent(new Event("input"));
    return (performance.now() - started) / 5;
  });
  const { url, token } = JSON.parse(fs.readFileSync(`${cwd}/.greenroom/cache/server.json`, "utf8"));
  const ask = async () =>
    (await fetch(`${url}/api/tests/status`, { headers: { authorization: `Bearer ${token}` } })).text();
  const status = await medianOf(options.runs, () => timed(ask));
  const tests = JSON.parse(await ask()).tests.length;
  await page.close();
  kill(dev);
  return {
    Tests: tests,
    "Page loads": time(loading),
    "A dot changes": time(change),
    "It has its verdict": time(verdict),
    "A key in the search": time(typing),
    "GET status": time(status),
  };
}

async function inEditor(cwd, save) {
  const server = start(cwd, { ...greenroom(), args: ["lsp"] }, "pipe");
  const client = createProtocolConnection(server.stdout, server.stdin);
  let heard;
  client.onNotification(
    "textDocument/publishDiagnostics",
    ({ uri, diagnostics }) => uri.endsWith("/a.test.ts") && diagnostics.length > 0 && heard?.(),
  );
  client.listen();
  await client.sendRequest("initialize", { rootUri: pathToFileURL(cwd).href, capabilities: {} });
  await client.sendNotification("initialized", {});
  const turnRed = async () => {
    await sleep(300);
    save();
    await sleep(300);
    return timed(() => new Promise((resolve) => ((heard = resolve), save())));
  };
  await sleep(3000);
  const ms = await medianOf(options.runs, turnRed);
  kill(server);
  return { "A diagnostic shows": time(ms) };
}

const browser = await launch();
async function measure(cwd) {
  const row = await inDashboard(cwd, probeIn(cwd), browser);
  // `inEditor` saves in pairs, of which the second must be red.
  const save = probeIn(cwd);
  save();
  return { ...row, ...(await inEditor(cwd, save)) };
}
const rows = [
  await withCopy(EXAMPLE, measure),
  await withProject(EXAMPLE, (cwd) => (generate(cwd, PLAIN, options.files, options.tests), measure(cwd))),
];
await browser.close();
printTable(`From a save to the screen, median of ${options.runs}`, rows);
