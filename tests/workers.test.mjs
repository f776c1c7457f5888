// Isolation, skipped time, and tests that take their worker down.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { finished, processesOf, until } from "./support/processes.mjs";
import { project } from "./support/project.mjs";

const VITEST = 'import { expect, test, vi } from "vitest";\n';
const thrice = (text) => Object.fromEntries(["a", "b", "c"].map((name) => [`${name}.test.ts`, text]));

test("nothing that a file does to its world reaches the next, and the worker is kept", (t) => {
  const app = project(t, {
    "node_modules/tally/index.js": "let count = 0; exports.next = () => ++count;",
    ...thrice(`${VITEST}
      import events from "node:events";
      import fs from "node:fs";
      import http from "node:http";
      import { createRequire } from "node:module";
      import { next } from "tally";
      const world = globalThis as any;
      const soils = {
        global: [() => world.left, () => (world.left = 1)],
        prototype: [() => ([] as any).extra, () => ((Array.prototype as any).extra = 1)],
        lazyGlobal: [() => (Response.prototype as any).extra, () => ((Response.prototype as any).extra = 1)],
        builtin: [() => vi.isMockFunction(fs.statSync), () => vi.spyOn(fs, "statSync")],
        builtinClass: [() => (http.Agent.prototype as any).extra, () => ((http.Agent.prototype as any).extra = 1)],
        accessor: [() => events.defaultMaxListeners !== 10, () => (events.defaultMaxListeners = 3)],
        variable: [() => process.env.LEFT, () => (process.env.LEFT = "1")],
        zone: [() => new Date(0).getHours() !== 0, () => (process.env.TZ = "Asia/Tokyo")],
        listener: [() => process.listenerCount("SIGUSR2"), () => process.on("SIGUSR2", () => {})],
        folder: [() => process.cwd() === "/", () => process.chdir("/")],
        console: [() => vi.isMockFunction(console.log), () => vi.spyOn(console, "log")],
        matcher: [() => (expect as any).toBeOdd, () => expect.extend({ toBeOdd: () => ({ pass: true, message: () => "" }) })],
        tester: [() => { try { return expect(1).toEqual(2), true; } catch {} }, () => expect.addEqualityTesters([() => true])],
        dependency: [() => next() !== 1, () => {}],
        required: [() => createRequire(import.meta.url)("tally").next() !== 2, () => {}],
        interval: [() => world.ticked, () => setInterval(() => (world.ticked = true), 1)],
        server: [() => world.served, () => http.createServer().listen(0, "127.0.0.1")],
        channel: [() => world.heard, () => (new BroadcastChannel("news").onmessage = () => (world.heard = true))],
        locked: [() => "locked" in world, () => {
          Object.defineProperty(world, "locked", { value: 1 });
          expect(() => Object.defineProperty(world, "locked", { value: 2 })).toThrow("Cannot redefine property: locked");
        }],
        registry: [() => Symbol.for("registry") in Reflect, () => Object.defineProperty(Reflect, Symbol.for("registry"), { value: 1, configurable: false })],
        json: [() => JSON.stringify(1) !== "1", () => (JSON.stringify = () => "soiled")],
        clock: [() => Date.now() < 1e12, () => vi.useFakeTimers({ now: 0 })],
      };
      test("clean", async () => {
        new BroadcastChannel("news").postMessage(1);
        await new Promise((resolve) => setTimeout(resolve, 20));
        expect(Object.keys(soils).filter((name) => soils[name][0]())).toEqual([]);
        fs.appendFileSync("workers", process.pid + "\\n");
        for (const [, soil] of Object.values(soils)) soil();
      });`),
  });
  app.green(3, ["--workers", "1"], { TZ: "UTC" });
  assert.equal(new Set(app.read("workers").trim().split("\n")).size, 1);
});

test("a world that cannot be put back costs a worker and nothing else", (t) => {
  const app = project(
    t,
    thrice(`${VITEST} test("clean", () => {
      expect([Object.isFrozen(Math), "fixed" in globalThis]).toEqual([false, false]);
      Object.freeze(Math);
      Object.defineProperty(globalThis, "fixed", { value: 1 });
    });`),
  );
  app.green(3, ["--workers", "1"]);
});

test("jsdom applies a rule to just the elements that match it", (t) => {
  const app = project(t, {
    "a.test.js": `// @vitest-environment jsdom
      import { expect, test } from "vitest";
      let seed = 1;
      const pick = (list) => list[((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % list.length];
      const some = (make, by) => Array.from({ length: pick([1, 1, 2, 3]) }, make).join(by);
      const MARKS = [".a", ".aB", ".é", ".x\\\\:y", "#i", "[title]", '[title="p, .a b"]', ":not(.a)", ":not(p, .aB)", ":first-child", ":is(b > .a)"];
      const compound = () => pick(["", "", "*", "p", "B", "my-tag", "linearGradient"]) + pick([() => pick(MARKS), () => some(() => pick(MARKS), "")])();
      const tree = (depth) => some(() => {
        const tag = pick(["p", "b", "b", "my-tag", "svg", "linearGradient"]);
        const attributes = pick(["", 'id="i"', 'title="p, .a b"']) + ' class="' + some(() => pick(["a", "aB", "é", "x:y"]), " ") + '"';
        return "<" + tag + " " + attributes + ">" + (depth ? tree(depth - 1) : "") + "</" + tag + ">";
      }, "");
      test("agrees", () => {
        const lists = Array.from({ length: 300 }, () => some(() => some(compound, pick([" ", ">", " + "])), ", "));
        document.head.innerHTML = "<style>" + lists.map((list, at) => list + "{--hit" + at + ": 1}").join("") + "</style>";
        document.body.innerHTML = tree(4) + tree(4) + tree(4);
        const matches = (element, list) => { try { return element.matches(list) } catch { return false } };
        let hits = 0;
        for (const element of document.body.querySelectorAll("*")) {
          const style = getComputedStyle(element);
          const applied = lists.filter((_, at) => style.getPropertyValue("--hit" + at));
          expect(applied).toEqual(lists.filter((list) => matches(element, list)));
          hits += applied.length;
        }
        expect(hits).toBeGreaterThan(200);
      }, 60_000);`,
  });
  app.green(1);
});

for (const environment of ["jsdom", "happy-dom"]) {
  test(`each file gets a new ${environment} window, and a Node file none`, (t) => {
    const app = project(t, {
      ...thrice(`// @vitest-environment ${environment}\n${VITEST} test("clean", () => {
        const patched = [HTMLElement, HTMLDialogElement, CSSStyleDeclaration].map((it) => it.prototype as any);
        expect([document.body.innerHTML, localStorage.length, location.hash]).toEqual(["", 0, ""]);
        expect(patched.filter((it) => it.extra)).toEqual([]);
        expect(document.createElement("select")).toBeInstanceOf(HTMLSelectElement);
        document.body.innerHTML = "<p>left</p>";
        localStorage.setItem("left", "1");
        location.hash = "#left";
        for (const prototype of patched) prototype.extra = 1;
      });`),
      "node.test.ts": `${VITEST} test("bare", () => expect([typeof window, typeof HTMLElement]).toEqual(["undefined", "undefined"]));`,
    });
    app.green(4, ["--workers", "1"]);
    app.green(4, ["--workers", "1", "--all"]);
  });
}

test("idle time is skipped on every clock, in Node's order, and real work is waited for", (t) => {
  const app = project(t, {
    "idle.test.ts": `${VITEST}
      import { setTimeout as sleep } from "node:timers/promises";
      test("a day", { timeout: 0 }, async () => {
        const read = () => [Date.now(), +new Date(), performance.now(), Number(process.hrtime.bigint()) / 1e6, process.uptime() * 1e3];
        const before = read();
        await sleep(86_400_000);
        read().forEach((now, index) => expect(now - before[index]).toBeGreaterThan(86_399_990));
      });
      test("order", async () => {
        const log = [];
        setTimeout(() => log.push("late"), 2000);
        setTimeout(() => (log.push("first"), Promise.resolve().then(() => log.push("promise"))), 1000);
        setTimeout(() => log.push("second"), 1000);
        clearTimeout(+setTimeout(() => log.push("never"), 500));
        await new Promise((resolve) => AbortSignal.timeout(3000).addEventListener("abort", resolve));
        expect(log).toEqual(["first", "promise", "second", "late"]);
        const winner = await new Promise((resolve) => setImmediate(() => {
          setImmediate(resolve, "immediate");
          setTimeout(resolve, 0, "timer");
          for (const start = performance.now(); performance.now() < start + 5; );
        }));
        expect(winner).toBe("timer");
      });`,
    "work.test.ts": `${VITEST}
      import { readFile } from "node:fs/promises";
      import { createServer } from "node:http";
      import { promisify } from "node:util";
      import { gzip } from "node:zlib";
      const wins = (work) => Promise.race([work.then(() => true), new Promise((resolve) => setTimeout(resolve, 4000, false))]);
      test("file", async () => expect(await wins(readFile("package.json"))).toBe(true));
      test("pool", async () => expect(await wins(promisify(gzip)(Buffer.alloc(1 << 24)))).toBe(true));
      test("port", async () => {
        const { port1, port2 } = new MessageChannel();
        const rally = new Promise((resolve) => {
          for (const port of [port1, port2]) port.onmessage = ({ data }) => (data ? port.postMessage(data - 1) : resolve());
        });
        port1.postMessage(50);
        expect(await wins(rally)).toBe(true);
        await new Promise((resolve) => setTimeout(resolve, 86_400_000));
      }, 0);
      test("socket", async () => {
        const server = createServer((_, reply) => reply.end("hi")).listen(0, "127.0.0.1");
        await new Promise((resolve) => server.on("listening", resolve));
        expect(await wins(fetch("http://127.0.0.1:" + server.address().port))).toBe(true);
      });`,
  });
  app.green(6);
  assert.deepEqual(app.green(6).ran, [], "a server of the test's own is inside the sandbox");
  app.write({
    "thread.test.ts": `${VITEST} import { Worker } from "node:worker_threads";
      const { port1, port2 } = new MessageChannel();
      const heard = new Promise((resolve) => (port1.onmessage = resolve));
      const code = 'setTimeout(() => require("worker_threads").workerData.postMessage(7), 50)';
      new Worker(code, { eval: true, workerData: port2, transferList: [port2] }).unref();
      const { data } = await heard;
      test("thread", () => expect(data).toBe(7));`,
  });
  app.green(1, ["thread"]);
});

test("skipIdle: false waits timers out", (t) => {
  const app = project(t, {
    "greenroom.config.ts": "export default { skipIdle: false };",
    "a.test.ts": `${VITEST} import { uptime } from "node:os";
      test("waits", async () => {
        const before = uptime();
        await new Promise((resolve) => setTimeout(resolve, 300));
        expect(uptime() - before).toBeGreaterThan(0.25);
      });`,
  });
  app.green(1);
});

test("a test that crashes, exits, spins or hangs fails alone", (t) => {
  const app = project(t, {
    "vitest.config.ts": "export default { test: { testTimeout: 200 } };",
    "a.test.ts": `${VITEST} let count = 0;
      test("before", () => expect(++count).toBe(1));
      test("aborts", () => process.abort());
      test("exits", () => process.exit(0));
      test("spins", () => { console.log("about to spin"); for (;;); });
      test("hangs", () => new Promise(() => {}));
      test("after", () => expect(++count).toBe(2));`,
    "b.test.ts": `import { assert, test } from "greenroom";
      test("parent", () => {
        test("dies", () => { process.kill(process.pid, "SIGKILL"); });
        test("sibling", () => assert(true));
      });
      test("next unit", () => assert(true));`,
    "import.test.ts": "process.abort();",
    "stalls.test.ts": "await new Promise(() => {}); export {};",
  });
  const { status, verdicts, messages } = app.test();
  const passed = Object.keys(verdicts).filter((title) => verdicts[title] === "passed");
  assert.deepEqual(
    [status, Object.keys(verdicts).length, passed.sort()],
    [1, 10, ["after", "before", "next unit", "sibling"]],
  );
  assert.match(
    messages,
    /this test kept its worker busy past its limit of 200 ms, and was stopped\nit printed: about to spin[^]*a\.test\.ts:6/,
  );
  assert.match(messages, /the worker was killed by SIGKILL while it ran this test/);
  assert.match(messages, /while it ran code outside any test/);
  assert.match(messages, /the file awaits a promise that nothing can settle/);
  assert.ok(
    ["aborts", "dies"].every((title) => app.test(["b.test", "a.test"]).ran.includes(title)),
    "a crash is never reused",
  );
});

test("a slow test is not taken for one that spins while a quick one runs beside it", (t) => {
  const app = project(t, {
    "greenroom.config.ts": "export default { skipIdle: false };",
    "a.test.ts": `${VITEST}
      test.concurrent("slow", { timeout: 20_000 }, async () => expect(await new Promise((done) => setTimeout(done, 1600, 1))).toBe(1));
      test.concurrent("quick", { timeout: 100 }, () => expect(1).toBe(1));`,
  });
  app.green(2);
});

const WAITS = `${VITEST} import { spawn } from "node:child_process"; import fs from "node:fs";
  test("waits", { timeout: 60_000 }, async () => {
    if (fs.existsSync("pid")) return;
    spawn("sleep", ["60"]);
    fs.writeFileSync("pid", String(process.pid));
    for (;;);
  });`;
const workerOf = (app) => until("the test runs", () => fs.existsSync(app.path("pid")) && Number(app.read("pid")));

test("a worker killed from outside is replaced, and its test gets one more try", async (t) => {
  const app = project(t, { "a.test.ts": WAITS });
  const run = finished(app.start(["test", "--no-server"]));
  process.kill(await workerOf(app), "SIGKILL");
  assert.equal((await run).status, 0);
  assert.deepEqual(processesOf(app), []);
});

for (const flags of [["--no-server"], []]) {
  test(`Ctrl-C leaves no test running (${flags[0] ?? "through the server"})`, async (t) => {
    const app = project(t, { "a.test.ts": WAITS });
    const child = app.start(["test", ...flags]);
    const run = finished(child);
    await workerOf(app);
    child.kill("SIGINT");
    assert.equal((await run).status, 130);
    await until("they have gone", () => processesOf(app).every(({ isServer }) => isServer && flags.length === 0));
  });
}
