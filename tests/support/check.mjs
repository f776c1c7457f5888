// `greenroom check`, as data.
import assert from "node:assert/strict";

/** The JSON report, with `changes` as "kind name" for each change. The exit status must agree with it. */
export function check(app, ...args) {
  const { status, stdout, output } = app.command(["check", "--json", ...args]);
  assert.ok(stdout, output);
  const report = JSON.parse(stdout);
  assert.equal(status, report.ok ? 0 : 1);
  return { ...report, changes: report.baseline.changed.map(({ kind, name }) => `${kind} ${name}`) };
}
