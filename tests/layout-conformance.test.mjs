// Sessions beside Chromium, on the pages in tests/conformance. `UPDATE_GENERATED=1` rewrites the scores there.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { askChromium } from "./conformance/chromium.mjs";
import { markdown, score, share } from "./conformance/score.mjs";
import { assets, documentOf, HEIGHT, pages, WIDTHS } from "./conformance/site.mjs";
import { project } from "./support/project.mjs";

const here = (file) => new URL(`conformance/${file}`, import.meta.url);

const MAIN = `import documents from "./documents.json";
export { measure } from "./measure.js";
const { head, body } = new DOMParser().parseFromString(documents[location.pathname.slice(1)], "text/html");
document.head.append(...head.childNodes);
document.body.replaceChildren(...body.childNodes);`;

const SESSIONS = `import fs from "node:fs";
import { app, test } from "greenroom";
import documents from "./documents.json";
for (const name of Object.keys(documents))
  for (const width of ${JSON.stringify(WIDTHS)})
    test(name + " " + width, { timeout: 60_000 }, async () => {
      const s = await app("/" + name, { width, height: ${HEIGHT} });
      const { measure } = await s.import("./main.js");
      fs.writeFileSync("answers/" + name + " " + width, JSON.stringify({ boxes: measure(), fits: s.fits() }));
    });`;

test("boxes are within 2 px of Chromium's, and fits is never wrong", async (t) => {
  const bodies = pages();
  const documents = Object.fromEntries([...bodies].map(([name, body]) => [name, documentOf(name, body)]));
  const served = Object.entries(await assets([...bodies.values()]));
  served.push(...Object.entries(documents).map(([name, html]) => [`${name}.html`, html]));
  const files = {
    ...Object.fromEntries(served.map(([name, content]) => [`public/${name}`, content])),
    "index.html": '<!doctype html><html lang="en"><script type="module" src="/main.js"></script>',
    "documents.json": JSON.stringify(documents),
    "main.js": MAIN,
    "measure.js": fs.readFileSync(here("measure.js")),
    "pages.test.js": SESSIONS,
  };
  const app = project(t, files, { packages: "conformance" });
  fs.mkdirSync(app.path("answers"));

  const chromium = await askChromium(app.path("public"), [...bodies.keys()]);
  const { messages } = app.test(["--no-server"]);
  const answered = fs.readdirSync(app.path("answers")).map((name) => [name, JSON.parse(app.read(`answers/${name}`))]);
  const scores = score(chromium.answers, Object.fromEntries(answered));
  const report = markdown(scores, chromium.version);
  if (process.env.UPDATE_GENERATED) fs.writeFileSync(here("scores.md"), report);

  const { count, matched } = share(scores);
  t.diagnostic(`${matched} of ${count} boxes match`);
  assert.ok(bodies.size >= 40 && matched >= 0.95 * count, `${messages}\n${report}`);
  assert.deepEqual(
    scores.filter(({ isFitsRight }) => !isFitsRight).map(({ page }) => page),
    [],
    messages,
  );
});
