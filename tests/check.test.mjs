// `greenroom check`: the baseline's life, pages with their states and layout, and the one list of diagnostics.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import test from "node:test";
import { check } from "./support/check.mjs";
import { archive, PROGRAM, project } from "./support/project.mjs";
import { typed } from "./support/suites.mjs";

const SHOP = archive("check/shop");
const baseline = (app, ...args) => check(app, "--only", "baseline", ...args);

function shop(t, options) {
  const app = project(t, SHOP, options);
  assert.equal(baseline(app).baseline.standing, "recorded");
  return app;
}

function recorded(app) {
  const folder = app.path(".greenroom/baseline");
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".txt"));
  return Object.fromEntries(names.sort().map((name) => [name, fs.readFileSync(`${folder}/${name}`, "utf8")]));
}

// Users have committed baselines like this one. If a change to the model alters it, say so in the changelog.
test("the baseline reads as version 1 wrote it, wherever the project is and however its files were saved", (t) => {
  assert.deepEqual(recorded(shop(t)), archive("check/shop-baseline"));
  const saved = Object.entries(SHOP).map(([name, text]) => [name, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  const elsewhere = project(t, Object.fromEntries(saved), { name: "my café" });
  baseline(elsewhere);
  assert.deepEqual(recorded(elsewhere), archive("check/shop-baseline"));
  for (const [name, text] of Object.entries(recorded(elsewhere))) {
    elsewhere.write({ [`.greenroom/baseline/${name}`]: `\uFEFF${text.replaceAll("\n", "\r\n")}` });
  }
  assert.deepEqual(baseline(elsewhere).changes, []);
});

test("a change fails until it is accepted, and those in files that were not edited come first", (t) => {
  const app = shop(t);
  app.edit("src/rules.ts", "<=", "<");
  app.edit("server/app.ts", "201", "200");
  const { status, output } = app.command(["check", "--only", "baseline"]);
  assert.equal(status, 1);
  assert.equal(
    output,
    `src/Till.tsx:8:1: baseline: handler pay of Till changed, in a file that you did not edit; it reaches page /
  - when credit < 4:
  + when credit <= 4:
      stage := "refused"
  - when credit >= 4:
  + when credit > 4:
      credit := credit - 4
server/app.ts:3:1: baseline: handler POST / changed; it reaches view Till and page /
  - return $request.json(pg.pool.query("insert into payments default values"), 201)
  + return $request.json(pg.pool.query("insert into payments default values"), 200)
Baseline   21 unchanged, 2 changed (accept with \`greenroom check --accept\` if meant)
Handlers   10 of 10 fully understood
`,
  );
  const [{ edited, pages, file }] = baseline(app, "--no-server").baseline.changed;
  assert.deepEqual({ edited, pages, file }, { edited: false, pages: ["/"], file: "src/Till.tsx" });
  assert.equal(baseline(app, "--accept").baseline.accepted, 2);
  assert.deepEqual(baseline(app).changes, []);

  fs.rmSync(app.path("server"), { recursive: true });
  assert.deepEqual(new Set(baseline(app).baseline.changed.map(({ verb }) => verb)), new Set(["removed"]));
  baseline(app, "--accept");
  assert.ok(!fs.existsSync(app.path(".greenroom/baseline/code/server")));
});

test("a field left on screen after sign-out changes the page's states", (t) => {
  const app = shop(t);
  app.edit("src/Notes.tsx", "    setEditing(false);\n", "");
  const { diff } = baseline(app).baseline.changed.find(({ kind, name }) => kind === "states" && name === "/notes");
  assert.match(diff, /^- input "note": when AuthProvider.user = \* · Notes.isEditing = true$/m);
  assert.match(diff, /^\+ input "note": when Notes.isEditing = true$/m);
});

test("a stylesheet that no longer fits a phone changes the page's layout", (t) => {
  const app = shop(t);
  app.edit("src/till.css", "120px", "500px");
  const report = baseline(app);
  assert.deepEqual(report.changes, ["layout /"]);
  assert.match(report.baseline.changed[0].diff, /^\+ {3}390: 40 high, past the width: button "Pay" by 110$/m);
});

test("renaming a view and its facts changes no page", (t) => {
  const app = shop(t);
  const renamed = (text) =>
    text
      .replaceAll(/(?<!\/)Till/g, "Register")
      .replaceAll("stage", "step")
      .replaceAll("pay(", "buy(")
      .replace("{pay}", "{buy}");
  app.write({ "src/Till.tsx": renamed(SHOP["src/Till.tsx"]), "src/main.tsx": renamed(SHOP["src/main.tsx"]) });
  assert.deepEqual(baseline(app).changes, []);
  app.edit("src/Till.tsx", "credit - 4", "credit - 5");
  assert.ok(baseline(app).changes.includes("handler buy"));
});

test("state that moves into a view which comes and goes is no mere split", (t) => {
  const state = "const [n, setN] = useState(0);";
  const counter = "<a onClick={() => setN(n + 1)}>{n}</a>";
  const file = (code) => ({ "A.jsx": `import { useState } from "react"; ${code}` });
  const app = project(t, file(`export function A({ on }) { ${state} return on && ${counter}; }`));
  baseline(app);
  app.write(file(`function B() { ${state} return ${counter}; } export const A = ({ on }) => on && <B />;`));
  assert.ok(baseline(app).changes.includes("view B"));
});

test("each router gives its pages, and each page its controls", (t) => {
  const files = Object.entries(archive("check/routers"));
  for (const folder of new Set(files.map(([name]) => name.split("/")[0]))) {
    const own = files.filter(([name]) => name.startsWith(`${folder}/`));
    const { expected, ...sources } = Object.fromEntries(own.map(([name, it]) => [name.slice(folder.length + 1), it]));
    const app = project(t, sources);
    assert.equal(baseline(app, "--no-server").ok, true);
    const controls = Object.values(recorded(app)).flatMap(
      (text) => /^states .*\n(?: {2}(?!states )\S.*\n)*/m.exec(text) ?? [],
    );
    assert.equal(controls.join(""), expected, folder);
  }
});

test("a state is laid out with the classes of a CSS module", (t) => {
  const app = project(t, {
    "App.jsx": 'import styles from "./app.module.css"; export default () => <p className={styles.wide}>Wide</p>;',
    "app.module.css": ".wide { width: 500px }",
  });
  baseline(app);
  assert.match(recorded(app)["pages/index.txt"], /390: \d+ high, past the width: p "Wide" by 118/);
});

test("the search says when it stops", (t) => {
  const flags = Array.from({ length: 9 }, (_, index) => `f${index}`);
  const states = flags.map((flag) => `const [${flag}, set_${flag}] = useState(false);`).join("\n");
  const toggles = flags.map((flag) => `<a onClick={() => set_${flag}(!${flag})} />`).join("");
  const source = `import { useState } from "react";
    export default function App() { ${states} return <p>${toggles}{${flags.join(" && ")} && <button onClick={print}>All</button>}</p>; }`;
  const app = project(t, { "App.jsx": source });
  assert.equal(check(app, "--only", "baseline,hazards").ok, true);
  assert.match(app.read(".greenroom/baseline/pages/index.txt"), /more than 128, so the search stopped/);
});

test("in CI nothing is written, and a missing baseline is an error", (t) => {
  const app = project(t, SHOP);
  const { status, output } = app.command(["check", "--only", "baseline"], { CI: "true" });
  assert.equal(status, 1);
  assert.match(output, /there is no baseline/);
  assert.equal(app.command(["check", "--accept"], { CI: "true" }).status, 2);
  assert.ok(!fs.existsSync(app.path(".greenroom/baseline")));
  baseline(app);
  assert.equal(app.command(["check", "--only", "baseline"], { CI: "true" }).status, 0);
});

test("nothing is lost to a syntax error, a conflict or a later version", (t) => {
  const app = shop(t);
  const [before, kept] = [recorded(app), ".greenroom/baseline/code/src/Till.tsx.txt"];
  const place = (...args) =>
    baseline(app, ...args)
      .diagnostics.map(({ file, line, message }) => `${file}:${line}: ${message}`)
      .join();
  app.edit("src/Till.tsx", "function pay() {", "function pay( {");
  assert.match(place("--accept"), /^src\/Till.tsx:9: this file cannot be analysed/);
  assert.deepEqual(recorded(app), before);
  app.write(SHOP);
  app.edit(kept, "handler Till.pay", "<<<<<<< HEAD\nhandler Till.pay");
  assert.match(place(), /Till.tsx.txt:\d+: the baseline has a merge conflict/);
  baseline(app, "--accept");
  assert.deepEqual(recorded(app), before);
  app.edit(kept, "baseline 1", "baseline 2");
  assert.match(place("--accept"), /has version 2/);
  assert.match(app.read(kept), /^greenroom baseline 2/);
});

test("two branches that accept changes to one file merge cleanly", (t) => {
  const app = shop(t);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: app.root,
      stdio: "pipe",
    });
  const commit = () => [baseline(app, "--accept"), git("add", "."), git("commit", "--message=Change")];
  git("init", "--initial-branch=main");
  commit();
  git("switch", "--create", "other");
  app.edit("src/Till.tsx", "/api/payments", "/api/bills");
  commit();
  git("switch", "main");
  app.edit("src/Till.tsx", '    setStage("browsing");', '    setStage("browsing");\n    scrollTo(0, 0);');
  commit();
  git("merge", "other");
  assert.deepEqual(baseline(app).changes, []);
});

test("at a terminal, `a` accepts one change", async (t) => {
  const app = shop(t);
  app.edit("src/rules.ts", "<=", "<");
  app.edit("server/app.ts", "201", "200");
  const terminal = spawn("script", ["-qec", `'${PROGRAM}' check --only baseline`, "/dev/null"], {
    cwd: app.root,
    env: app.env,
  });
  let [seen, keys] = ["", ["a", "n"]];
  terminal.stdout.on("data", (text) => {
    seen += text;
    if (seen.split("q stop asking").length + keys.length > 3) terminal.stdin.write(keys.shift());
  });
  assert.deepEqual(await once(terminal, "close"), [1, null], seen);
  assert.match(seen, /1 accepted, 1 changed/);
  assert.deepEqual(baseline(app).changes, ["handler POST /"]);
});

test("types, tests, hazards and the baseline are one list", (t) => {
  const tsconfig = JSON.stringify({
    compilerOptions: { strict: true, types: [], lib: ["es2022"] },
    files: ["src/rules.ts"],
  });
  const app = typed(t, { ...SHOP, "tsconfig.json": tsconfig });
  assert.deepEqual(check(app).diagnostics, []);
  app.edit("src/rules.ts", "price <= credit;", 'price < credit;\nexport const fee: number = "1";');
  app.edit("src/Notes.tsx", "{user && <button", "<button onClick={() => {}}>Help</button>{user && <button");
  const places = (report) => report.diagnostics.map(({ kind, file, line }) => `${kind} ${file}:${line}`);
  const expected = [
    "type src/rules.ts:2",
    "test src/rules.test.ts:4",
    "hazard src/Notes.tsx:13",
    "baseline src/Till.tsx:8",
  ];
  assert.deepEqual(places(check(app)).slice(0, 4), expected);
  assert.deepEqual(places(check(app, "--only", "tests")), [expected[1]]);
});

test("a project needs no tests or types to be checked, unless they are asked for", (t) => {
  const app = project(t, { "src/Till.tsx": SHOP["src/Till.tsx"] });
  assert.equal(check(app).untyped, "there is no tsconfig.json");
  assert.equal(check(app).ok, true);
  assert.equal(check(app, "--only", "tests").ok, false);
  assert.equal(app.command(["check", "--only", "types"]).status, 2);
});
