// The baseline: which seeded edits show, which refactors show nothing, how much is understood, and how long it takes.
// node bench/baseline.mjs [booking] [patternfly] [buefy] [scale] [--changes N] [--seed N] [--components N]
import fs from "node:fs";
import path from "node:path";
import { apply, undo } from "./lib/mutations.mjs";
import { readOptions } from "./lib/options.mjs";
import { run } from "./lib/process.mjs";
import { withProject } from "./lib/projects.mjs";
import { EDITS, randomRewrites, REFACTORS } from "./lib/rewrites.mjs";
import { greenroom, stopServer } from "./lib/runners.mjs";
import { loadSuites } from "./lib/suites.mjs";
import { medianOf, percent, printTable, progress, time } from "./lib/table.mjs";

const options = readOptions({ changes: 40, seed: 1, components: 1000 });
const names = options.names.length > 0 ? options.names : ["booking", "patternfly", "buefy", "scale"];
const BOOKING = { name: "booking", folder: path.join(import.meta.dirname, "../examples/booking") };
/** Its packages are enough for apps whose imports are never run. */
const BARE = { name: "app", folder: import.meta.dirname };
const IS_APP = /^(?:src\/.*\.(?:tsx|vue)|server\/routes\/.*\.ts)$/;
const IS_TEST = /\.(?:test|spec)\.|__\w+__/;

async function check(cwd, part) {
  const { stdout, ms } = await run(
    cwd,
    { ...greenroom(), args: ["check", "--json", "--only", part] },
    { ...options, capture: true },
  );
  return { ms, ...JSON.parse(stdout) };
}

/** The share of changes after which the baseline differs, or does not, as it should. The others are listed. */
async function tryChanges(cwd, files, rules, shouldShow) {
  let [tried, right] = [0, 0];
  for (const change of randomRewrites(cwd, files, rules, options.seed)) {
    apply(cwd, change);
    const { baseline } = await check(cwd, "baseline");
    undo(cwd, change);
    if (baseline.standing !== "compared") throw new Error(`${change.description} broke the file`);
    if (baseline.changed.length > 0 === shouldShow) right += 1;
    else progress(`${shouldShow ? "did not show" : "showed"}: ${change.description}`);
    if (++tried === options.changes) break;
  }
  return `${percent(right, tried)} of ${tried}`;
}

function measure(suite) {
  return withProject(suite === BOOKING ? suite : { ...BARE, name: suite.name }, async (cwd) => {
    const copied =
      suite === BOOKING ? fs.readdirSync(suite.folder).filter((name) => !/^(?:\.|node_modules)/.test(name)) : ["src"];
    fs.writeFileSync(path.join(cwd, "package.json"), "{}");
    copied.forEach((name) => fs.cpSync(path.join(suite.folder, name), path.join(cwd, name), { recursive: true }));
    const inside = (folder) =>
      fs.readdirSync(path.join(cwd, folder), { recursive: true }).map((it) => `${folder}/${it}`);
    const sources = copied.filter((name) => ["src", "server"].includes(name)).flatMap(inside);
    const files = sources.filter((name) => IS_APP.test(name) && !IS_TEST.test(name));
    const { baseline, ms } = await check(cwd, "baseline");
    return {
      Code: suite.name,
      "Handlers understood": `${percent(baseline.understood, baseline.handlers)} of ${baseline.handlers}`,
      "Edits that show": await tryChanges(cwd, files, EDITS, true),
      "Refactors that show nothing": await tryChanges(cwd, files, REFACTORS, false),
      "First check": time(ms),
    };
  });
}

const card = (number) => `import { useState } from "react";
import { affordable } from "../rules";
export function Card${number}({ price }: { price: number }) {
  const [credit, setCredit] = useState(${number});
  const [stage, setStage] = useState("browsing");
  async function pay() {
    if (!affordable(price, credit)) return setStage("refused");
    await fetch("/api/cards/${number}", { method: "POST" });
    setCredit(credit - price);
    setStage("paid");
  }
  return (
    <article className="card">
      <h2>Card ${number}</h2>
      {stage === "browsing" ? <button onClick={pay}>Pay</button> : <button onClick={() => setStage("browsing")}>Again</button>}
    </article>
  );
}
`;

/** An app of `count` components that each have state and handlers, `perPage` to a page, or on none if that is 0. */
function generate(cwd, count, perPage) {
  const size = perPage || 20;
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), text);
  };
  write("package.json", "{}");
  write("src/rules.ts", "export const affordable = (price: number, credit: number) => price <= credit;\n");
  const pages = Array.from({ length: Math.ceil(count / size) }, (_, page) => page);
  for (const page of pages) {
    const numbers = Array.from({ length: size }, (_, index) => page * size + index);
    numbers.forEach((number) => write(`src/${page}/Card${number}.tsx`, card(number)));
    const imports = numbers.map((number) => `import { Card${number} } from "./Card${number}";\n`).join("");
    write(
      `src/${page}/Page.tsx`,
      `${imports}export const Page${page} = () => <main>${numbers.map((it) => `<Card${it} price={4} />`).join("")}</main>;\n`,
    );
  }
  if (perPage === 0) return;
  write(
    "src/main.tsx",
    `import { createRoot } from "react-dom/client";
import { Route, Routes } from "react-router";
${pages.map((page) => `import { Page${page} } from "./${page}/Page";`).join("\n")}
createRoot(document.body).render(<Routes>${pages.map((page) => `<Route path="/${page}" element={<Page${page} />} />`).join("")}</Routes>);
`,
  );
}

function scale(count, perPage) {
  return withProject(BARE, async (cwd) => {
    generate(cwd, count, perPage);
    const first = await check(cwd, "baseline");
    stopServer(cwd);
    fs.rmSync(path.join(cwd, ".greenroom/cache"), { recursive: true, force: true });
    const cold = await check(cwd, "baseline");
    let edits = 0;
    const edited = await medianOf(9, async () => {
      fs.writeFileSync(
        path.join(cwd, "src/0/Card0.tsx"),
        card(0).replace("credit - price", `credit - price - ${++edits}`),
      );
      const { ms, baseline } = await check(cwd, "baseline");
      if (baseline.changed.length === 0) throw new Error("the edit did not show");
      return ms;
    });
    const book = await run(cwd, { ...greenroom(), args: ["book", "--out", "../book"] }, options);
    return {
      Components: count,
      "Pages, laid out": perPage && Math.ceil(count / perPage),
      Recording: time(first.ms),
      "Cold check": time(cold.ms),
      "After an edit": time(edited),
      "The book": time(book.ms),
    };
  });
}

const rows = [];
for (const name of names.filter((it) => it !== "scale"))
  rows.push(await measure(name === "booking" ? BOOKING : loadSuites([name])[0]));
if (rows.length > 0) printTable(`Seeded changes, seed ${options.seed}`, rows);
if (names.includes("scale")) {
  printTable("`greenroom check --only baseline`", [
    await scale(options.components, 0),
    await scale(options.components, 20),
    await scale(options.components, options.components),
  ]);
}
