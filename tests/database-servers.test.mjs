// Where the database comes from: servers, migrations, and the developer's own database, which it must never be.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { startPostgres } from "./support/postgres.mjs";
import { processesOf, until } from "./support/processes.mjs";
import { project } from "./support/project.mjs";

const withDrivers = (t, files) => project(t, files, { packages: "database" });
const COUNTS = `import { equal, sql, test } from "greenroom";
  test("counts", () => equal(sql("select from notes").all().length, 0));
  test("adds", () => equal(1 + 1, 2));`;

/** The processes that the project's server has started, and theirs. */
function descendantsOf(app) {
  const below = (pid) =>
    fs
      .readdirSync(`/proc/${pid}/task`)
      .flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [])
      .flatMap((child) => [
        { pid: child, name: fs.readFileSync(`/proc/${child}/comm`, "utf8").trim() },
        ...below(child),
      ]);
  return below(processesOf(app).find(({ isServer }) => isServer).pid);
}

function isRunning({ pid }) {
  try {
    return !fs.readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

test("it starts with the first connection, reruns what a migration touches, and dies with the server", async (t) => {
  const app = withDrivers(t, { "migrations/1.sql": "\uFEFFcreate table notes (body text);\r\n", "a.test.ts": COUNTS });
  app.test(["-t", "adds"]);
  assert.ok(descendantsOf(app).every(({ name }) => name !== "postgres"));
  app.green(2);
  assert.deepEqual(app.green(2).ran, []);

  app.write({ "migrations/2 é.sql": "-- é\r\nselect 1;\r\n\r\ncreate table tags (\r\n  é text,\r\n  id nonsense);" });
  const broken = app.test();
  assert.deepEqual(broken.ran, ["counts"]);
  assert.match(broken.messages, /type "nonsense" does not exist\n\s+at migrations\/2 é.sql:6:6/);
  app.write({ "migrations/2 é.sql": "create role reader;\ninsert into notes values ('seeded');" });
  assert.deepEqual(app.test().verdicts, { counts: "failed", adds: "passed" });
  app.write({ "migrations/2 é.sql": "create role reader;" });
  assert.deepEqual(app.green(2).ran, ["counts"]);

  const started = descendantsOf(app);
  assert.ok(started.some(({ name }) => name === "postgres"));
  process.kill(processesOf(app).find(({ isServer }) => isServer).pid, "SIGKILL");
  await until("nothing is left", () => !started.some(isRunning));
  app.green(2, ["--all"]);
});

test("Drizzle's and Prisma's migrations are found, and a command runs once for its files", (t) => {
  const app = withDrivers(t, {
    "drizzle.config.ts": 'export default { out: "./db/out" };',
    "db/out/0000_b.sql": "create table a ();--> statement-breakpoint\nalter table a rename to notes;",
    "db/out/0001_abandoned.sql": "nonsense",
    "db/out/meta/_journal.json": '{ "entries": [{ "tag": "0000_b" }] }',
    "a.test.ts": COUNTS,
  });
  app.green(2);
  fs.rmSync(app.path("db"), { recursive: true });
  app.write({ "prisma/migrations/20250101_init/migration.sql": "create table notes ();" });
  assert.deepEqual(app.green(2).ran, ["counts"]);

  app.write({
    "package.json": '{ "type": "module", "scripts": { "up": "node tools/up.js" } }',
    "greenroom.config.ts": 'export default { database: { migrate: "npm run up" } };',
    "tools/up.js": `import fs from "node:fs";
      import dotenv from "dotenv";
      import pg from "pg";
      import { text } from "./tables.js";
      dotenv.config({ override: true });
      fs.appendFileSync(process.env.RUNS, "x");
      const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
      await pool.query(text).finally(() => pool.end());`,
    ".env": "DATABASE_URL=postgres:///development?host=/nowhere",
    "tools/tables.js": 'export const text = "create table notes ()";',
  });
  app.env.RUNS = app.path("../runs");
  app.green(2);
  app.command(["stop"]);
  app.green(2, ["--all", "--no-server"]);
  assert.equal(app.read("../runs"), "x");
  app.edit("tools/tables.js", "notes ()", "notes (");
  assert.match(app.test().messages, /`npm run up` failed[^]*syntax error/);
});

test("a given server keeps its own databases, and no test reaches the developer's", async (t) => {
  const peer = await startPostgres();
  t.after(peer.stop);
  peer.psql("create table notes (); insert into notes default values; grant all on notes to dev", "development");
  const app = withDrivers(t, {
    "greenroom.config.ts": 'export default { database: { url: process.env.SERVER, env: "APP_DB" } };',
    "vitest.config.ts": 'export default { test: { setupFiles: "./setup.ts" } };',
    "setup.ts": `import dotenv from "dotenv";
      dotenv.config({ override: true, quiet: true });
      process.loadEnvFile();
      process.env.PGHOST = "127.0.0.1";`,
    ".env": `DATABASE_URL=${peer.url}\nAPP_DB=${peer.url}`,
    "migrations/1.sql": "create table notes (at timestamptz default now());",
    "a.test.ts": `import { execFileSync } from "node:child_process";
      import { readFileSync } from "node:fs";
      import dotenv from "dotenv";
      import { sql, test as own } from "greenroom";
      import pg from "pg";
      import { expect, test } from "vitest";
      const count = async (connectionString?: string) => (await new pg.Pool({ connectionString }).query("select from notes")).rowCount;
      test("variables", async () => {
        for (const url of [process.env.DATABASE_URL, process.env.APP_DB, undefined]) expect(await count(url)).toBe(0);
      });
      test("a parsed file", () => expect(count(dotenv.parse(readFileSync(".env")).DATABASE_URL)).rejects.toThrow("your own database"));
      test("a child shares the test's rows", () => {
        sql("insert into notes default values");
        expect(String(execFileSync("psql", ["-XAtc", "delete from notes", process.env.DATABASE_URL!]))).toBe("DELETE 1\\n");
      });
      own("commits", { commits: true }, async () => expect(await count()).toBe(0));`,
  });
  Object.assign(app.env, { DATABASE_URL: peer.url, SERVER: peer.url });
  app.green(4);
  process.kill(processesOf(app).find(({ isServer }) => isServer).pid, "SIGKILL");
  app.edit("migrations/1.sql", "at ", "made ");
  app.green(4, ["--no-server"]);
  const names = peer.psql("select datname from pg_database where not datistemplate order by 1");
  assert.match(names, /^development\ngreenroom_\w+_template\npostgres$/);
  assert.equal(peer.psql("select count(*) from notes", "development"), "1");

  const wrong = app.test([], { SERVER: peer.url.replace(/dev:.*@/, "dev:hunter2@") });
  assert.match(wrong.messages, /`database.url`.*password authentication failed/);
  assert.doesNotMatch(wrong.messages, /hunter2/);
});

test("a file that does not import greenroom sees what its own runner would", (t) => {
  const app = withDrivers(t, {
    "a.test.ts": `import { expect, test } from "vitest";
      test("own", () => expect(process.env.DATABASE_URL).toBe("as it was"));`,
    "b.test.ts": `import { assert, test } from "greenroom";
      test("pinned", () => assert(process.env.DATABASE_URL!.startsWith("postgres://")));`,
    "c.test.ts": `import { expect, test } from "vitest";
      test("own again", () => expect(process.env.PGHOST).toBe(undefined));`,
  });
  app.green(3, ["--workers", "1"], { DATABASE_URL: "as it was", PGHOST: undefined });
});
