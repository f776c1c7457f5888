// The language server, through the client library that VS Code uses.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { SHOP } from "./support/dev.mjs";
import { until } from "./support/processes.mjs";
import { PROGRAM, project } from "./support/project.mjs";

async function editor(t, app, folder = app.root) {
  const child = spawn(PROGRAM, ["lsp", "--stdio"], { cwd: "/", env: app.env });
  t.after(() => child.kill());
  const client = createProtocolConnection(child.stdout, child.stdin);
  const [shown, uri] = [new Map(), (file) => pathToFileURL(`${folder}/${file}`).href];
  client.onNotification("textDocument/publishDiagnostics", (it) => void shown.set(it.uri, it.diagnostics));
  client.listen();
  await client.sendRequest("initialize", { processId: process.pid, rootUri: uri(""), capabilities: {} });
  await client.sendNotification("initialized", {});
  const lenses = (file) => client.sendRequest("textDocument/codeLens", { textDocument: { uri: uri(file) } });
  return {
    child,
    client,
    uri,
    lenses,
    diagnostics: (file) =>
      (shown.get(uri(file)) ?? []).map(({ range, message }) => `${range.start.line + 1}: ${message}`),
    statuses: async (file) =>
      (await lenses(file))
        .flatMap(({ range, command }) => (command.command ? [] : `${range.start.line + 1}: ${command.title}`))
        .join(", "),
  };
}

test("a value shows on its line on save, and goes when it is mended", async (t) => {
  const app = project(t, SHOP, { name: "café shop" });
  fs.symlinkSync(app.root, `${app.root} link`);
  const { child, client, diagnostics, statuses } = await editor(t, app, `${app.root} link`);
  await until("they pass", async () => (await statuses("price.test.ts")) === "3: ✓ passed, 4: ✓ passed");
  app.edit("price.test.ts", "equal, test", "equal, errorf, test");
  app.edit("price.test.ts", "equal(half(8), 4)", '\n  errorf("total is %v", half(7))');
  await until("it shows", () => /^5: .*total is 3\.5$/.test(diagnostics("price.test.ts").join()));
  assert.equal(await statuses("price.test.ts"), "3: ✓ passed, 4: ✗ failed");

  app.write({ ...SHOP, "price.ts": `\n${SHOP["price.ts"].replace("net / 2", '{ throw new Error("no") }')}` });
  await until("it shows in the app's code", () => diagnostics("price.ts").join() === "3: Error: no");
  await until("it shows in the test", () => diagnostics("price.test.ts").join() === "4: Error: no");
  app.write(SHOP);
  await until("both clear", () => [...diagnostics("price.ts"), ...diagnostics("price.test.ts")].length === 0);

  await client.sendRequest("shutdown");
  await client.sendNotification("exit");
  assert.deepEqual(await once(child, "exit"), [0, null]);
});

test("lenses follow unsaved text, and run their own tests", async (t) => {
  const text = `import fs from "node:fs";
import { describe, it } from "vitest";
describe("mail", () => {
  it.each([1, 2])("sends %i", () => fs.appendFileSync("sent.log", "x"));
  it.skip("later", () => {});
});`;
  const app = project(t, { "mail.test.ts": text });
  const { client, uri, lenses, statuses } = await editor(t, app);
  await until("they are held back", async () => (await statuses("mail.test.ts")).startsWith("3: ○ 3 stale"));
  const textDocument = { uri: uri("mail.test.ts"), languageId: "typescript", version: 1 };
  await client.sendNotification("textDocument/didOpen", { textDocument: { ...textDocument, text: `\n\n${text}` } });
  const { command } = (await lenses("mail.test.ts")).find(
    (lens) => lens.range.start.line === 5 && lens.command.title === "Run",
  );
  await client.sendRequest("workspace/executeCommand", command);
  assert.equal(app.read("sent.log"), "xx");
  await until(
    "they pass",
    async () => (await statuses("mail.test.ts")) === "5: ✓ 2 of 3 passed, 6: ✓ 2 passed, 7: – skipped",
  );
  const range = { start: { line: 5, character: 3 }, end: { line: 5, character: 3 } };
  const actions = await client.sendRequest("textDocument/codeAction", {
    textDocument,
    range,
    context: { diagnostics: [] },
  });
  assert.deepEqual(
    actions.map((action) => action.command.arguments),
    [command.arguments],
  );
  await assert.rejects(client.sendRequest("textDocument/hover", {}), { code: -32601 });
});

test("hazards and changes of behaviour show on their lines, and nothing is written", async (t) => {
  const app = project(t, {
    "Tally.tsx": `import { useEffect, useState } from "react";
export function Tally() {
  const [count, setCount] = useState(0);
  useEffect(() => {}, []);
  const add = () => setCount(count + 1);
  return <button onClick={add}>{count}</button>;
}`,
  });
  assert.equal(app.command(["check", "--only", "baseline"]).status, 0);
  const { diagnostics } = await editor(t, app);
  const shown = () => diagnostics("Tally.tsx").join("|");
  app.edit("Tally.tsx", "count + 1", "count + 2");
  await until("the change shows", () => /^5: [^]*\+ .*2/.test(shown()));
  app.edit("Tally.tsx", "() => {}, []", '() => { setInterval(() => console.log("tick"), 10) }, []');
  await until("the hazard shows", () => /4: [^|]*(setInterval|timer)[^|]*never/.test(shown()));
  assert.equal(app.command(["check", "--only", "baseline"]).status, 1);
  app.command(["check", "--only", "baseline", "--accept"]);
  await until("what was accepted goes", () => !shown().includes("5: "));
});
