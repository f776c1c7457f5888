// What is written to snapshot files and into tests, and what is never removed from them.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { project } from "./support/project.mjs";

const CONFIG = { "vitest.config.ts": "export default { test: { globals: true } };" };
const ONCE = ["--no-server"];

test("an inline snapshot is written at its call, whatever comes before it", (t) => {
  const source = (...[a, b, c, d]) =>
    [
      `test("first", () => expect("é😀" as string).toMatchInlineSnapshot(${a}));`,
      "interface Unused { text: string }",
      'test("second", async () => {',
      "  await expect<object>(Promise.resolve(1))",
      `    .resolves.toMatchInlineSnapshot(${b});`,
      `  expect(2).toMatchInlineSnapshot(${c}); expect(() => { throw new Error("no"); }).toThrowErrorMatchingInlineSnapshot(${d});`,
      "});",
    ].join("\n");
  const forms = (text) => ({
    "a.test.ts": text,
    "b.test.tsx": `\uFEFF${text}`,
    "c.test.ts": text.replaceAll("\n", "\r\n"),
  });
  const app = project(t, { ...CONFIG, ...forms(source("", "", "`1`", "")) });
  app.green(6, [...ONCE, "-u"]);
  for (const [file, text] of Object.entries(forms(source('`"é😀"`', "`1`", "`2`", "`[Error: no]`"))))
    assert.equal(app.read(file), text);
  app.green(6, ONCE, { CI: "1" });
});

test("snapshots are compared, updated and pruned, and those of tests that did not run are kept", (t) => {
  const stored = "__snapshots__/a.test.ts.snap";
  const entries = (...names) => names.map((name) => `\nexports[\`${name} 1\`] = \`1\`;\n`).join("");
  const header = "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n";
  const app = project(t, {
    ...CONFIG,
    [stored]: header + entries("changed", "gone", "skipped", "skipped > hint"),
    "a.test.ts": `
      test("changed", () => expect(2).toMatchSnapshot());
      test("raw", () => expect("text").toMatchFileSnapshot("./raw.txt"));
      test.skip("skipped", () => {});`,
  });
  assert.deepEqual(app.test(ONCE, { CI: "1" }).verdicts, { changed: "failed", raw: "failed", skipped: "skipped" });
  assert.equal(fs.existsSync(app.path("raw.txt")), false);

  const before = app.read(stored);
  app.test([...ONCE, "-u", "-t", "raw"]);
  assert.deepEqual([app.read("raw.txt"), app.read(stored)], ["text", before]);
  app.edit("a.test.ts", "test.skip", "throw 1; test.skip");
  app.test([...ONCE, "-u"]);
  assert.equal(app.read(stored), before);

  app.edit("a.test.ts", "throw 1;", "");
  assert.equal(app.test([...ONCE, "-u"]).status, 0);
  assert.equal(
    app.read(stored),
    header + entries("changed").replace("`1`", "`2`") + entries("skipped > hint", "skipped"),
  );
  app.write({ "raw.txt": "edited" });
  assert.equal(app.test(ONCE).verdicts.raw, "failed");
});
