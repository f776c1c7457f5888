// Where the database comes from: servers, and the developer's own database, which it must never be.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startPostgres } from "./support/postgres.mjs";
import { family, isRunning, read, serverOf, until } from "./support/processes.mjs";
import { project } from "./support/project.mjs";

const withDrivers = (t, files) => project(t, files, { packages: "database" });
const COUNTS = `import { equal, sql, test } from "greenroom";
  test("counts", () => equal(sql("select from notes").all().length, 0));
  test("adds", () => equal(1 + 1, 2));`;

/** The processes that the project's server has started, and theirs. */
function descendantsOf(app) {
  const [, ...pids] = family(serverOf(app.root));
  return pids.map((pid) => ({ pid, name: read(pid, "comm").trim() }));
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
  app.write({ "migrations/2 é.sql": Buffer.from("-- é\nselect 'é';", "latin1") });
  assert.match(app.test().messages, /not UTF-8 text[^]*2 é.sql:2:9/);
  app.write({ "migrations/2 é.sql": "create role reader;\ninsert into notes values ('seeded');" });
  assert.deepEqual(app.test().verdicts, { counts: "failed", adds: "passed" });
  app.write({ "migrations/2 é.sql": "create role reader;" });
  assert.deepEqual(app.green(2).ran, ["counts"]);

  const started = descendantsOf(app);
  assert.ok(started.some(({ name }) => name === "postgres"));
  process.kill(serverOf(app.root), "SIGKILL");
  await until("nothing is left", () => !started.some(({ pid }) => isRunning(pid)));
  app.green(2, ["--all"]);

  // The next run takes over this one's copy of the template.
  app.write({
    "migrations/3.sql": "alter table notes add id serial;",
    "a.test.ts": `import { equal, sql, test } from "greenroom";
      test("is the first", () => equal(sql("insert into notes default values; select id from notes").all(), [{ id: 1 }]));`,
  });
  for (const _ of [1, 2, 3]) app.green(1, ["--all", "--no-server"]);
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
    "a.test.ts": `import { execFile, execFileSync, execSync } from "node:child_process";
      import { once } from "node:events";
      import { readFileSync } from "node:fs";
      import { promisify } from "node:util";
      import { Worker } from "node:worker_threads";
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
      const run = (command: string, env?: {}) => String(execSync(command, { env, stdio: "pipe" })).trim();
      test("a child cannot be led astray by a file", async () => {
        const node = process.execPath;
        for (const env of [undefined, {}]) expect(run(\`\${node} child.js override\`, env)).toBe("0");
        expect(run(\`\${node} --env-file=.env child.js\`, {})).toBe("0");
        expect((await promisify(execFile)(node, ["child.js", "nested"], { env: {} })).stdout).toBe("0\\n");
        expect(() => run("node child.js parse")).toThrow("your own database");
        expect(() => run('. ./.env; psql -Xc "delete from notes" $DATABASE_URL')).toThrow("may_not_connect_here");
        const [error] = await once(new Worker("./child.js", { argv: ["parse"] }), "error");
        expect(error.message).toContain("your own database");
      }, 60_000);
      own("commits", { commits: true }, async () => expect(await count()).toBe(0));`,
    "child.js": `import { execFileSync } from "node:child_process";
      import { readFileSync } from "node:fs";
      import dotenv from "dotenv";
      import pg from "pg";
      const how = process.argv[2];
      if (how === "nested") execFileSync(process.execPath, ["child.js", "override"], { env: {}, stdio: "inherit" }), process.exit();
      if (how === "override") dotenv.config({ override: true, quiet: true });
      const pool = new pg.Pool({ connectionString: (how === "parse" ? dotenv.parse(readFileSync(".env")) : process.env).DATABASE_URL });
      console.log((await pool.query("delete from notes")).rowCount);
      await pool.end();`,
  });
  Object.assign(app.env, { DATABASE_URL: peer.url, SERVER: peer.url });
  app.green(5);
  process.kill(serverOf(app.root), "SIGKILL");
  app.edit("migrations/1.sql", "at ", "made ");
  app.green(5, ["--no-server"]);
  const names = peer.psql("select datname from pg_database where not datistemplate order by 1");
  assert.match(names, /^development\ngreenroom_\w+_template\npostgres$/);
  assert.equal(peer.psql("select count(*) from notes", "development"), "1");

  const wrong = app.test([], { SERVER: peer.url.replace(/dev:.*@/, "dev:hunter2@") });
  assert.match(wrong.messages, /`database.url`.*password authentication failed/);
  assert.doesNotMatch(wrong.messages, /hunter2/);

  app.write({
    "roles.test.ts": `import { sql, test } from "greenroom";
      test("rolled back", () => sql("create role brief"));
      test("committed", { commits: true }, () => sql("do $$ begin execute 'create role lasting'; end $$"));
      test("another database", () => sql("create database mine"));`,
  });
  const roles = app.test(["roles"]);
  assert.deepEqual(roles.verdicts, { "rolled back": "passed", committed: "failed", "another database": "failed" });
  assert.match(roles.messages, /create database mine: with real commits, this would change the roles or databases/);
  assert.equal(peer.psql("select rolname from pg_roles where oid >= 16384"), "dev");

  const migrate = ". ./.env; psql -Xc 'drop table notes' $DATABASE_URL";
  app.write({ "greenroom.config.ts": `export default { database: { migrate: "${migrate}" } };` });
  assert.match(app.test(["roles"]).messages, /may not connect to 127.0.0.1:\d+, where your own database is/);
  assert.equal(peer.psql("select count(*) from notes", "development"), "1");
});

test("a given server is reached over TLS, and checked as far as its URL asks", async (t) => {
  const peer = await startPostgres({ tls: true });
  t.after(peer.stop);
  const app = withDrivers(t, {
    "greenroom.config.ts": `export default {
      database: { url: process.env.SERVER, migrate: "psql -Xc 'create table notes (body text)' $DATABASE_URL" },
    };`,
    "a.test.ts": `import { equal, sql, test } from "greenroom";
      const body = "é".repeat(1_000_000);
      for (const commits of [false, true])
        test(\`commits: \${commits}\`, { commits }, () => equal(sql\`insert into notes values (\${body}) returning *\`.all(), [{ body }]));`,
  });
  const [named, root] = [peer.url.replace("127.0.0.1", "localhost"), `sslrootcert=${peer.certificate}`];
  for (const SERVER of [`${peer.url}?sslmode=require`, `${named}?sslmode=verify-full&${root}`])
    app.green(2, ["--all"], { SERVER });
  for (const [SERVER, reason] of [
    [peer.url, /no encryption/],
    [`${named}?sslmode=verify-full`, /invalid peer certificate/],
    [`${peer.url}?sslmode=verify-full&${root}`, /not valid for name/],
  ])
    assert.match(app.test(["--all"], { SERVER }).messages, reason);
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
