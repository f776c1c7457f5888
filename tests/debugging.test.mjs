// --inspect-brk, through the inspector's own protocol.
import assert from "node:assert/strict";
import { once } from "node:events";
import { SourceMap } from "node:module";
import net from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { project } from "./support/project.mjs";

const FILES = {
  "price.ts": `interface Line {
  cost: number;
}

// The compiled code has neither this nor the type above.
export function total(lines: Line[]): number {
  const sum: number = lines.reduce((all, line) => all + line.cost, 0);

  return sum * 2;
}`,
  "price.test.ts": `// The first statement is further down.

import { expect, test } from "vitest";
import { total } from "./price";

test("totals", async () => {
  expect(total([{ cost: 21 }])).toBe(42);
}, 50);

test("waits", async () => {
  const before = Date.now();
  await new Promise((resolve) => setTimeout(resolve, 200));
  debugger;
}, 50);

test("fails", () => expect(1).toBe(2));`,
};

/** Starts the program, and attaches as an editor would. Places are a file and a line of it, from 1. */
async function attach(t, app, flags) {
  const child = app.start(["test", ...flags]);
  t.after(() => child.kill());
  const output = child.stdout.toArray().then((chunks) => chunks.join(""));
  const [url] = /ws:\S+/.exec((await once(child.stderr, "data"))[0]);
  const socket = new WebSocket(url).on("error", () => {});
  const [scripts, answers] = [new Map(), []];
  socket.on("message", (data) => {
    const { id, result, method, params } = JSON.parse(data);
    if (method === "Debugger.scriptParsed") scripts.set(params.scriptId, params);
    else if (method) socket.emit(method, params);
    else answers[id](result);
  });
  await once(socket, "open");
  const ask = (method, params) =>
    new Promise((resolve) => socket.send(JSON.stringify({ id: answers.push(resolve) - 1, method, params })));
  const mapOf = (script) => JSON.parse(Buffer.from(script.sourceMapURL.split(",")[1], "base64"));
  async function go(method) {
    const paused = once(socket, "Debugger.paused");
    await ask(method);
    const [{ location, callFrameId }] = (await paused)[0].callFrames;
    const map = new SourceMap(mapOf(scripts.get(location.scriptId)));
    const { originalSource, originalLine } = map.findEntry(location.lineNumber, location.columnNumber);
    const read = async (expression) =>
      (await ask("Debugger.evaluateOnCallFrame", { callFrameId, expression })).result.value;
    return { place: `${originalSource}:${originalLine + 1}`, read };
  }
  async function breakAt(file, line) {
    const script = [...scripts.values()].find(({ url }) => url === `file://${app.path(file)}`);
    assert.deepEqual(mapOf(script).sourcesContent, [app.read(file)]);
    const map = new SourceMap(mapOf(script));
    const lines = Array.from({ length: script.endLine }, (_, index) => index);
    const lineNumber = lines.find((index) => map.findEntry(index, 999).originalLine === line - 1);
    await ask("Debugger.setBreakpoint", { location: { scriptId: script.scriptId, lineNumber } });
  }
  await ask("Debugger.enable");
  return { url, ask, go, breakAt, output };
}

test("--inspect-brk stops in the TypeScript source, and no time-out runs meanwhile", async (t) => {
  const app = project(t, FILES);
  app.test();
  const { url, ask, go, breakAt, output } = await attach(t, app, ["--inspect-brk=0"]);
  assert.match(url, /^ws:\/\/127\.0\.0\.1:/);
  assert.equal((await go("Runtime.runIfWaitingForDebugger")).place, "price.test.ts:3");
  await breakAt("price.ts", 9);
  const stop = await go("Debugger.resume");
  assert.deepEqual([stop.place, await stop.read("sum")], ["price.ts:9", 21]);
  // Longer than the engine allows a test of 50 ms that never yields.
  await sleep(1500);
  assert.equal((await go("Debugger.stepOut")).place, "price.test.ts:7");
  const resumed = Date.now();
  assert.equal((await go("Debugger.resume")).place, "price.test.ts:13");
  assert.ok(Date.now() - resumed >= 190, "the timer was not skipped");
  void ask("Debugger.resume");
  assert.match(await output, /--> price.test.ts:16:\d+[^]*Tests +1 failed, 2 passed\n/);
  assert.doesNotMatch(await output, /Debugger/);
  assert.equal(app.test().verdicts.waits, "failed", "a result made with no time-outs is not kept");
});

test("the inspector listens only on loopback, and says if its port is taken", async (t) => {
  const app = project(t, { "a.test.js": 'import { test } from "greenroom";\ntest("a", () => {});' });
  assert.match(app.command(["test", "--inspect=0"]).output, /1 passed[^]*Debugger listening on ws:\/\/127.0.0.1/);
  const open = app.command(["test", "--inspect-brk=0.0.0.0:9229"]);
  assert.equal(open.status, 2);
  assert.match(open.output, /only on loopback/);
  const server = net.createServer().listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const taken = app.command(["test", `--inspect-brk=${server.address().port}`]);
  assert.equal(taken.status, 1);
  assert.match(taken.output, /the debugger cannot listen on 127.0.0.1:\d+/);
});
