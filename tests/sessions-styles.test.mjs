// The app's own CSS on its way into sessions, and which tests an edit to it reruns.
import assert from "node:assert/strict";
import { test } from "node:test";
import { archive } from "./support/project.mjs";
import { API, failsWith, site } from "./support/sessions.mjs";

test("stylesheets arrive as the build would make them, in cascade order", (t) => {
  site(t, archive("sessions/stylesheets")).green(7, ["--no-server"]);
});

test("an edit to a stylesheet reruns the tests whose pages it could change", (t) => {
  const app = site(t, {
    "shared.css": "body { margin: 0 } .wide { width: 300px } .narrow { width: var(--narrow) } :root { --narrow: 50px }",
    "views.jsx": `import "./shared.css";
      export const Wide = () => <p className="wide">wide</p>;
      export const Narrow = () => <p className="narrow">narrow</p>;`,
    "views.test.js": `${API} import { Narrow, Wide } from "./views";
      test("wide", async () => equal((await app(Wide)).box("p").width, 300));
      test("narrow", async () => equal((await app(Narrow)).box("p").width, 50));
      test("reads no style", async () => equal(texts(await app(Wide), "p"), ["wide"]));`,
  });
  app.green(3);
  app.edit("shared.css", "body {", "/* a comment */ .unused { top: 0 } body {");
  assert.deepEqual(app.green(3).ran, []);
  app.edit("shared.css", "margin: 0", "margin: 1px");
  assert.deepEqual(app.green(3).ran, ["narrow", "wide"]);
  app.edit("shared.css", "--narrow: 50px", "--narrow: 60px");
  const { ran, verdicts } = app.test();
  assert.deepEqual([ran, verdicts.narrow], [["narrow"], "failed"]);
});

const TAILWINDS = {
  "Tailwind 4 through Vite": {
    "vite.config.js": `import tailwind from "@tailwindcss/vite"; export default { plugins: [tailwind()] };`,
    "src/app.css": `@import "tailwindcss";`,
  },
  "Tailwind 4 through PostCSS": {
    "postcss.config.mjs": `export default { plugins: { "@tailwindcss/postcss": {} } };`,
    "src/app.css": `@import "tailwindcss";`,
  },
  "Tailwind 3": {
    "postcss.config.js": `export default { plugins: { "tailwindcss-3": {} } };`,
    "tailwind.config.js": `export default { content: ["./src/**/*.{jsx,txt}"] };`,
    "src/app.css": "@tailwind base; @tailwind utilities;",
  },
};

for (const [name, files] of Object.entries(TAILWINDS)) {
  test(`${name} has the classes that today's files name, and no others`, (t) => {
    const app = site(t, {
      ...files,
      "index.html": `<!doctype html><script type="module" src="/src/main.jsx"></script>`,
      "src/main.jsx": `import "./app.css"; throw new Error("the entry does not run for a component");`,
      "src/views.jsx": `export const Fixed = () => <p className="h-4" />;
        export const Made = () => <p className={["h", 10].join("-")} />;`,
      "views.test.js": `${API} import { Fixed, Made } from "./src/views";
        test("fixed", async () => equal((await app(Fixed)).box("p").height, 16));
        test("made", async () => equal((await app(Made)).box("p").height, 40));`,
    });
    assert.deepEqual(app.test().verdicts, { fixed: "passed", made: "failed" });
    app.write({ "src/deep/list.txt": "", "src/deep/other.jsx": `"h-10 text-red-500"` });
    assert.deepEqual(app.green(2).ran, ["made"]);
    app.edit("src/deep/other.jsx", "h-10", "h-12");
    assert.deepEqual(app.test().verdicts, { fixed: "passed", made: "failed" });
  });
}

test("a stylesheet that cannot be built fails the tests that need it, at its line", (t) => {
  const app = site(t, {
    "broken.scss": "p {\n  width: $missing;\n}",
    "View.jsx": `import "./broken.scss"; export const View = () => <p>text</p>;`,
    "View.test.js": `${API} import { View } from "./View";
      test("reads no style", async () => equal(texts(await app(View), "p"), ["text"]));
      test("swallows it", async () => { const s = await app(View); try { s.box("p"); } catch {} });`,
  });
  failsWith(app, { "swallows it": [/Undefined variable/, /broken\.scss:2/] }, 1);
});

test("Jest's mapper keeps no plain CSS from a session, and what it does stub is not measured", (t) => {
  const app = site(t, {
    "jest.config.js": `export default { moduleNameMapper: { "\\\\.s?css$": "<rootDir>/stub.js" } };`,
    "stub.js": "",
    "plain.css": "p { width: 30px }",
    "Plain.jsx": `import "./plain.css"; export const Plain = () => <p />;`,
    "Sassy.jsx": `import "./sassy.scss"; export const Sassy = () => <p />;`,
    "views.test.js": `${API} import { Plain } from "./Plain"; import { Sassy } from "./Sassy";
      test("plain", async () => equal((await app(Plain)).box("p").width, 30));
      test("stubbed", async () => assert((await app(Sassy)).fits()));`,
  });
  failsWith(app, { stubbed: /replaces \.\/sassy\.scss with a stub/ }, 1);
});
