// The dashboard, in a real Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { openBrowser } from "./support/browser.mjs";
import { dev, SHOP } from "./support/dev.mjs";
import { until } from "./support/processes.mjs";
import { project } from "./support/project.mjs";

async function open(t, files, options) {
  const app = project(t, files, options);
  const [server, page] = await Promise.all([dev(t, app), openBrowser(t)]);
  await page.goto(server.link);
  const row = (name, status) => page.getByRole("treeitem", { name: `${status} ${name}`, exact: true });
  return { app, server, page, row, inspector: page.getByRole("article") };
}

test("save, grey, red, mend, green", async (t) => {
  const { app, page, row, inspector } = await open(t, {
    ...SHOP,
    // While this file is there the test cannot end, which holds the dot still for long enough to see.
    "hold.ts": 'import fs from "node:fs"; export const hold = () => { while (fs.existsSync("busy")); };',
    "price.test.ts": `${SHOP["price.test.ts"]}import { hold } from "./hold"; hold();`,
  });
  await row("half", "passed").waitFor();
  await page.getByRole("status").and(page.locator("[aria-busy=false]")).getByText("2 tests").waitFor();
  app.write({ busy: "" });
  app.edit("price.ts", "1.25", "1.5");
  await page.locator(".row:is([data-status=stale], [data-status=running])", { hasText: "gross" }).waitFor();
  app.remove("busy");
  await row("gross", "failed").waitFor();
  await page.getByRole("status").getByText("1 failed").waitFor();

  // The first failure is opened unasked.
  await inspector.locator(".cause", { hasText: "total: gross(8)" }).waitFor();
  await inspector.locator(".received", { hasText: "12" }).waitFor();
  await inspector.locator(".expected", { hasText: "10" }).waitFor();
  await inspector.getByRole("row", { name: "price.ts gross" }).waitFor();
  const link = await inspector.getByRole("link", { name: "price.test.ts:3" }).first().getAttribute("href");
  assert.equal(link, `vscode://file${app.path("price.test.ts")}:3:1`);

  app.edit("price.ts", "1.5", "5 / 4");
  await row("gross", "passed").waitFor();
  await inspector.getByText("gross in price.ts changed").first().waitFor();
  await inspector.getByRole("img", { name: "failed" }).first().waitFor();
  assert.deepEqual([page.problems, page.url().includes("token")], [[], false]);
});

test("both buttons, the keys, and names that are markup", async (t) => {
  const markup = `<img src=x onerror="throw new Error('ran')"><b>bold</b>`;
  const writes = (name, file) => `test(${JSON.stringify(name)}, () => fs.appendFileSync("${file}", "x"));`;
  const { app, page, row, inspector } = await open(t, {
    "a.test.ts": `import fs from "node:fs"; import { errorf, test } from "greenroom";
      ${writes("one", "one.log")} ${writes(markup, "two.log")}
      test("loud", () => { console.log(${JSON.stringify(markup)}); errorf(${JSON.stringify(markup)}); });`,
  });
  await inspector.locator(".message", { hasText: markup }).waitFor();
  await row(markup, "stale").click();
  await inspector.getByRole("heading", { name: markup }).waitFor();
  await page.getByRole("button", { name: "Run this test" }).click();
  await row(markup, "passed").waitFor();
  await row("one", "stale").waitFor();
  await page.getByRole("button", { name: "Run all" }).click();
  await row("one", "passed").waitFor();
  await until("both have run", () => app.read("two.log") === "xx");

  await page.keyboard.press("/");
  await page.keyboard.type("ONE a.test");
  await row("loud", "failed").waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await page.keyboard.press("r");
  await until("it has run", () => app.read("one.log") === "xx");
  await page.getByRole("searchbox").fill("");
  await page.getByRole("button", { name: "failed 1" }).click();
  assert.deepEqual(await page.locator(".row .name").allTextContents(), ["a.test.ts", "loud"]);
  assert.deepEqual([await page.locator("img").count(), page.problems], [0, []]);
});

test("it comes back after a restart, and draws only the rows in view", async (t) => {
  const { app, server, page, row } = await open(t, {
    "many.test.ts": 'import { test } from "vitest"; for (let n = 0; n < 5000; n++) test(`case ${n}`, () => {});',
  });
  await row("many.test.ts", "passed").click();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("End");
  await row("case 4999", "passed").waitFor();
  assert.ok((await page.getByRole("treeitem").count()) < 80);

  await server.stop();
  await page.getByRole("alert").getByText("Waiting for").waitFor();
  const { link } = await dev(t, app, new URL(server.url).port);
  await page.getByRole("alert").getByText("Open the link").waitFor();
  await page.goto(link);
  await page.getByRole("alert").waitFor({ state: "hidden" });
  await row("case 4999", "passed").waitFor();
});

test("a UI test shows each step with its page, which stays inert", async (t) => {
  const { page, row, inspector } = await open(t, {
    "note.css": "output { color: rgb(1, 2, 3) }",
    "Note.tsx": `import { useState } from "react"; import "./note.css";
      const markup = { __html: "<img src='/spy.png' onerror='parent.document.title = 1'>" };
      export function Note() {
        const [text, setText] = useState("");
        return <div><input aria-label="Note" onChange={(event) => setText(event.target.value)} /><output>{text}</output><i dangerouslySetInnerHTML={markup} /></div>;
      }`,
    "Note.test.ts": `import { app, sql, test } from "greenroom"; import { Note } from "./Note";
      test("writes", async () => {
        const note = await app(Note);
        await note.change({ label: "Note" }, "first");
        await note.change({ label: "Note" }, "second");
        sql("select $1::int", [7]);
      });`,
  });
  const responses = [];
  page.on("response", (response) => responses.push(response.url()));
  await row("writes", "passed").click();
  const shown = inspector.locator("iframe").contentFrame();
  await shown.locator("output", { hasText: "second" }).waitFor();
  await inspector.getByRole("button", { name: /first/ }).click();
  await shown.locator("output", { hasText: "first" }).waitFor();
  assert.equal(await shown.locator("input").inputValue(), "first");
  assert.equal(await shown.locator("output").evaluate((output) => getComputedStyle(output).color), "rgb(1, 2, 3)");
  await inspector.getByRole("row", { name: "select $1::int$1 = 7 SELECT 1" }).waitFor();
  assert.deepEqual([responses.filter((url) => url.includes("spy")), await page.title()], [[], "✓ app · greenroom"]);
});

test("the inspector lists a test's requests, and links its files to the book while that is served", async (t) => {
  const { app, page, row, inspector } = await open(t, {
    "greenroom.config.js": 'export default { server: "./server.js" };',
    "server.js": 'export default ({ url }) => new Response("", { status: url.endsWith("/stock") ? 200 : 404 });',
    "Shop.jsx": `const load = () => fetch("/stock").then(() => fetch("/orders/7", { method: "DELETE" }));
      export const Shop = () => <button onClick={load}>Load</button>;`,
    "Shop.test.js": `import { app, test } from "greenroom"; import { Shop } from "./Shop";
      test("loads", async () => void (await (await app(Shop)).click({ name: "Load" })));`,
  });
  await row("loads", "passed").click();
  await inspector.getByRole("row", { name: "GET /stock 200" }).waitFor();
  await inspector.locator("tr.bad", { hasText: "DELETE /orders/7" }).getByText("404").waitFor();
  await inspector.getByText("these link to its chapters").waitFor();

  const book = app.start(["book", "--port", "0"]);
  t.after(() => book.kill());
  await once(book.stdout, "data");
  await page.reload();
  await row("loads", "passed").click();
  const link = inspector.getByRole("row", { name: /^Shop\.jsx/ }).getByRole("link", { name: "book" });
  await page.goto(await link.getAttribute("href"));
  await page.getByRole("heading", { name: "Shop" }).first().waitFor();
});
