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

test("a page has images that load, text as it is shown, and links that scroll", (t) => {
  site(t, {
    "public/a.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"/>',
    "Page.jsx": `import { useState } from "react";
      export function Page() {
        const [heard, setHeard] = useState([]);
        const hear = ({ type, target }) => setHeard((all) => [...all, type + " " + target.complete]);
        return <div>
          {["/a.svg", "/gone.svg", "https://images.invalid/a.png"].map((src) => <img key={src} src={src} style={{ width: 9, height: 9 }} onLoad={hear} onError={hear} />)}
          <div id="text"> One <i hidden>no</i> <b style={{ textTransform: "uppercase" }}>two</b><p>Three<br /> four</p></div>
          <a href="#é">Jump</a><h2 id="é" style={{ margin: "2000px 0", scrollMargin: 30 }}>End</h2>
          <button popoverTarget="menu">Menu</button><div id="menu" popover="auto" style={{ width: 200, height: 100 }} />
        </div>;
      }
      export const text = () => document.getElementById("text").innerText;
      export function widths() {
        const [range, word] = [document.createRange(), document.querySelector("b")];
        range.selectNodeContents(word);
        return [range, word].map((it) => it.getBoundingClientRect().width);
      }`,
    "page.test.js": `import { app, equal, test } from "greenroom"; import { Page } from "./Page";
      test("page", async () => {
        const s = await app(Page);
        const { text, widths } = await s.import("./Page");
        equal([s.state.heard, text(), widths()[0]], [["load true", "error true"], "One TWO\\n\\nThree\\nfour", widths()[1]]);
        await s.click({ name: "Jump" });
        equal(Math.round(s.box("h2").y), 30);
        await s.click({ name: "Menu" });
        equal(s.box("#menu"), { x: 533, y: 343, width: 214, height: 114 });
        await s.press("Escape");
        equal(s.box("#menu").width, 0);
      });`,
  }).green(1, ["--no-server"]);
});
