// Each test's database: what it undoes, what it notices, and what it says when something is wrong.
import assert from "node:assert/strict";
import { test } from "node:test";
import { archive, project } from "./support/project.mjs";

const NOTES = { "migrations/1.sql": "create table notes (id serial primary key, body text);" };
const withDrivers = (t, files) => project(t, files, { packages: "database" });

test("scopes undo what they did", (t) => withDrivers(t, archive("database/scopes")).green(18));

test("PGlite does the same, and says what one connection cannot do", (t) => {
  const app = withDrivers(t, archive("database/scopes"));
  app.env.GREENROOM_POSTGRES = "pglite";
  // On a busy machine, PGlite may need more than five seconds for a law.
  app.write({ "vitest.config.ts": "export default { test: { testTimeout: 60_000 } };" });
  app.green(18, ["--workers", "1"]);
  app.write({
    "more.test.ts": `import { sql, test } from "greenroom";
      test("listens", () => { try { sql("listen news"); } catch {} });
      test("races", { commits: true }, () => sql("select 1"));
      test("goes on", () => sql("select from notes for update skip locked"));`,
  });
  const run = app.test(["more"]);
  assert.deepEqual(run.verdicts, { listens: "failed", races: "failed", "goes on": "passed" });
  assert.match(run.messages, /LISTEN needs real commits, and PGlite has only one connection/);
});

test("what one transaction cannot do gets real commits", (t) => {
  const app = withDrivers(t, archive("database/commits"));
  app.green(14);
  assert.equal(
    app.command(["test", "--all", "--reporter", "junit", "-t", "a query beside"]).output.match(/printed once/g).length,
    1,
  );
});

test("roles and databases that a test commits are undone", (t) => {
  const app = withDrivers(t, {
    "migrations/1.sql": `create role app; create table notes ();
      do $$ begin execute format('alter database %I set search_path = app, "a b", public', current_database()); end $$;`,
    "a.test.ts": `import { equal, sql, test } from "greenroom";
      const roles = () => sql("select rolname, rolbypassrls, rolconfig from pg_roles where oid >= 16384").all();
      function change() {
        equal(roles(), [{ rolname: "app", rolbypassrls: false, rolconfig: null }]);
        sql("create role guest; grant app to guest; grant all on notes to guest; alter role app bypassrls");
        sql("alter role app set timezone = 'Asia/Tokyo'; drop role app");
        sql("create database other");
      }
      test("children", { commits: true }, () => ["first", "second"].forEach((name) => test(name, change)));
      test("again", change);
      test("settings", () => equal(sql("show search_path").first(), { search_path: 'app, "a b", public' }));
      test("the server's", () => sql("alter system set work_mem = '1MB'"));`,
  });
  const run = app.test();
  assert.deepEqual(
    Object.keys(run.verdicts).filter((name) => run.verdicts[name] !== "passed"),
    ["the server's"],
    run.messages,
  );
  assert.match(run.messages, /alter system.*would change the whole server/);
});

test("a late query is refused with its line, and a failed test shows its statements", (t) => {
  const app = withDrivers(t, {
    ...NOTES,
    "mail.ts": `import pg from "pg";
      export const pool = new pg.Pool();
      export const receipt = () => pool.query("insert into notes (body) values ('late')").catch(() => {});`,
    "timer.test.ts": `import "greenroom";
      import { expect, test } from "vitest";
      import { pool, receipt } from "./mail";
      test("pays", () => void setTimeout(receipt, 5));
      test("next", async () => {
        await new Promise((resolve) => setTimeout(resolve, 50));
        expect((await pool.query("select from notes")).rowCount).toBe(0);
      });`,
    "last.test.ts": `import { equal, sql, test } from "greenroom";
      import postgres from "postgres";
      import { receipt } from "./mail";
      test("forgets", () => void receipt());
      test("forgets another", () => void postgres()\`select 1\`.catch(() => {}));
      test("wrong", () => equal(sql("insert into notes (body) values ($1) returning id", ["hi"]).all(), []));`,
    "server.test.ts": `import http from "node:http";
      import { test } from "greenroom";
      import { pool } from "./mail";
      const server = http.createServer((_, reply) => pool.query("select 1").then(() => reply.end()));
      test("a server", async () => {
        await test("starts", () => new Promise((resolve) => server.listen(0, "127.0.0.1", resolve)));
        await test("outlives its test", () => fetch(\`http://127.0.0.1:\${server.address().port}\`));
      });`,
  });
  const run = app.test();
  assert.deepEqual(
    Object.keys(run.verdicts).filter((name) => run.verdicts[name] === "failed"),
    ["wrong"],
  );
  for (const name of ["pays", "forgets"])
    assert.match(
      run.messages,
      new RegExp(`a query arrived after "${name}" had ended: insert into notes.*\\n.*\\n(.*\\n)*?.*mail.ts:3:`),
    );
  assert.match(run.messages, /after "forgets another" had ended: select 1\n(.*\n){1,4}.*last.test.ts:5:/);
  assert.doesNotMatch(run.messages, /after "starts"/);
  assert.match(run.messages, /1\. insert into notes \(body\) values \(\$1\) returning id \["hi"\] → INSERT 0 1/);
});

test("a late query names its line through each query builder", (t) => {
  const late = {
    drizzle: "await drizzle(pool).insert(notes).values({});",
    "drizzle, returned": "return onPostgres(postgres()).select().from(notes);",
    "drizzle, in a transaction": "await drizzle(pool).transaction(async (tx) => { await tx.delete(notes); });",
    kysely: 'await new Kysely({ dialect: new PostgresDialect({ pool }) }).deleteFrom("notes").execute();',
    knex: 'await knex({ client: "pg", connection: process.env.DATABASE_URL })("notes").select();',
  };
  const senders = Object.entries(late);
  const app = withDrivers(t, {
    ...NOTES,
    "send.ts": `${senders.map(([, code], index) => `export async function send${index}() { ${code} }`).join("\n")}
      import { drizzle } from "drizzle-orm/node-postgres";
      import { pgTable, serial } from "drizzle-orm/pg-core";
      import { drizzle as onPostgres } from "drizzle-orm/postgres-js";
      import knex from "knex";
      import { Kysely, PostgresDialect } from "kysely";
      import pg from "pg";
      import postgres from "postgres";
      const [pool, notes] = [new pg.Pool(), pgTable("notes", { id: serial() })];`,
    "a.test.ts": `import { test } from "greenroom";
      import * as all from "./send";
      ${senders.map(([name], index) => `test("${name}", () => void all.send${index}().catch(() => {}));`).join("\n")}`,
  });
  const reports = app.test().messages.split("a query arrived after ");
  for (const [index, [name]] of senders.entries())
    assert.match(reports.find((text) => text.startsWith(`"${name}"`)) ?? "", new RegExp(`send.ts:${index + 1}:`), name);
});

test("a mock of all sockets never sees a driver's", (t) => {
  withDrivers(t, {
    "a.test.ts": `import net from "node:net";
      import { test } from "greenroom";
      import pg from "pg";
      import postgres from "postgres";
      net.Socket.prototype.connect = () => { throw new Error("mocked"); };
      test("connects", () => Promise.all([new pg.Pool().query("select 1"), postgres()\`select 1\`]));`,
  }).green(1);
});

test("a law that times out in the middle of a query fails", (t) => {
  const app = withDrivers(t, {
    "vitest.config.ts": "export default { test: { testTimeout: 100 } };",
    "a.test.ts": `import { gen, law } from "greenroom";
      import pg from "pg";
      const pool = new pg.Pool();
      law("slow", [gen.nat()], async () => void (await pool.query("select pg_sleep(0.03)")));`,
  });
  assert.deepEqual(app.test().verdicts, { slow: "failed" });
});

test("a statement that never ends costs only its own test", (t) => {
  const app = withDrivers(t, {
    "slow.test.ts": `import { equal, sql, test } from "greenroom";
      import pg from "pg";
      import postgres from "postgres";
      test("waits", { timeout: 100 }, () => new pg.Pool().query("select pg_sleep(600)").catch(() => {}));
      test("blocks", { timeout: 100 }, () => sql("select pg_sleep(600)"));
      test("cancels", async () => {
        const query = postgres()\`select pg_sleep(600)\`.execute();
        setTimeout(() => query.cancel(), 300);
        equal(await query.catch((error) => error.code), "57014");
      });`,
  });
  assert.deepEqual(app.test().verdicts, { waits: "failed", blocks: "failed", cancels: "passed" });
});

test("a session waits for its queries, and a failed action names the tables that it left changed", (t) => {
  const app = withDrivers(t, {
    "migrations/1.sql": "create table orders (id serial); create table stock (n int); insert into stock values (1);",
    "greenroom.config.ts": 'export default { server: "./server.ts" };',
    "server.ts": `import pg from "pg";
      const pool = new pg.Pool();
      export default async (request: Request) => {
        const text = await request.text();
        if (text) return pool.query(text).catch(() => {}).then(() => new Response(null, { status: 500 }));
        void pool.query("select pg_sleep(0.05)").then(() => pool.query("insert into orders default values"));
        return new Response();
      };`,
    "Shop.tsx": `export function Shop({ body = "" }) {
        const send = async () => { if (!(await fetch("/", { method: "POST", body })).ok) throw new Error("refused"); };
        return <button onClick={send}>Send</button>;
      }`,
    "shop.test.ts": `import { app, equal, sql, test } from "greenroom";
      import { Shop } from "./Shop";
      const send = async (body: string) => (await app(Shop, { props: { body } })).click("button");
      for (const commits of [false, true]) {
        test(\`commits: \${commits}\`, { commits }, async () => {
          await send("");
          equal(sql("select from orders").all().length, 1);
          equal((await send("update stock set n = 0; delete from orders")).left, ["orders", "stock"]);
          equal((await send("insert into orders default values; select 1 / 0")).left, []);
          equal((await send("update stock set n = 5; update stock set n = 0")).left, []);
        });
      }`,
  });
  app.green(2);
});
