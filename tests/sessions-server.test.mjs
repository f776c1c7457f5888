// Sessions and the app's own server: requests of every kind, signing in, mocks, and a tab's life.
import assert from "node:assert/strict";
import { test } from "node:test";
import { session, withSession } from "greenroom/server";
import { API, failsWith, site } from "./support/sessions.mjs";

const PAGE = {
  "index.html": `<form method="post" action="/enter"><input name="name" aria-label="Name"><button>Enter</button></form>
    <a href="/me">Me</a><script type="module" src="/main.js"></script>`,
  "main.js": `
    export const log = [];
    export const run = (code) => eval(code);
    export const get = async (path, init) => log.push(await (await fetch(path, init)).text());`,
};
const OPEN = `${API}
  async function open(options) {
    const s = await app("/", options);
    return { s, log: (await s.import("./main.js")).log };
  }`;

test("requests reach a fetch handler, as the person who is signed in", (t) => {
  site(t, {
    ...PAGE,
    "greenroom.config.ts": 'export default { server: "./server.ts" };',
    "server.ts": `
      import { setTimeout as sleep } from "node:timers/promises";
      import { session } from "greenroom/server";
      import { Hono } from "hono";
      import { getCookie, setCookie } from "hono/cookie";
      import { streamSSE } from "hono/streaming";
      export const [heard, listeners] = [[], new Set()];
      export const whoAmI = () => session.current?.name ?? "nobody";
      export default new Hono()
        .get("/who", async (c) => (await new Promise((resolve) => setTimeout(resolve)), c.text(whoAmI())))
        .get("/slow", async (c) => {
          c.req.raw.signal.addEventListener("abort", () => heard.push("abandoned"));
          await sleep(1000);
          return c.text(whoAmI() + " " + new Date().toISOString());
        })
        .post("/enter", async (c) => (setCookie(c, "name", (await c.req.parseBody()).name), c.redirect("/inside", 303)))
        .get("/me", (c) => c.html("<h1>" + getCookie(c, "name") + "</h1>"))
        .post("/upload", async (c) => c.text(await (await c.req.parseBody()).file.text()))
        .get("/news", (c) => streamSSE(c, (stream) => new Promise((resolve) => {
          listeners.add(stream);
          stream.onAbort(() => (listeners.delete(stream), resolve()));
        })))
        .post("/news", (c) => (listeners.forEach((stream) => stream.writeSSE({ data: whoAmI() })), c.body(null, 204)));`,
    "server.test.ts": `${OPEN}
      import { http, HttpResponse } from "msw";
      import { setupServer } from "msw/node";
      import { heard, listeners, whoAmI } from "./server";
      test("signing in", async () => {
        session.login({ name: "first" });
        await test("a child", () => { session.login({ name: "child" }); equal(whoAmI(), "child"); });
        const [first, second] = [await open(), await open({ as: { name: "second" } })];
        await Promise.all([first.s.call("get", "/who"), second.s.call("get", "/who")]);
        await second.s.logout();
        await second.s.call("get", "/who");
        equal([whoAmI(), first.log, second.log], ["first", ["first"], ["second", "nobody"]]);
      });
      test("the server keeps the test's time", async () => {
        const { s, log } = await open({ as: { name: "patient" } });
        await s.call("get", "/slow");
        equal([whoAmI(), log, s.leaks().map(({ what }) => what)], ["nobody", [], ["GET /slow"]]);
        await clock.advance(1000);
        equal([log, s.leaks()], [["patient 2025-01-01T00:00:01.000Z"], []]);
      });
      test("closed with a request in flight", async () => {
        const { s, log } = await open();
        await s.call("get", "/slow");
        await s.dispose();
        await clock.advance(1000);
        equal([log, heard, s.leaks().map(({ kind }) => kind)], [[], ["abandoned"], ["request"]]);
      });
      test("forms, cookies, redirects and links", async () => {
        const [{ s }, other] = [await open(), await open()];
        await s.change({ label: "Name" }, "poster");
        await s.click({ name: "Enter" });
        equal(s.path, "/inside");
        await Promise.all([s.click({ name: "Me" }), other.s.click({ name: "Me" })]);
        equal([texts(s, "h1"), texts(other.s, "h1")], [["poster"], ["undefined"]]);
        await s.back();
        equal([s.path, texts(s, "button")], ["/inside", ["Enter"]]);
      });
      test("XMLHttpRequest and files", async () => {
        const { s, log } = await open();
        await s.call("run", \`const [request, form] = [new XMLHttpRequest(), new FormData()];
          form.append("file", new File(["contents"], "a.txt"));
          request.open("POST", "/upload");
          request.onload = () => log.push(request.status, request.responseText);
          request.send(form);\`);
        equal(log, [200, "contents"]);
      });
      test("events reach the other person", async () => {
        const [reader, writer] = [await open(), await open({ as: { name: "writer" } })];
        await reader.s.call("run", 'new EventSource("/news").onmessage = ({ data }) => log.push(data)');
        await writer.s.call("get", "/news", { method: "POST" });
        equal(reader.log, ["writer"]);
        await reader.s.dispose();
        equal([listeners.size, reader.s.leaks().length], [0, 1]);
      });
      test("another host fails unless it is mocked", async () => {
        const { s, log } = await open();
        const refused = async (url) => expect((await s.call("get", url)).error.message).toContain(url);
        await refused("https://rates.invalid/today");
        const mocks = setupServer(
          http.get("https://rates.invalid/today", () => HttpResponse.text("1.1")),
          http.get("/me", () => HttpResponse.text("mocked")),
        );
        mocks.listen({ onUnhandledRequest: "bypass" });
        for (const url of ["https://rates.invalid/today", "/me", "/who"]) await s.call("get", url);
        await refused("https://rates.invalid/tomorrow");
        mocks.close();
        mocks.listen({ onUnhandledRequest: "error" });
        await s.call("get", "/who");
        equal(log, ["1.1", "mocked", "nobody", "nobody"]);
      });`,
  }).green(8, ["--no-server"]);
});

const LISTENERS = {
  Express: `import express from "express";
    export default express().use(express.urlencoded())
      .get("/who", (request, response) => response.send(request.headers.cookie + " " + request.headers.authorization))
      .post("/enter", (request, response) => response.cookie("id", request.body.name).redirect("/inside"));`,
  Fastify: `import fastify from "fastify";
    const server = fastify();
    server.addContentTypeParser("application/x-www-form-urlencoded", { parseAs: "string" }, async (_, body) => body);
    server.get("/who", async ({ headers }) => headers.cookie + " " + headers.authorization);
    server.post("/enter", ({ body }, reply) => reply.header("set-cookie", "id=" + body.slice(5)).redirect("/inside"));
    export default server;`,
};

for (const [name, server] of Object.entries(LISTENERS)) {
  test(`${name} is reached with the headers that the session hook gives`, (t) => {
    site(t, {
      ...PAGE,
      "greenroom.config.ts": 'export default { server: "./server.ts", session: "./sign-in.ts" };',
      "sign-in.ts": 'export default async (who) => ({ cookie: "id=" + who, authorization: "Bearer " + who });',
      "server.ts": server,
      "server.test.ts": `${OPEN}
        test("signed in", async () => {
          const { s, log } = await open({ as: "one" });
          await s.call("get", "/who");
          await s.logout();
          await s.call("get", "/who");
          await s.change({ label: "Name" }, "two");
          await s.click({ name: "Enter" });
          await s.call("get", "/who");
          const after = (await s.import("./main.js")).log;
          equal([log, s.path, after], [["id=one Bearer one", "undefined undefined"], "/inside", ["id=two undefined"]]);
        });`,
    }).green(1, ["--no-server"]);
  });
}

test("a server that throws answers 500, one that cannot start fails the test, and endless requests are stopped", (t) => {
  const app = site(t, {
    ...PAGE,
    "greenroom.config.ts": 'export default { server: "./server.ts" };',
    "server.ts": `if (process.env.BROKEN) throw new Error("no settings");
    export default (request, env) => {
      if (request.url.endsWith("/broken")) throw new Error("no such table");
      return new Response("fine");
    };`,
    "server.test.ts": `${OPEN}
      test("throws", async () => {
        const { s, log } = await open();
        await s.call("run", "fetch('/broken').then(({ status }) => log.push(status))");
        equal(log, [200]);
      });
      test("cannot start", async () => {
        vi.stubEnv("BROKEN", "1");
        await (await open()).s.call("run", "fetch('/').catch(() => {})");
      });
      test("loops", { timeout: 30_000 }, async () => {
        await (await open()).s.call("run", "(function again() { get('/more').then(again); })()");
      });`,
  });
  failsWith(
    app,
    {
      throws: [/\[ 500 \]/, /threw for GET \/broken.*no such table/],
      "cannot start": /no settings/,
      loops: /never settles[^]*GET \/more, main.js:4/,
    },
    0,
  );
});

test("greenroom/server keeps requests apart in production", async () => {
  const later = async () => (await new Promise(setImmediate), session.current);
  assert.deepEqual(await Promise.all([withSession("a", later), withSession("b", later), later()]), ["a", "b", null]);
  assert.throws(() => session.login("c"), /outside a request or a test/);
});

test("a WebSocket fails to connect, and a test that fails for it is told why", (t) => {
  const app = site(t, {
    "Live.jsx": `import { useEffect, useState } from "react";
      export function Live() {
        const [status, setStatus] = useState("waiting");
        useEffect(() => void (new WebSocket("ws://localhost:3000/live").onclose = () => setStatus("closed")), []);
        return <p>{status}</p>;
      }`,
    "live.test.js": `${API} import { Live } from "./Live";
      test("connects", async () => equal((await app(Live)).state.status, "open"));`,
  });
  failsWith(app, { connects: [/closed/, /could not open the WebSocket ws:.*live: sessions have none/] }, 0);
});
