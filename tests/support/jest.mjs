// Jest itself, for the projects whose results must be its own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";

export function runJest(app, ...flags) {
  const args = ["../node_modules/jest/bin/jest.js", "-i", "--json", "--cacheDirectory", app.path("../cache"), ...flags];
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: app.root, env: app.env, encoding: "utf8" });
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}
