// Sessions in the other frameworks, and inside the tests of other runners and environments.
import { test } from "node:test";
import { project } from "./support/project.mjs";
import { API, failsWith, site } from "./support/sessions.mjs";

const COUNTERS = {
  Preact: {
    "Counter.tsx": `/** @jsxImportSource preact */ import { useState } from "preact/hooks";
      function Row({ number }) { const [isOpen] = useState(false); if (number > 2) throw new Error("too many"); return <i />; }
      export function Counter() {
        const [rows, setRows] = useState([]);
        const add = () => setRows([...rows, rows.length + 1]);
        const half = () => { add(); throw new Error("declined"); };
        return <p><button onClick={add}>Add</button><button onClick={() => half()}>Half</button>{rows.map((number) => <Row number={number} />)}</p>;
      }`,
  },
  Solid: {
    "vite.config.ts": `import solid from "vite-plugin-solid";
      export default { plugins: [solid()] };`,
    "Counter.tsx": `import { createSignal, For } from "solid-js";
      function Row(props) { const [isOpen] = createSignal(false); if (props.number > 2) throw new Error("too many"); return <i />; }
      export function Counter() {
        const [rows, setRows] = createSignal([]);
        const add = () => setRows([...rows(), rows().length + 1]);
        const half = () => { add(); throw new Error("declined"); };
        return <p><button onClick={add}>Add</button><button onClick={() => half()}>Half</button><For each={rows()}>{(number) => <Row number={number} />}</For></p>;
      }`,
  },
};

for (const [name, files] of Object.entries(COUNTERS)) {
  test(`${name}: owners, failures and source lines`, (t) => {
    const app = site(t, {
      ...files,
      "Counter.test.ts": `${API}
        import { Counter } from "./Counter";
        test("counts", async () => {
          const s = await app(Counter);
          await s.click({ handler: "add" });
          equal([s.state.rows, s.stateOf("Row").isOpen], [[1], false]);
          equal((await s.click({ handler: "half" })).left, ["rows"]);
          expect(() => s.state.isOpen).toThrow("Row, Row");
          await s.call("add");
          equal(s.html(), "error " + s.errors()[0].id);
        });
        test("several", async () => { await (await app(Counter)).click("button"); });`,
    });
    failsWith(app, { several: /button "Add", Counter.tsx:7/ }, 1);
  });
}

const UPLOAD = {
  "greenroom.config.ts": 'export default { server: "./server.ts" };',
  "server.ts": 'export default async (request) => new Response(String((await request.text()).includes("a.txt")));',
  "Upload.jsx": `import { useState } from "react";
    export function Upload() {
      const [answer, setAnswer] = useState("");
      async function send() {
        const body = new FormData();
        body.append("file", new File(["text"], "a.txt"));
        setAnswer(await (await fetch("/", { method: "POST", body, signal: new AbortController().signal })).text());
      }
      return <button onClick={send}>Send</button>;
    }`,
};
const SENDS = `
  import { app } from "greenroom";
  import { Upload } from "./Upload";
  test("sends", async () => {
    const s = await app(Upload);
    await s.click("button");
    expect(s.state.answer).toBe("true");
    expect(globalThis.document?.body.innerHTML ?? "").toBe("");
  });
  test("timers are real again", async () => {
    await new Promise((resolve) => setTimeout(resolve, 5));
    expect(new Date().getFullYear()).toBeGreaterThan(2025);
  });`;

test("under Vitest, beside each environment's own window", (t) => {
  const files = ["jsdom", "happy-dom"].map((name) => [`${name}.test.js`, `// @vitest-environment ${name}\n${SENDS}`]);
  const config = { "vitest.config.ts": "export default { test: { globals: true } };" };
  project(t, { ...UPLOAD, ...config, ...Object.fromEntries(files) }).green(4, ["--no-server"]);
});

test("under Jest", (t) => {
  project(t, { ...UPLOAD, "jest.config.json": "{}", "upload.test.js": SENDS }).green(2, ["--no-server"]);
});
