// Through the sandbox, each driver sees what it sees on a plain connection to Postgres.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { startPostgres } from "./support/postgres.mjs";
import { archive, project } from "./support/project.mjs";

test("drivers, random statements and malformed bytes", async (t) => {
  const [peer, app] = [await startPostgres(), project(t, archive("database/drivers"), { packages: "database" })];
  t.after(peer.stop);
  // Prisma would download the engine that migrates, which making a client does not need.
  const env = { ...app.env, PRISMA_SCHEMA_ENGINE_BINARY: "/bin/false", CHECKPOINT_DISABLE: "1" };
  execFileSync("../node_modules/.bin/prisma", ["generate"], { cwd: app.root, env });
  const run = app.test(["--workers", "1"], { PEER: peer.url });
  assert.equal(run.status, 0, run.messages);
  const names = ["pg", "postgres.js", "postgres.js 3", "Drizzle", "Kysely", "Knex", "Prisma", "sequence 24"];
  for (const name of [...names, "malformed bytes get an error", "no bytes harm the database"])
    assert.equal(run.verdicts[name], "passed", name);
});
