// Every example passes its own tests.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { PROGRAM } from "./support/project.mjs";

const EXAMPLES = new URL("../examples/", import.meta.url);

/** The main example also passes on its production build, and in a browser. */
const runs = [...readdirSync(EXAMPLES).map((name) => [name]), ["booking", "--compiled"], ["booking", "--served"]];

for (const [name, ...level] of runs) {
  test([name, ...level].join(" "), () => {
    const { status, stdout, stderr } = spawnSync(PROGRAM, ["test", "--all", "--no-server", ...level], {
      cwd: new URL(name, EXAMPLES),
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout + stderr);
  });
}
