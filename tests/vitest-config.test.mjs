// Settings that are refused, edits that only a plugin can see, and the defaults of Vitest 5.
import assert from "node:assert/strict";
import { test } from "node:test";
import { project } from "./support/project.mjs";

const ONCE = ["--no-server"];

test("a project that cannot be honoured is named, and can be left out", (t) => {
  const app = project(t, {
    "vitest.config.ts": `export default { test: { projects: [
      { test: { name: "unit", globals: true } },
      { test: { name: "stories", browser: { enabled: true } } },
    ] } };`,
    "a.test.ts": 'test("sum", () => expect(1 + 1).toBe(2));',
  });
  const { status, output } = app.command(["test", ...ONCE]);
  assert.equal(status, 2);
  assert.match(output, /`test\.browser\.enabled` is a setting that greenroom cannot honour[^]*vitest\.config\.ts:3/);
  for (const name of ["unit", "!stories"]) app.green(1, [...ONCE, "--project", name]);
});

test("an edit to a file that a plugin read is noticed", (t) => {
  const app = project(t, {
    "vite.config.ts": `
      import { readFileSync } from "node:fs";
      const motto = {
        name: "motto",
        resolveId: (id) => (id === "virtual:motto" ? "\\0motto" : null),
        load: (id) => (id === "\\0motto" ? "export default " + JSON.stringify(readFileSync("motto.txt", "utf8")) : null),
      };
      export default { plugins: [motto], test: { globals: true } };`,
    "motto.txt": "old",
    "a.test.ts": 'import motto from "virtual:motto"; test("motto", () => expect(motto).toBe("old"));',
  });
  app.green(1, ONCE);
  assert.deepEqual(app.green(1, ONCE, { OLDPWD: "/elsewhere", UNREAD: "1" }).ran, []);
  app.write({ "motto.txt": "new" });
  assert.deepEqual(app.test(ONCE).verdicts, { motto: "failed" });
});

test("standard decorators with no compiler for them are named as the cause", (t) => {
  const app = project(t, { "a.test.ts": "@((value) => value) class Marked {}" }, { packages: "none" });
  assert.match(app.test(ONCE).messages, /standard decorators[^]*install --save-dev esbuild/);
});

// Vitest 5 cannot be installed on the oldest Node that greenroom supports, and only its version is needed here.
test("a project on Vitest 5 gets that version's rules", (t) => {
  const app = project(t, {
    "node_modules/vitest/package.json": '{ "name": "vitest", "version": "5.0.0" }',
    "vitest.config.ts": 'export default { test: { globals: true, projects: [{ test: { name: "inherits" } }] } };',
    "nested.test.ts": 'test("nested", () => { vi.mock("node:os"); });',
    "a.test.ts": `
      const called = vi.fn();
      called();
      test("cleared", () => expect(called).not.toHaveBeenCalled());
      test("any message", () => expect(() => { throw new Error("text"); }).toThrow(""));
      test("not awaited", () => void expect(Promise.resolve(1)).resolves.toBe(1));
      test("slow poll", () => expect.poll(() => new Promise((done) => setTimeout(done, 50, 1)), { timeout: 5 }).toBe(1));
      test.each([{ id: "a", size: 2 }])("row %# $id $size", ({ size }) => expect(size).toBe(2));
      test("when", () => {
        const mock = vi.fn(() => "other");
        const chain = vi.when(mock).calledWith(1).thenReturn("always").thenReturnOnce("once");
        expect(chain).not.toHaveBeenExhausted();
        expect([mock(1), mock(1), mock(2)]).toEqual(["once", "always", "other"]);
        expect(chain).toHaveBeenExhausted();
      });`,
  });
  const { verdicts, messages } = app.test(ONCE);
  const failed = Object.keys(verdicts).filter((title) => verdicts[title] !== "passed");
  assert.deepEqual(
    [failed, verdicts["row 0 a 2"], Object.keys(verdicts).length],
    [["not awaited", "slow poll"], "passed", 6],
  );
  assert.match(messages, /nested\.test\.ts calls vi\.mock.*outside its top level/);

  app.edit("vitest.config.ts", "globals", "fromALaterRelease");
  assert.match(app.test(ONCE).messages, /`test\.fromALaterRelease` is not a setting that greenroom knows/);
});

test("a save of a Vue component is seen in all its parts, by the same plugins", (t) => {
  const app = project(t, {
    "vite.config.ts": `
      import vue from "@vitejs/plugin-vue";
      const id = { name: "id", transform: (text, id) => (id.endsWith(".vue") ? text.replace("PID", process.pid) : null) };
      export default { plugins: [vue(), id], test: { globals: true, css: true, environment: "jsdom" } };`,
    "Note.vue": `<script lang="tsx">export default { name: "one" }</script>
      <template><p>PID</p></template><style>p { width: 1px }</style>`,
    "a.test.ts": `
      import { mount } from "@vue/test-utils";
      import Note from "./Note.vue";
      test([Note.name, document.querySelector("style").textContent.match(/\\dpx/), mount(Note).text()].join(" "), () => {});`,
  });
  const [[first]] = Object.entries(app.green(1).verdicts);
  const [, pid] = /^one 1px (\d+)$/.exec(first);
  app.edit("Note.vue", "1px", "2px");
  assert.deepEqual(app.green(1).ran, [`one 2px ${pid}`]);
  app.edit("Note.vue", "one", "two");
  assert.deepEqual(app.green(1).ran, [`two 2px ${pid}`]);
});
