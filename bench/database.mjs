// Tests on Postgres: what isolating one costs, and 500 of them beside Vitest with TRUNCATE between tests.
// Ten times the size is `--tests 5000 --files 250 --tables 200 --migrations 500 --no-peers`.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { startPostgres } from "../tests/support/postgres.mjs";
import { readOptions } from "./lib/options.mjs";
import { reportFile, withProject } from "./lib/projects.mjs";
import { vitest } from "./lib/runners.mjs";
import { beside, medianOf, printTable, progress, time } from "./lib/table.mjs";
import { count, greenroomVerdicts, runForVerdicts } from "./lib/verdicts.mjs";

const options = readOptions({ runs: 3, tests: 500, files: 25, tables: 20, migrations: 1 });
const booking = { name: "database", folder: path.join(import.meta.dirname, "../examples/booking") };
const [TESTS, SCOPES, CPUS] = [options.tests, 2000, os.availableParallelism()];

if (!fs.existsSync(path.join(booking.folder, "node_modules/pg")))
  throw new Error("the example is not installed: run `npm ci --prefix examples/booking` first");

const range = (length) => Array.from({ length }, (_, index) => index);
const tables = range(options.tables).map((index) => `t${index}`);
const schema = tables.map((name) => `create table ${name} (id serial primary key, name text not null, amount int);`);

const later = (index) => [
  `migrations/${index + 2}.sql`,
  `alter table ${tables[index % tables.length]} add column c${index} text;`,
];

const APP = {
  ...Object.fromEntries(range(options.migrations - 1).map(later)),
  "package.json": '{ "type": "module" }',
  "migrations/1.sql": schema.join("\n"),
  "db.ts": `import pg from "pg";
    export const pool = new pg.Pool();`,
};

const testFile = (tests) => `import { expect, test } from "vitest";
  import { pool } from "./db";
  test.each(${JSON.stringify(range(tests))})("five queries %i", async (index) => {
    const table = "t" + (index % ${tables.length});
    const { rows } = await pool.query(\`insert into \${table} (name, amount) values ($1, 1) returning id\`, ["first"]);
    await pool.query(\`insert into \${table} (name, amount) values ($1, 2)\`, ["second"]);
    await pool.query(\`update \${table} set amount = amount + 10 where id = $1\`, [rows[0].id]);
    expect((await pool.query(\`select sum(amount)::int from \${table}\`)).rows).toEqual([{ sum: 13 }]);
    expect((await pool.query(\`delete from \${table} where id = 2\`)).rowCount).toBe(1);
  });`;
const files = range(options.files).map((index) => [`${index}.test.ts`, testFile(TESTS / options.files)]);

function write(cwd, entries) {
  fs.mkdirSync(path.join(cwd, "migrations"), { recursive: true });
  for (const [name, text] of Object.entries({ ...APP, ...entries })) fs.writeFileSync(path.join(cwd, name), text);
}

/** A run counts only if every test ran and passed. */
async function checked(tests, once) {
  const report = await once();
  const passed = count(report, ({ status, reused }) => status === "passed" && !reused);
  if (passed !== tests) throw new Error(`${passed} of ${tests} tests ran and passed`);
  return report.ms;
}

/** The first run makes the template and fills the caches, and is not timed. */
async function timeOwn(cwd, tests, ...flags) {
  const once = () => checked(tests, () => greenroomVerdicts(cwd, ["--all", ...flags], options));
  await once();
  return medianOf(options.runs, once);
}

/** The same inserts, each in a child of its own and all in one test. The first also pays for reporting each child. */
async function measureIsolation(cwd) {
  const loop = (step) => `import { test } from "greenroom";
    import { pool } from "./db";
    const insert = () => pool.query("insert into t0 (name) values ($1)", ["a"]);
    test("all", { timeout: 60_000 }, async () => { for (let index = 0; index < ${SCOPES}; index++) await ${step}; });`;
  write(cwd, { "apart.test.ts": loop("test(String(index), insert)"), "together.test.ts": loop("insert()") });
  const [apart, together] = [await timeOwn(cwd, SCOPES + 1, "apart"), await timeOwn(cwd, 1, "together")];
  const each = (ms) => `${(ms / SCOPES).toFixed(2)} ms`;
  return { "Isolating one test": each(apart - together), "One insert through the sandbox": each(together) };
}

/** Its server is running already and does not sync, and each worker has a database of its own. It runs once. */
async function measurePeer(cwd) {
  write(cwd, {
    ...Object.fromEntries(files),
    "vitest.config.ts": 'export default { test: { setupFiles: "./setup.ts" } };',
    "setup.ts": `import { afterAll, beforeEach } from "vitest";
      import { pool } from "./db";
      process.env.PGDATABASE = "worker" + process.env.VITEST_POOL_ID;
      beforeEach(() => pool.query("truncate ${tables.join(", ")} restart identity").then(() => {}));
      afterAll(() => pool.end());`,
  });
  const server = await startPostgres();
  try {
    for (const worker of range(CPUS)) {
      server.psql(`create database worker${worker + 1} owner dev`);
      server.psql(`set role dev; ${schema.join(" ")}`, `worker${worker + 1}`);
    }
    const { hostname: PGHOST, port: PGPORT, username: PGUSER, password: PGPASSWORD } = new URL(server.url);
    const command = vitest("run", "--reporter=json", `--maxWorkers=${CPUS}`, `--outputFile=${reportFile(cwd)}`);
    const env = { PGHOST, PGPORT, PGUSER, PGPASSWORD };
    return await checked(TESTS, () => runForVerdicts(cwd, { ...command, env }, options));
  } finally {
    await server.stop();
  }
}

progress("isolation");
printTable(`With ${tables.length} tables`, [await withProject(booking, measureIsolation)]);

progress(`${TESTS} tests`);
const [served, alone] = await withProject(booking, async (cwd) => {
  write(cwd, { ...Object.fromEntries(files), "greenroom.config.ts": "export default { database: {} };" });
  const withoutServer = await timeOwn(cwd, TESTS, "--no-server");
  return [await timeOwn(cwd, TESTS), withoutServer];
});
const peer = options.peers ? await withProject(booking, measurePeer) : undefined;
printTable(`${TESTS} tests of five queries, in ${options.files} files`, [
  { greenroom: `${time(served)}, on a warm server`, "Vitest with TRUNCATE": beside(peer, served) },
  { greenroom: `${time(alone)}, with no server, starting Postgres`, "Vitest with TRUNCATE": beside(peer, alone) },
]);
