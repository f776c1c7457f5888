// The app's book, in Chromium: from a folder of files, and served.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { openBrowser } from "./support/browser.mjs";
import { archive, project } from "./support/project.mjs";

const SHOP = archive("check/shop");

test("the book shows pages, parts, wiring and changes, and can be searched, from a folder", async (t) => {
  const app = project(t, SHOP);
  app.command(["check", "--only", "baseline"]);
  app.edit("src/rules.ts", "<=", "<");
  app.edit("src/till.css", "120px", "500px");
  assert.equal(app.command(["book", "--out", "site"]).status, 0);
  const page = await openBrowser(t);
  const [go, text] = [
    (name) => page.locator("nav").getByRole("link", { name }).first().click(),
    (selector) => page.locator(selector).allTextContents(),
  ];
  await page.goto(pathToFileURL(app.path("site/index.html")).href);

  await page.locator(".gallery a").first().click();
  assert.deepEqual(await text(".tree a"), ["AuthProvider", "Till"]);
  assert.deepEqual(await text(".wireframe text"), ["Pay", "Pay", "Again", "Again"]);
  assert.match((await text("figcaption.warning"))[0], /390 px 40 high, past the width: button "Pay" by 110/);

  await page.locator(".tree").getByText("Till", { exact: true }).click();
  assert.deepEqual(await text("h2"), ["Facts", "Derivations", "Handlers", "Views"]);
  assert.match((await text('[id="handler-Till.pay"]'))[0], /when credit <= 4:stage := "refused"/);
  assert.deepEqual(await text("#view-Till .wireframe text"), ["Pay", "Pay"]);
  assert.match((await text("#view-Till"))[0], /<\/script><img src=x/);

  await go("rules.test.ts");
  assert.deepEqual(await text(".steps li"), ["expectequal(affordable(4, 4), true)"]);

  await go("Data wiring");
  await page.locator(".node", { hasText: "table payments" }).hover();
  assert.deepEqual(await text(".node.lit > text"), ["/", "Till.pay", "POST /api/payments", "table payments"]);

  await go("Changes");
  assert.ok((await text(".added")).includes("+ when credit <= 4:"));

  await page.keyboard.type("/refused handler");
  assert.equal((await text("#results h3 span"))[0], "handler Till.pay");
  await page.keyboard.press("Enter");
  await page.waitForURL(/#handler-Till.pay$/);
  assert.deepEqual(page.problems, []);
});

test("the book writes over nothing but its own pages", (t) => {
  const app = project(t, { ...SHOP, "site/part-mine.html": "mine" });
  assert.match(app.command(["book", "--out", "."]).output, /index.html is not a page of a book/);
  assert.equal(app.read("index.html"), SHOP["index.html"]);
  app.command(["check", "--only", "baseline"]);
  app.command(["book", "--out", "site"]);
  assert.equal(app.command(["check", "--only", "baseline"]).status, 0, "the book is no part of the app");
  fs.rmSync(app.path("server/app.ts"));
  app.command(["book", "--out", "site"]);
  assert.deepEqual(
    [fs.existsSync(app.path("site/part-server~app.ts.html")), app.read("site/part-mine.html")],
    [false, "mine"],
  );
});

test("the book is served on the app's port plus one, until it is stopped", async (t) => {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const app = project(t, { ...SHOP, "vite.config.js": `export default { server: { port: ${port - 1} } };` });
  const book = app.start(["book"]);
  t.after(() => book.kill());
  assert.match(String(await once(book.stdout, "data")), new RegExp(`http://127.0.0.1:${port}/`));
  const status = async (path, headers) =>
    (await once(http.get({ host: "127.0.0.1", port, path, headers, agent: false }), "response"))[0].resume().statusCode;
  assert.deepEqual(
    [await status("/"), await status("/../package.json"), await status("/", { host: "example.com" })],
    [200, 404, 403],
  );

  const ended = once(book, "exit");
  assert.equal(app.command(["stop", "book"]).output, "Stopped the book.\n");
  assert.deepEqual(await ended, [0, null]);
  assert.equal(app.command(["stop", "book"]).output, "No book is being served.\n");
});
