// How a template is made: from Drizzle's or Prisma's files, or by a command whose reads are observed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isRunning, until } from "./support/processes.mjs";
import { archive, project } from "./support/project.mjs";

const withDrivers = (t, files) => project(t, files, { packages: "database" });
const COUNTS = `import { equal, sql, test } from "greenroom";
  import { none } from "./app";
  test("counts", () => equal(sql("select from notes").all().length, none()));
  test("adds", () => equal(1 + 1, 2));`;
const APP = { "a.test.ts": COUNTS, "app.ts": "export const none = () => 0;" };

test("Drizzle's migrations run as its journal lists them", (t) => {
  const app = withDrivers(t, {
    ...APP,
    "drizzle.config.ts": 'export default { dbCredentials: { timeout: "5" }, out: "./db/out" };',
    "db/out/0000_b.sql": "create table a ();--> statement-breakpoint\nalter table a rename to notes;",
    "db/out/0001_abandoned.sql": "nonsense",
    "db/out/meta/_journal.json": '{ "entries": [{ "tag": "0000_b" }] }',
  });
  app.green(2);
});

test("Prisma's migrations are found beside its schema", (t) => withDrivers(t, archive("database/prisma")).green(1));

test("a command runs again when what it read changes, and only then", (t) => {
  const app = withDrivers(t, {
    ...APP,
    "package.json": '{ "type": "module", "scripts": { "up": "node tools/up.js && sh tools/more" } }',
    "greenroom.config.ts": 'export default { database: { migrate: "npm run up" } };',
    "tools/up.js": `import fs from "node:fs";
      import dotenv from "dotenv";
      import pg from "pg";
      import { text } from "./tables.js";
      dotenv.config({ override: true });
      fs.appendFileSync("runs", "x");
      const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
      await pool.query(text + (process.env.EXTRA ?? "")).finally(() => pool.end());`,
    "tools/tables.js": 'export const text = "create table notes ();";',
    "tools/more": 'for file in odd*/*; do psql -X -f "$file" "$DATABASE_URL"; done',
    "oddments/é 1": "select 1",
    ".env": "DATABASE_URL=postgres:///development?host=/nowhere",
  });
  app.env.npm_config_update_notifier = "false";
  app.green(2);
  app.command(["stop"]);
  app.edit("app.ts", "0", "1 - 1");
  assert.deepEqual(app.green(2, [], { UNREAD: "1" }).ran, ["counts"]);
  assert.equal(app.read("runs"), "x");

  const [insert, seeded] = ["insert into notes default values", { counts: "failed", adds: "passed" }];
  assert.deepEqual(app.test([], { EXTRA: insert }).verdicts, seeded);
  app.write({ "oddments/é 2": insert });
  assert.deepEqual(app.test().verdicts, seeded);
  app.write({ "oddments/é 2": "select 2" });
  app.green(2);
  app.edit("tools/tables.js", "notes ()", "notes (");
  assert.match(app.test().messages, /`npm run up` failed[^]*syntax error/);
});

test("a command that never ends goes with its run, however that ends", async (t) => {
  const app = withDrivers(t, {
    ...APP,
    "greenroom.config.ts": 'export default { database: { migrate: "node hang.cjs; true" } };',
    "hang.cjs": 'require("fs").writeFileSync("pid", String(process.pid)); setInterval(() => {}, 1000);',
  });
  for (const flags of [[], ["--no-server"]]) {
    app.write({ pid: "" });
    const run = app.start(["test", ...flags]);
    const pid = await until("the command runs", () => app.read("pid"));
    run.kill("SIGKILL");
    await until("the command is gone", () => !isRunning(pid));
  }
});
