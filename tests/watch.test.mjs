// `--watch`, and the sandbox around what a save starts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { finished, until } from "./support/processes.mjs";
import { project } from "./support/project.mjs";

/** Starts watching. `next` waits for a run in which the given tests have the given statuses. */
function watch(t, app) {
  const child = app.start(["test", "--watch", "--reporter", "json"]);
  t.after(() => child.kill());
  let text = "";
  child.stdout.on("data", (chunk) => (text += chunk));
  return async function next(wanted) {
    for (;;) {
      const end = await until(`a run gives ${JSON.stringify(wanted)}`, () => text.indexOf("\n") + 1);
      const report = JSON.parse(text.slice(0, end));
      text = text.slice(end);
      const tests = report.testResults.flatMap((file) => file.assertionResults);
      const has = ([title, status]) => tests.some((it) => it.title === title && it.status === status);
      if (Object.entries(wanted).every(has))
        return tests.flatMap((it) => (it.reused || it.status === "pending" ? [] : [it.title]));
    }
  };
}

const API = 'import { assert, equal, test } from "greenroom";\n';
const FILES = {
  "src/value.ts": "export const value = () => 1;",
  "a.test.ts": `${API} import { value } from "./src/value";
    test("value", { timeout: 60_000 }, () => equal(value(), 1));
    test("other", () => assert(true));`,
};

test("each kind of save runs the tests that it touched", async (t) => {
  const app = project(t, FILES);
  const next = watch(t, app);
  await next({ value: "passed" });

  app.edit("src/value.ts", "1", "2");
  assert.deepEqual(await next({ value: "failed" }), ["value"]);

  app.write({ "src/value.ts~": "export const value = () => 3 - 2;" });
  fs.renameSync(app.path("src/value.ts~"), app.path("src/value.ts"));
  assert.deepEqual(await next({ value: "passed" }), ["value"]);

  const halfWritten = fs.openSync(app.path("src/value.ts"), "w");
  fs.writeSync(halfWritten, "export const value = (");
  await next({});
  fs.writeSync(halfWritten, ") => 4;");
  fs.closeSync(halfWritten);
  await next({ value: "failed", other: "passed" });

  app.write({ "new/deep/b.test.ts": `${API} test("new", () => assert(true));` });
  await next({ new: "passed" });

  // As in a branch switch, a folder goes and comes back among thousands of other files.
  fs.rmSync(app.path("src"), { recursive: true });
  app.write(Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`src/${index % 40}/${index}.ts`, ""])));
  app.write(FILES);
  await next({ value: "passed" });
  app.edit("src/value.ts", "1", "5");
  await next({ value: "failed" });
});

test("an earlier verdict that holds again is reported, although no file's content changed", async (t) => {
  const app = project(t, {
    "a.test.ts": `${API} import fs from "node:fs"; test("locked", () => assert(fs.existsSync("lock")));`,
  });
  const next = watch(t, app);
  for (let round = 0; round < 2; round++) {
    await next({ locked: "failed" });
    app.write({ lock: "" });
    await next({ locked: "passed" });
    fs.rmSync(app.path("lock"));
  }
});

test("a newer save cancels an older run", async (t) => {
  const app = project(t, FILES);
  const next = watch(t, app);
  await next({ value: "passed" });
  const started = `${app.root}.started`;
  app.write({
    "src/value.ts": `export const value = () => { require("node:fs").writeFileSync("${started}", ""); for (;;); };`,
  });
  await until("the endless test runs", () => fs.existsSync(started));
  app.write({ "src/value.ts": "export const value = () => 2;" });
  await next({ value: "failed" });
});

test("a save starts only what stays in the sandbox", async (t) => {
  const heard = [];
  const [mail, allowed] = ["mail", "allowed"].map((name) =>
    createServer((_, reply) => reply.end(String(heard.push(name)))),
  );
  for (const server of [mail, allowed]) await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  const [mailHost, allowedHost] = [mail, allowed].map((server) => `127.0.0.1:${server.address().port}`);
  const app = project(t, {
    ...FILES,
    "greenroom.config.ts": `export default { autoRun: { allow: ["${allowedHost}"] } };`,
  });
  const next = watch(t, app);
  await next({ value: "passed" });

  app.write({
    "new.test.ts": `${API} import { execSync } from "node:child_process"; import fs from "node:fs";
      test("mails", async () => assert(await fetch("http://${mailHost}").catch(() => "swallowed")));
      test("shells out", () => assert(execSync("touch shelled")));
      test("writes", () => assert(!fs.writeFileSync("written", "")));
      test("is allowed", async () => assert(await fetch("http://${allowedHost}")));`,
  });
  await next({ mails: "pending", "shells out": "pending", writes: "pending", "is allowed": "passed" });
  assert.deepEqual(
    [heard, fs.existsSync(app.path("shelled")), fs.existsSync(app.path("written"))],
    [["allowed"], false, false],
  );
  assert.match(
    app.command(["why", "mails"]).output,
    new RegExp(`is stale: it reaches ${mailHost}, so it runs only when asked for`),
  );

  assert.equal((await finished(app.start(["test"]))).status, 0);
  assert.ok(heard.includes("mail"), "a test that is asked for may leave the sandbox");
});

test("autoRun.limit caps a pass, and the rest stay stale", async (t) => {
  const tests = ["a", "b", "c"].map((name) => `test("${name}", () => assert(value()));`).join("\n");
  const app = project(t, {
    ...FILES,
    "a.test.ts": `${API} import { value } from "./src/value"; ${tests}`,
    "greenroom.config.ts": "export default { autoRun: { limit: 2 } };",
  });
  const next = watch(t, app);
  await next({ c: "passed" });
  app.edit("src/value.ts", "1", "2");
  assert.deepEqual(await next({ c: "pending" }), ["a", "b"]);
  assert.deepEqual(app.green(3).ran, ["c"]);
});
