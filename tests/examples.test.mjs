// Every example passes its own tests.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { PROGRAM } from "./support/project.mjs";

const EXAMPLES = new URL("../examples/", import.meta.url);

for (const name of readdirSync(EXAMPLES)) {
  test(name, () => {
    const { status, stdout, stderr } = spawnSync(PROGRAM, ["test", "--all", "--no-server"], {
      cwd: new URL(name, EXAMPLES),
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout + stderr);
  });
}
