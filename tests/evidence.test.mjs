// The same tests from source, on production builds, and in a real browser.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { archive } from "./support/project.mjs";
import { API, site } from "./support/sessions.mjs";
import { advance, CLEAN, click, requests, shows, suite, typed } from "./support/suites.mjs";

test("state, handlers and modules are found by name at every level, in every framework", (t) => {
  const app = site(t, archive("evidence/frameworks"));
  for (const level of [[], ["--compiled"], ["--served"]]) assert.equal(app.green(6, level).ran.length, 6);
});

test("a build is made once, for the tests that open an app, and differs from source as production does", (t) => {
  const app = site(t, {
    "vite.config.js": `import fs from "node:fs";
      const count = () => fs.appendFileSync("../builds", "1");
      export default { plugins: [{ name: "count", apply: "build", buildStart: count }] };`,
    "index.html": `<!doctype html><p></p><script type="module" src="/main.js"></script>`,
    "main.js": `class OverdueInvoice {} document.querySelector("p").textContent = new OverdueInvoice().constructor.name;`,
    "plain.test.js": `${API} test("opens no app", () => equal(1 + 1, 2));`,
    "page.test.js": `${API}
      test("relies on a class's name", async () => equal(texts(await app("/"), "p"), ["OverdueInvoice"]));
      test("does not", async () => equal(texts(await app("/"), "p").length, 1));`,
  });
  const builds = () => (fs.existsSync(app.path("../builds")) ? app.read("../builds") : "");
  app.green(3);
  app.green(1, ["--compiled", "plain"]);
  assert.equal(builds(), "");
  const verdicts = { "opens no app": "passed", "relies on a class's name": "failed", "does not": "passed" };
  assert.deepEqual(app.test(["--compiled"]).verdicts, verdicts);
  assert.deepEqual(app.test(["--compiled", "--no-server"]).ran, []);
  assert.deepEqual([app.test(["--compiled", "--all"]).verdicts, builds()], [verdicts, "1"]);
  assert.deepEqual(app.green(3).ran, []);
  app.edit("main.js", "new OverdueInvoice().constructor.name", '"OverdueInvoice"');
  assert.deepEqual([app.green(3, ["--compiled"]).ran.length, builds()], [2, "11"]);
  app.edit("main.js", "class", 'import "./missing.js"; class');
  assert.match(app.test(["--compiled"]).messages, /the production build failed[^]*missing\.js/);
});

test("a browser follows each kind of step, and answers what the layout model refuses", (t) => {
  const app = site(t, archive("evidence/served"));
  const { verdicts, messages, report } = app.test(["--served", "--no-server"]);
  const failed = Object.keys(verdicts).filter((title) => verdicts[title] === "failed");
  assert.deepEqual([failed, report.numPassedTests], [["differs in text", "differs in requests"], 5], messages);
  assert.match(messages, /after click\(\{ name: 'Detect' \}\), session 1 and the browser differ on .*Page\.jsx:\d+/);
  assert.match(messages, /session: <output>no canvas\n\s*browser: <output>canvas\n/);
  assert.match(messages, /browser: POST \/api\/gpu/);
  assert.equal(app.read(/screenshot: (\S+)/.exec(messages)[1]).slice(1, 4), "PNG");
});

test("a suite's typed mocks answer once, in a build and in a browser", (t) => {
  const operation = "./api.ts#save";
  const app = typed(t, {
    "api.ts": `export const save = async (title: string): Promise<number> => Promise.reject(new Error(title));`,
    "Editor.jsx": `import { useState } from "react"; import { save } from "./api";
      export default function Editor() {
        const [note, setNote] = useState("");
        const send = () => save("Hi").then((id) => setNote("Post " + id), (error) => setNote(error.message));
        return <div><button onClick={send}>Save</button><p>{note}</p></div>;
      }`,
    "editor.test.json": suite("./Editor.jsx#default", {
      "delayed, and then refused by hand": {
        mocks: [
          { operation, args: ["Hi"], result: 4, delayMs: 300 },
          { operation, manual: true },
        ],
        steps: [
          click("Save"),
          advance(299),
          shows("Post 4", 0),
          advance(1),
          shows("Post 4"),
          click("Save"),
          { do: "respond", request: 1, error: { code: "taken", message: "Title in use" } },
          shows("Title in use"),
          requests(operation, 2),
          ...CLEAN,
        ],
      },
    }),
  });
  for (const level of ["--compiled", "--served"]) app.green(1, [level]);
});

test("vi.mock reaches a build, whose own copy gives what a mock passes on, and a browser refuses it", (t) => {
  const app = site(t, {
    "prices.js": `import { useState } from "react";
      export const rate = () => 1; export const useAmount = () => useState(20)[0];`,
    "Price.jsx": `import { rate, useAmount } from "./prices"; export const Price = () => <p>{useAmount() * rate()}</p>;`,
    "Price.test.js": `${API} import { Price } from "./Price";
      vi.mock("./prices", async (original) => ({ ...(await original()), rate: () => 2 }));
      test("doubles", async () => equal(texts(await app(Price), "p"), ["40"]));`,
  });
  app.green(1, ["--compiled"]);
  assert.match(app.test(["--served"]).messages, /imports prices\.js, and a browser cannot run the test's vi\.mock/);
});
