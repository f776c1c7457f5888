// `greenroom dev` and its HTTP API.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { dev, SHOP } from "./support/dev.mjs";
import { processesOf, until } from "./support/processes.mjs";
import { project } from "./support/project.mjs";

/** Each event as `name status`, in a list that grows. */
async function listen(server) {
  const [heard, { body }] = [[], await server.ask("/api/events")];
  (async () => {
    let text = "";
    for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
      const events = (text + chunk).split("\n\n");
      text = events.pop();
      for (const { name, status } of events.map((event) => JSON.parse(event.slice(6)))) heard.push(`${name} ${status}`);
    }
  })().catch(() => {});
  return heard;
}

test("a save turns only the tests that it touched stale, then running, then red", async (t) => {
  const app = project(t, SHOP);
  const server = await dev(t, app);
  await server.reaches({ gross: "passed", half: "passed" });
  assert.deepEqual(await server.tests(), JSON.parse(app.command(["status", "--json"]).stdout).tests);
  const heard = await listen(server);
  app.edit("price.ts", "1.25", "1.5");
  assert.notEqual((await server.statuses()).gross, "passed");
  await until("it fails", () => heard.includes("gross failed"));
  assert.deepEqual(heard, ["gross stale", "gross running", "gross failed"]);
  await until("the terminal says so", () => server.output().includes("FAIL price.test.ts > gross"));

  // Another client's runs are heard too, but not one that skips tests by name.
  heard.length = 0;
  app.test(["-t", "half"]);
  app.test(["--all"]);
  await until("both have run", () => heard.length === 6);
  assert.deepEqual(heard.slice(0, 2), ["gross stale", "half stale"]);
  assert.deepEqual(heard.slice(4), ["gross failed", "half passed"]);
});

test("a run by id starts what a save may not, and nothing else", async (t) => {
  const writes = (name) => `test("${name}", () => fs.appendFileSync("${name}.log", "x"));`;
  const app = project(t, {
    "a.test.ts": `import fs from "node:fs"; import { test } from "greenroom"; ${writes("one")} ${writes("two")}`,
  });
  const server = await dev(t, app);
  await server.reaches({ one: "stale", two: "stale" });
  const [, { id }] = await server.tests();
  const { tests } = await (await server.ask("/api/tests/run", { ids: [id] })).json();
  assert.deepEqual(
    tests.map(({ status }) => status),
    ["stale", "passed"],
  );
  assert.equal(fs.existsSync(app.path("one.log")), false);
  await server.ask("/api/tests/run", { ids: [] });
  await server.ask("/api/tests/run", {});
  assert.deepEqual([app.read("one.log"), app.read("two.log")], ["x", "xx"]);
  for (const [body, status] of [
    [{ ids: ["none"] }, 404],
    [{ id }, 400],
    [{ ids: "all" }, 400],
  ])
    assert.equal((await server.ask("/api/tests/run", body)).status, status);
});

test("a broken configuration leaves nothing green, and a deleted file goes", async (t) => {
  const app = project(t, { ...SHOP, "other.test.ts": 'import { test } from "greenroom"; test("other", () => {});' });
  const server = await dev(t, app);
  await server.reaches({ other: "passed", gross: "passed", half: "passed" });
  const heard = await listen(server);
  app.write({ "greenroom.config.ts": "export default {" });
  await until("all are stale", () => heard.length === 3);
  assert.deepEqual(heard, ["other stale", "gross stale", "half stale"]);
  app.remove("other.test.ts");
  app.remove("greenroom.config.ts");
  await until("they are back", () => heard.includes("half passed"));
  await server.reaches({ gross: "passed", half: "passed" });
});

test("it answers only its user, at its own address", async (t) => {
  const app = project(t, SHOP);
  const { url, token } = await dev(t, app);
  assert.equal(fs.statSync(app.path(".greenroom/cache/server.json")).mode & 0o077, 0);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+$/);
  const status = async (path, headers) => {
    const [response] = await once(http.get(url + path, { headers }), "response");
    return response.resume().statusCode;
  };
  const own = { authorization: `Bearer ${token}` };
  for (const [path, headers, expected] of [
    ["/api/tests/status", own, 200],
    ["/api/tests/status", { ...own, origin: url }, 200],
    ["/api/tests/status", {}, 401],
    ["/api/events", { authorization: "Bearer " }, 401],
    [`/api/board?token=${token}`, {}, 401],
    ["/api/tests/status", { ...own, origin: "http://example.test" }, 403],
    ["/api/tests/status", { ...own, origin: "null" }, 403],
    ["/api/tests/status", { ...own, host: "example.test" }, 403],
    ["/", { host: `example.test:${new URL(url).port}` }, 403],
    ["/api/tests/run", own, 405],
    ["/package.json", own, 404],
  ])
    assert.equal(await status(path, headers), expected, `${path} ${JSON.stringify(headers)}`);
});

test("it takes the place of a server, and `stop` ends it with all that it started", async (t) => {
  const app = project(t, SHOP);
  app.green(2);
  const server = await dev(t, app);
  await server.reaches({ gross: "passed", half: "passed" });
  assert.deepEqual(
    processesOf(app).filter(({ isServer }) => isServer),
    [],
  );
  app.command(["stop"]);
  assert.deepEqual(await server.closed, [0, null]);
  assert.equal(fs.existsSync(app.path(".greenroom/cache/server.json")), false);
  await until("nothing is left", () => processesOf(app).length === 0);
});
