// Recording what statements and outside requests answer, and replaying it with no database and no network.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { dev } from "./support/dev.mjs";
import { finished, until } from "./support/processes.mjs";
import { archive, project } from "./support/project.mjs";

const SECRETS = { MODEL_KEY: "key-of-the-model", ACME: "x9Y8z7W6v5U4t3S2r1" };
/** No server can start, so a replay that needs one fails. */
const OFFLINE = { GREENROOM_POSTGRES: "/nowhere", MODEL_KEY: "another", ACME: undefined };

async function withService(t, files) {
  const app = project(t, files, { packages: "database" });
  app.write({ "service.mjs": archive("database/fixtures")["service.mjs"] });
  const service = spawn(process.execPath, ["service.mjs"], { cwd: app.root, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => service.kill());
  app.env.SERVICE = String(await once(service.stdout, "data")).trim();
  return { app, stop: () => (service.kill(), once(service, "exit")) };
}

test("a recording is stable, has no credential, and answers for any of its tests", async (t) => {
  const { app, stop } = await withService(t, archive("database/fixtures"));
  const read = () => ["requests", "statements"].map((name) => app.read(`.greenroom/fixtures/${name}.test.ts.json`));
  app.green(14, ["--record-fixtures"], SECRETS);
  const recorded = read();
  for (const secret of [...Object.values(SECRETS), "from-dotenv", "a-cookie-1", "granted-1", "hunter22", "x-trace"])
    assert.ok(!recorded.join().includes(secret), secret);
  assert.match(recorded[0], /"format": "greenroom-fixtures\/v1"[^]*"data: one\\n\\n"/);
  assert.equal(JSON.parse(recorded[0]).tests["the undici package"].requests.length, 9);
  assert.match(recorded[1], /\{"row": \["2", "it's é"\]\}/);
  app.green(14, ["--record-fixtures"], SECRETS);
  assert.deepEqual(read(), recorded);
  app.test(["--record-fixtures", "-t", "streams"], SECRETS);
  assert.deepEqual(read(), recorded);

  await stop();
  app.green(14, ["--fixtures"], OFFLINE);
  assert.deepEqual(app.green(14, ["--fixtures"], OFFLINE).ran, []);
  assert.equal(app.test(["--fixtures", "-t", "postgres.js, later"], OFFLINE).verdicts["postgres.js, later"], "passed");
  assert.equal(app.command(["check", "--only", "tests", "--fixtures"], OFFLINE).status, 0);
  app.write({ "vitest.config.ts": "export default { test: { sequence: { shuffle: true, seed: 3 } } };" });
  app.green(14, ["--fixtures"], OFFLINE);

  // The service is down, and what it once said is kept.
  assert.equal(app.test(["--record-fixtures", "requests"], SECRETS).status, 1);
  assert.deepEqual(read(), recorded);
  app.edit(".greenroom/fixtures/statements.test.ts.json", `["2", "it's é"]`, '["2", "edited"]');
  assert.equal(app.test(["--fixtures"], OFFLINE).status, 1);
});

test("a miss fails its test and shows the nearest recording, and an interrupted recording changes nothing", async (t) => {
  const { app } = await withService(t, {
    "a.test.ts": `import { writeFileSync } from "node:fs";
      import net from "node:net";
      import { sql, test } from "greenroom";
      const body = JSON.stringify({ model: "small", prompt: "first" });
      test("asks", () => fetch(process.env.SERVICE + "/echo", { method: "POST", body }).catch(() => {}));
      test("selects", () => { try { sql("select $1::int", [1]); } catch {} });
      test("last", { timeout: 60_000 }, () => {});`,
  });
  app.green(3, ["--record-fixtures"]);
  const file = ".greenroom/fixtures/a.test.ts.json";
  const recorded = app.read(file);
  app.edit("a.test.ts", "first", "second");
  app.edit("a.test.ts", "[1]", "[2]");
  app.edit(
    "a.test.ts",
    "60_000 }, () => {}",
    "60_000 }, () => { try { net.connect(new URL(process.env.SERVICE!).port); } catch {} }",
  );
  const { verdicts, messages } = app.test(["--fixtures"]);
  assert.deepEqual(verdicts, { asks: "failed", selects: "failed", last: "failed" });
  assert.match(
    messages,
    /not recorded: POST http:.*\/echo[^]*- +"prompt": "first"\n\+ +"prompt": "second"[^]*a.test.ts:5:/,
  );
  assert.match(messages, /not recorded: select \$1::int[^]*- \$1 = '1'\n\+ \$1 = '2'[^]*a.test.ts:6:/);
  assert.match(messages, /no fixture can answer a connection to localhost:/);

  app.edit("a.test.ts", "try { net", 'writeFileSync("../reached", ""); for (;;); try { net');
  const run = app.start(["test", "--record-fixtures"]);
  await until("the last test is running", () => fs.existsSync(app.path("../reached")));
  run.kill("SIGINT");
  await finished(run);
  assert.equal(app.read(file), recorded);

  app.write({ [file]: recorded.replace('"tests": {', '"tests": {\n<<<<<<< HEAD') });
  assert.match(app.test(["--fixtures", "-t", "asks"]).messages, /cannot be read[^]*a.test.ts.json:4:1/);
});

test("a result lists its requests, without their credentials", async (t) => {
  const { app } = await withService(t, {
    "a.test.ts": `import { once } from "node:events";
      import http from "node:http";
      import { test } from "greenroom";
      test("asks", async () => {
        await fetch(process.env.SERVICE + "/bytes?key=hunter22", { method: "put" });
        (await once(http.get(process.env.SERVICE + "/empty?key=hunter22"), "response"))[0].resume();
        await once(http.get(process.env.SERVICE + "/reset"), "error");
      });`,
  });
  const { ask, tests } = await dev(t, app);
  await ask("/api/tests/run", {});
  const { test: result } = await (await ask(`/api/tests/${(await tests())[0].id}/result`)).json();
  assert.deepEqual(
    result.requests.map(({ method, url, status }) => `${method} ${url.replace(app.env.SERVICE, "")} ${status}`),
    ["PUT /bytes 201", "GET /empty 204", "GET /reset null"],
  );
});
