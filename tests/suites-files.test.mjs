// Suites as files: how they are found, read, reused and reported, and the smoke test.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { test } from "node:test";
import { site } from "./support/sessions.mjs";
import { CLEAN, click, lineOf, shows, suite } from "./support/suites.mjs";

const COUNTER = `import { useState } from "react";
import { step } from "./step";
export default function Counter() {
  const [count, setCount] = useState(0);
  return <div><p>{count}</p><button onClick={() => setCount(step(count))}>Ajouté</button></div>;
}`;
const APP = { "Counter.tsx": COUNTER, "step.ts": "export const step = (count: number) => count + 1;" };
const CASES = { starts: [shows("0")], counts: [click("Ajouté"), shows("1"), ...CLEAN], wrong: [shows("7")] };

test("each case is reused by itself, and a reused failure follows its step", (t) => {
  const app = site(t, {
    ...APP,
    "a.test.json": suite("./Counter.tsx", CASES),
    "tsconfig.test.json": "{}",
    "vectors.test.json": '{ "cases": [1] }',
  });
  const ran = () => app.test().ran;
  assert.deepEqual([ran(), ran()], [["counts", "starts", "wrong"], []]);
  app.write({ "a.test.json": `// A comment.\n${suite("./Counter.tsx", { added: [shows("1", 0)], ...CASES })}` });
  const moved = app.test();
  assert.deepEqual(moved.ran, ["added"]);
  assert.match(moved.messages, lineOf(app, "a.test.json", '"7"'));
  app.edit("a.test.json", '"7"', '"0"');
  assert.match(app.command(["why", "wrong"]).output, /its case was edited/);
  assert.deepEqual(app.green(4).ran, ["wrong"]);
  app.write({ "a.test.json": suite("./Counter.tsx", { counts: CASES.counts, starts: CASES.starts }) });
  assert.deepEqual(app.green(2).ran, []);
  app.edit("step.ts", "+ 1", "+ 2");
  assert.deepEqual(ran(), ["counts"]);
  assert.deepEqual(app.test(["-t", "Suite starts"]).verdicts, { counts: "skipped", starts: "passed" });
});

test("a BOM, CRLF and accents change nothing, and another encoding is named", (t) => {
  const text = suite("./Counter.tsx", CASES);
  const app = site(t, {
    ...APP,
    "a.test.json": text,
    "dé jà/é.test.json": `\uFEFF${text.replace("./", "../").replaceAll("\n", "\r\n")}`,
  });
  const [clean, saved] = app
    .test()
    .report.testResults.map(({ assertionResults }) =>
      assertionResults.map((it) => [it.title, it.status, it.failureMessages[0]?.replace(/\(\/.*\.json/, "")]),
    );
  assert.deepEqual([saved, clean.map(([, status]) => status)], [clean, ["passed", "passed", "failed"]]);
  for (const encoding of ["latin1", "utf16le"]) {
    app.write({ "a.test.json": Buffer.from(text, encoding) });
    assert.match(app.test(["a.test.json"]).messages, /this file is not UTF-8/);
  }
});

test("a mistake is reported at its line, with the nearest valid word", (t) => {
  const one = (step, rest) => suite("./Counter.tsx", { case: { steps: [shows("0"), step], ...rest } });
  const mock = (given) => one(shows("1"), { mocks: [{ operation: "./a.ts#f", ...given }] });
  const state = (value) => one({ do: "expect_state", owner: "A", path: "a", value });
  const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const mistakes = [
    [one({ do: "advnace", ms: 1 }), 5, /`do` cannot be "advnace"\nhint: did you mean `advance`/],
    [
      one({ do: "click", qurey: {} }),
      5,
      /^SuiteError: there is no field `qurey` here\nhint: did you mean `query`\?\n.*$/,
    ],
    [one({ do: "click", query: { within: { lable: "a" } } }), 5, /did you mean `label`/],
    [one({ do: "click", query: { role: "buton" } }), 5, /did you mean `button`/],
    [one({ do: "click", query: {} }), 5, /`query` is empty/],
    [one({ do: "click" }), 5, /the field `query` is missing/],
    [one({ ms: 1 }), 5, /the field `do` is missing/],
    [one({ do: "advance", ms: "1" }), 5, /`ms` \("1"\) is not of type "number"/],
    [one({ do: "expect_trace", kind: "renders", count: 1 }), 5, /did you mean `render`/],
    [one({ ...shows("1"), count: -1 }), 5, /`count` \(-1\) is less than/],
    [one(shows("1"), { mock: [] }), 2, /did you mean `mocks`/],
    [one(shows("1")).replace("/v1", "/v2"), 1, /did you mean `acore-application-test\/v1`/],
    [one(shows("1")).replace('"count":1}\n', '"count":1,"count":2}\n'), 5, /`count` is given twice/],
    [one(shows("1")).replace("1},", "1}"), 4, /this file is not JSON/],
    [one(shows("1"), { targets: [] }), 1, /no case of this suite would run/],
    [mock({}), 4, /this mock has no answer/],
    [mock({ result: 1, error: { code: "a" } }), 4, /and not both/],
    [mock({ result: 1, args: "a" }), 4, /write \["a"\]/],
    [mock({ result: 1, operation: "./a.ts" }), 4, /names no function/],
    [suite(undefined, {}), 1, /`cases` is empty/],
    [
      suite(undefined, Object.fromEntries(many(257, (index) => [index, []]))),
      1,
      /257 entries, and may have at most 256/,
    ],
    [suite(undefined, { a: many(4097, () => ({ do: "back" })) }), 3, /at most 4096/],
    [one(shows("1"), { mocks: many(4097, () => ({ operation: "a", result: 1 })) }), 3, /at most 4096/],
    [state({ a: ["é".repeat(10_001)] }), 5, /at most 10,000 characters/],
    [state(nested(129)), 5, /at most 128 levels/],
    [state(many(1_000_000, () => 0)), 5, /at most 1,000,000 nodes/],
    [one(shows("1")).padEnd(4 * 2 ** 20 + 1), 1, /at most 4 MiB/],
  ];
  const name = (index) => `${String(index).padStart(2, "0")}.test.json`;
  const app = site(t, { ...APP, ...Object.fromEntries(mistakes.map(([text], index) => [name(index), text])) });
  const { status, report } = app.test(["--no-server"]);
  assert.deepEqual([status, report.testResults.length, report.numTotalTests], [1, mistakes.length, 0]);
  for (const [index, [, line, pattern]] of mistakes.entries()) {
    assert.match(report.testResults[index].message, pattern);
    assert.match(report.testResults[index].message, new RegExp(`${name(index)}:${line}:`));
  }
  const atLimits = { session: [nested(127), "é".repeat(10_000)], steps: [shows("0")] };
  app.write({ "limits.test.json": suite("./Counter.tsx", { atLimits }).padEnd(4 * 2 ** 20 - 10_000) });
  app.green(1, ["limits", "--no-server"]);
});

test("no damage to a suite makes the engine fail, or gives a mistake no place", (t) => {
  let seed = 7;
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const text = suite("./Counter.tsx", {
    a: { mocks: [{ operation: "a", result: [1] }], steps: [click("é"), ...CLEAN] },
  });
  const pieces = ["", "null", "{}", "[]", '"', "-1", "é", ",", "\\", "1e999", '"do"'];
  const damaged = Array.from({ length: 200 }, (_, index) => {
    const at = text.indexOf("cases") + random(text.length - text.indexOf("cases"));
    // The stray field keeps every one from running.
    const broken = text.slice(0, at) + pieces[random(pieces.length)] + text.slice(at + random(12));
    return [`${index}.test.json`, broken.replace("{", '{"stray":1,')];
  });
  const { status, report } = site(t, Object.fromEntries(damaged)).test(["--no-server"]);
  assert.deepEqual([status, report.testResults.length], [1, 200]);
  for (const { message } of report.testResults) assert.match(message, /^SuiteError: .*\.test\.json:\d+:\d+/s);
});

test("--report says what a run shows, and binds it to its files", (t) => {
  const app = site(t, {
    ...APP,
    "a.test.json": suite("./Counter.tsx", {
      ...CASES,
      off: { targets: [], steps: [] },
      ios: { targets: ["ios"], steps: [] },
    }),
    "b.test.ts": `import { app, equal, test } from "greenroom"; import Counter from "./Counter";
      test("in TypeScript", async () => equal((await app(Counter)).state.count, 0));`,
  });
  app.test();
  const reported = () => (app.test(["--report", "out/report.json"]), JSON.parse(app.read("out/report.json")));
  const [report, again] = [reported(), reported()];
  const cleanup = { sessions: 4, disposed: 1, checks: 1, left: 0 };
  const counts = { cases: 6, passed: 3, failed: 2, skipped: 1, unsupported: 1, reused: 0, assertions: 5, cleanup };
  assert.deepEqual([report.level, report.ok, report.counts], ["source", false, counts]);
  assert.match(report.doesNotShow.join(), /production build/);
  assert.deepEqual([report.skipped[0].name, report.unsupported[0].name], ["Suite › off", "Suite › ios"]);
  assert.match(`a.test.json:${report.failures[0].at.line}:`, lineOf(app, "a.test.json", '"7"'));
  assert.match(report.cases[1].roleTrees[0].tree.join("\n"), /"1"\nbutton "Ajouté"/);
  assert.deepEqual(report.cases[1].trace.events.map(({ kind }) => kind).slice(0, 3), ["render", "action", "render"]);
  assert.match(report.cases[5].roleTrees[0].tree.join("\n"), /"0"/);
  const { sources, suite: suites, runner, runtime } = report.executionEvidence;
  assert.deepEqual(
    [Object.keys(sources.files), Object.keys(suites.files)],
    [
      ["Counter.tsx", "step.ts"],
      ["a.test.json", "b.test.ts"],
    ],
  );
  assert.equal(sources.files["step.ts"], createHash("sha256").update(APP["step.ts"]).digest("hex"));
  assert.match(runner.hash + runtime.hash, /^[0-9a-f]{128}$/);
  assert.equal(app.command(["test", "--report", "b.test.ts"]).status, 2);
  assert.match(app.read("b.test.ts"), /in TypeScript/);
  assert.deepEqual([again.counts.reused, again.executionEvidence], [6, report.executionEvidence]);
});

test("the smoke test edits a copy, and says what it leaves out", (t) => {
  const files = {
    ...APP,
    "Named.tsx": "export const Named = () => <hr />;",
    "index.html": `<div id="root"></div><script type="module" src="/main.ts"></script>`,
    "main.ts": `document.getElementById("root").textContent = "up";`,
    "Throws.tsx": `export default () => { throw new Error("cannot render"); };`,
    "Empty.tsx": "export default () => null;",
    "Invalid.tsx": "export default () => <p>;",
    "a.test.json": suite("./Counter.tsx", { starts: CASES.starts }),
  };
  const app = site(t, files);
  const stamp = () => fs.statSync(app.path("Counter.tsx")).ctimeMs;
  const [before, { status, output }] = [stamp(), app.command(["smoke", "Counter.tsx", "--report", "smoke.json"])];
  assert.deepEqual([status, output.match(/✓/g)?.length, stamp()], [0, 3, before], output);
  assert.match(output, /no interaction assertions/);
  const report = JSON.parse(app.read("smoke.json"));
  assert.deepEqual([report.level, report.counts.assertions, report.doesNotShow[0]], ["smoke", 0, "any interaction"]);
  app.green(1);
  for (const module of ["Named.tsx", "main.ts"]) assert.equal(app.command(["smoke", module]).status, 0, module);
  const failures = {
    "Throws.tsx": /cannot render/,
    "Empty.tsx": /renders nothing/,
    "Invalid.tsx": /Invalid\.tsx:1:/,
    "step.ts": /exports no component/,
  };
  for (const [module, pattern] of Object.entries(failures)) {
    const run = app.command(["smoke", module]);
    assert.equal(run.status, 1, run.output);
    assert.match(run.output, pattern);
  }
  app.write({
    "vite.config.ts": `import vue from "@vitejs/plugin-vue"; export default { plugins: [vue()] };`,
    "Card.vue": `<script setup lang="ts">const text: string = "hi"</script><template><p>{{ text }}</p></template>`,
  });
  const vue = app.command(["smoke", "Card.vue"]);
  assert.equal(vue.status, 0, vue.output);
});
