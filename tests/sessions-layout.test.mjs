// Boxes, visibility and reach in sessions, for tests and for the app's own code.
import assert from "node:assert/strict";
import { test } from "node:test";
import { archive } from "./support/project.mjs";
import { failsWith, site } from "./support/sessions.mjs";

test("tests and apps read real boxes and styles", (t) => {
  site(t, archive("sessions/layout")).green(11, ["--no-server"]);
});

test("what a person could not click, and what is not modelled, fails with its cause", (t) => {
  const app = site(t, archive("sessions/obstacles"));
  const refused = [/column-count|columns/, /div\.news \(Page\.jsx:\d+\)/, /--served/];
  const failures = {
    covered: /it is covered by div\.veil \(Page\.jsx:\d+\)/,
    "hidden by a stylesheet": /it is hidden/,
    "no box": /it has no box/,
    "cut off": /it is cut off by div\.window/,
    "a refusal that the test swallows": refused,
    "a refusal that the app swallows": refused,
    "a stylesheet on another host": /the stylesheet https:\/\/styles\.invalid\/all\.css/,
    "too wide": /with the offender marked/,
  };
  failsWith(app, failures, 1);
  const { messages } = app.test(["--no-server", "-t", "too wide"]);
  assert.match(app.read(/marked: (\S+\.svg)/.exec(messages)[1]), /<svg[^]*<rect/);
});

test("a script can size a text area by its text, and edit a rule in place", (t) => {
  site(t, {
    "Notes.jsx": `const fit = (area) => void (area && (area.style.height = area.scrollHeight + "px"));
      const rule = () => document.querySelector("style").sheet.cssRules[0];
      const widen = () => { rule().style.paddingLeft = "7px"; rule().style.setProperty("width", "90px"); };
      export const Notes = () => <div>
        <style>{"p { width: 10px } textarea { height: 0; overflow: hidden; padding: 0; border: 0; font: 16px/23px Arial }"}</style>
        <textarea ref={fit} defaultValue={"x\\ny\\nz"} /><p /><button onClick={widen}>Widen</button>
      </div>;`,
    "notes.test.js": `import { app, equal, test } from "greenroom"; import { Notes } from "./Notes";
      test("notes", async () => {
        const s = await app(Notes);
        equal([s.box("textarea").height, s.box("p").width], [69, 10]);
        await s.click({ name: "Widen" });
        equal([s.box("textarea").height, s.box("p").width], [69, 97]);
      });`,
  }).green(1, ["--no-server"]);
});
