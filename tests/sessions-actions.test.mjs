// Actions, queries, state by name, time, and what component kits need of a browser.
import { test } from "node:test";
import { API, failsWith, site } from "./support/sessions.mjs";

test("actions are those of a person, and state has its source name", (t) => {
  const app = site(t, {
    "views.tsx": `
      import { Component, lazy, memo, StrictMode, Suspense, useCallback, useEffect, useReducer, useState, useTransition } from "react";
      function useToggle() { const [isOn, setIsOn] = useState(false); return [isOn, () => setIsOn(!isOn)]; }
      const Field = ({ label, ...rest }) => <label>{label}<input {...rest} /></label>;
      export const Row = memo(({ name }) => {
        const [count, add] = useReducer((n, by) => n + by, 0);
        return <li aria-label={name}><button onClick={() => add(1)}>More</button></li>;
      });
      export function Form() {
        const [name, setName] = useState("");
        const [log, setLog] = useState([]);
        const [dark, toggle] = useToggle();
        const [, startTransition] = useTransition();
        const shout = name.toUpperCase();
        const note = useCallback((line) => startTransition(() => setLog((all) => [...all, line])), []);
        const guard = (handler) => (event) => { event.preventDefault(); handler(event); };
        const save = (event) => note([...new FormData(event.target)].map(([k, v]) => k + "=" + (v.name ?? v)).join("&"));
        return <form onSubmit={guard(save)}>
          <h1>Save</h1>
          <Field label="Name" name="name" maxLength={5} value={name} onChange={(e) => setName(e.target.value)} onBlur={() => note("left")} />
          <label>Size <select name="size"><option value="s">Small</option><option value="l">Large</option></select></label>
          <input aria-label="Photo" type="file" name="photo" hidden />
          <input aria-label="Dark" type="checkbox" checked={dark} onChange={toggle} />
          <fieldset disabled><button type="button" onClick={() => note("never")}>Locked</button></fieldset>
          <div hidden><button>Secret</button></div>
          <button>Save</button>
          <ul><Row name="a" /><Row name="b" /></ul>
        </form>;
      }
      export const Strict = ({ children }) => <StrictMode><section>{children}</section></StrictMode>;
      export class Old extends Component {
        state = { clicks: 0 };
        bump = () => this.setState({ clicks: this.state.clicks + 1 });
        render() { return <button onClick={this.bump}>Bump</button>; }
      }
      const Late = lazy(async () => ({ default: () => <p>ready</p> }));
      export const Waits = () => <Suspense fallback="waiting"><Late /></Suspense>;
      export function Spin() { const [n, setN] = useState(0); useEffect(() => setN(n + 1)); return <p>{n}</p>; }
      export function Poll() { useEffect(() => { const again = () => setTimeout(again, 0); again(); }, []); return null; }`,
    "views.test.tsx": `${API}
      import { useState } from "react";
      import { Form, Old, Poll, Spin, Strict, Waits } from "./views";
      function Local({ from }) { const [n, setN] = useState(from); return <button onClick={() => setN(n + 1)}>Up</button>; }
      test("a form", async () => {
        const s = await app(Form, { wrapper: Strict });
        await s.change({ state: "name" }, "abcdefg");
        await s.press("Backspace");
        await s.press("xy");
        equal([s.state.name, s.state.shout, texts(s, "section h1")], ["abcdx", "ABCDX", ["Save"]]);
        await s.blur({ label: "Name" });
        await s.change({ label: "Size" }, "Large");
        await s.change({ label: "Photo" }, new File(["x"], "me.png"));
        await s.change({ label: "Dark" }, true);
        equal(await s.click({ name: "Locked" }), { ok: true });
        await s.click({ name: "Save" });
        await s.click({ handler: "save" });
        await s.submit({ handler: "save" });
        await s.call("note", "called");
        const sent = "name=abcdx&size=l&photo=me.png";
        equal([s.state.log, s.state.dark, s.stateOf("useToggle").isOn], [["left", sent, sent, sent, "called"], true, true]);
      });
      test("suspense", async () => equal((await app(Waits)).html(), "<p>ready</p>"));
      test("a class", async () => {
        const s = await app(Old);
        await s.click({ handler: "bump" });
        equal(s.state, { clicks: 1 });
      });
      test("a view in the test's file", async () => {
        const s = await app(Local, { props: { from: 4 } });
        await s.click("button");
        equal([s.state.n, s.html()], [5, "<button>Up</button>"]);
      });
      test("several", async () => { await (await app(Form)).click({ name: "More" }); });
      test("none", async () => { await (await app(Form)).click({ name: "Send" }); });
      test("hidden", async () => { await (await app(Form)).click({ name: "Secret" }); });
      test("ambiguous", async () => { equal((await app(Form)).state.count, 0); });
      test("misspelt", async () => { equal((await app(Form)).state.nmae, undefined); });
      test("not awaited", async () => { (await app(Old)).click("button"); });
      test("endless effects", async () => { await app(Spin); });
      test("endless timers", async () => { await app(Poll); });
      test("account", async () => {
        const s = await app(Form);
        await s.change({ label: "Name" }, "first");
        equal(s.state.name, "other");
        await s.change({ label: "Name" }, "later");
      });`,
  });
  failsWith(
    app,
    {
      several: /2 elements match\s+button "More", views.tsx:7\s+button "More", views.tsx:7/,
      none: /nothing matches[^]*button "Save", views.tsx:\d+/,
      hidden: /it is hidden inside div/,
      ambiguous: /`count` is ambiguous: it belongs to Row, Row/,
      misspelt: /state named `nmae`/,
      "not awaited": /the test ended during click/,
      "endless effects": /never settles[^]*Spin/,
      "endless timers": /never settles[^]*a timer with no delay, views.tsx:\d+/,
      account: [/2\. session 1: change/, /textbox "Name" \[value "first"\]/],
    },
    4,
  );
});

test("time is an input, and a window has what component kits need", (t) => {
  site(t, {
    "index.html": `<body><button popovertarget="tip">Tip</button><div id="tip" popover>Hello</div>
      <button id="ask">Ask</button><dialog><form method="dialog"><button value="yes">Yes</button></form></dialog>
      <script>window.early = "classic"</script>
      <script type="module">import { log } from "./main.js"; log.push(early);</script>`,
    "main.js": `
      export const log = [];
      export const run = (code) => eval(code);
      document.addEventListener("DOMContentLoaded", () => log.push("loaded"));
      const dialog = document.querySelector("dialog");
      dialog.addEventListener("close", () => log.push("closed " + dialog.returnValue));
      document.getElementById("ask").addEventListener("click", () => dialog.showModal());`,
    "page.test.ts": `${API}
      import { createServer } from "node:http";
      async function open(options) {
        const s = await app("/", options);
        const { log } = await s.import("./main.js");
        equal(log.splice(0), ["classic", "loaded"]);
        return { s, log, run: (code) => s.call("run", code) };
      }
      test("timers, frames and animations", async () => {
        clock.set("2031-01-01");
        const { log, run } = await open();
        await run(\`const from = performance.now();
          setTimeout(() => setTimeout(() => requestAnimationFrame(() => log.push("soon"))));
          setTimeout(() => log.push(new Date().toISOString(), performance.now() - from), 500);
          document.body.animate([], 300).finished.then(() => log.push("animated"));
          AbortSignal.timeout(400).onabort = () => log.push("aborted");\`);
        equal(log, ["soon"]);
        await clock.advance(500);
        equal(log, ["soon", "animated", "aborted", "2031-01-01T00:00:00.500Z", 500]);
      });
      test("an endless animation waits, and stops in the background", async () => {
        const { s, log, run } = await open();
        await run("(function frame() { log.push(0); requestAnimationFrame(frame); })()");
        log.length = 0;
        await clock.advance(160);
        equal(log.length, 10);
        await s.hide();
        await clock.advance(160);
        equal(log.length, 10);
      });
      test("dialogs and popovers", async () => {
        const { s, log } = await open();
        await s.click({ name: "Tip" });
        equal(texts(s, { text: "Hello" }), ["Hello"]);
        await s.click({ name: "Ask" });
        equal(texts(s, { text: "Hello" }), []);
        await expect(s.click({ name: "Tip" })).rejects.toThrow("covered by dialog");
        await s.press("Escape");
        await s.click({ name: "Ask" });
        await s.click({ name: "Yes" });
        equal(log, ["closed ", "closed yes"]);
      });
      test("media, observers and the clipboard", async () => {
        const { s, log, run } = await open({ width: 390 });
        await run(\`matchMedia("(width >= 40em)").onchange = (event) => log.push(event.matches);
          new IntersectionObserver(([entry]) => log.push("seen " + entry.isIntersecting)).observe(document.body);\`);
        await s.resize(900);
        await run("document.body.scrollIntoView()");
        await run("navigator.clipboard.writeText('copied').then(() => navigator.clipboard.readText()).then((text) => log.push(text))");
        await run("const reader = new FileReader(); reader.onload = () => log.push(reader.result); reader.readAsText(new File(['read'], 'a'))");
        equal(log, ["seen true", true, "copied", "read"]);
      });
      test("globals are each page's own", async () => {
        vi.stubGlobal("confirm", () => true);
        const [first, second] = [await open(), await open()];
        await first.run("window.mine = confirm('Sure?'); log.push(mine, globalThis === window)");
        await second.run("log.push(typeof mine)");
        equal([first.log, second.log, typeof globalThis.document], [[true, true], ["undefined"], "undefined"]);
      });
      test("leaks are named", async () => {
        const { s, run } = await open();
        await run("setInterval(() => {}, 50)");
        await s.dispose();
        equal(s.leaks(), [{ kind: "timer", what: "setInterval of 50 ms", at: "main.js:3" }]);
      });
      test("a listening server does not keep a session from settling", async () => {
        await new Promise((resolve) => createServer().listen(0, "127.0.0.1", resolve));
        equal((await open()).s.path, "/");
      });`,
  }).green(7, ["--no-server"]);
});

test("no failure goes unseen", (t) => {
  const app = site(t, {
    "views.tsx": `
      import { useEffect, useState } from "react";
      export function Shop() {
        const [step, setStep] = useState(0);
        if (step === 9) throw new Error("secret reason");
        const later = async () => { await null; throw new Error("too late"); };
        return <p>
          <button onClick={later}>Async</button>
          <button onClick={() => { localStorage.setItem("k", "v"); setStep(1); return later(); }}>Half</button>
          <button onClick={() => setStep(9)}>Break</button>
          <button onClick={() => setTimeout(later, 100)}>Timer</button>
        </p>;
      }`,
    "views.test.ts": `${API}
      import { Shop } from "./views";
      test("each session gets its own failure", async () => {
        const [first, second] = [await app(Shop), await app(Shop)];
        const [failed, fine] = await Promise.all([first.click({ name: "Async" }), second.click({ name: "Timer" })]);
        equal([failed.error.message, failed.left, fine], ["too late", [], { ok: true }]);
      });
      test("left is read", async () => {
        equal((await (await app(Shop)).click({ name: "Half" })).left, ["step", "localStorage"]);
      });
      test("a later render fails", async () => {
        const s = await app(Shop);
        await s.click({ name: "Break" });
        equal(s.html(), "error " + s.errors()[0].id);
      });
      test("ignored", async () => { await (await app(Shop)).click({ name: "Async" }); });
      test("looked too early", async () => { const s = await app(Shop); s.errors(); await s.click({ name: "Break" }); });
      test("in a timer", async () => { await (await app(Shop)).click({ name: "Timer" }); await clock.advance(100); });
      test("parent", async () => {
        const s = await app(Shop);
        await test("child", async () => { await s.click({ name: "Async" }); });
      });`,
    "vitest.test.ts": `
      // @vitest-environment node
      import { app } from "greenroom";
      import { beforeAll, expect, it } from "vitest";
      import { Shop } from "./views";
      let s;
      beforeAll(async () => { s = await app(Shop); });
      it("seen under Vitest", async () => { expect((await s.click({ name: "Async" })).ok).toBe(false); });
      it("unseen under Vitest", async () => { await s.click({ name: "Async" }); });
      it("thrown under Vitest", async () => { expect(s.path).toBe("/elsewhere"); });`,
  });
  const unseen = /never looked at its result: too late/;
  const expected = { ignored: unseen, child: unseen, parent: [], "unseen under Vitest": unseen };
  const uncaught = { "looked too early": /a view threw.*secret reason/, "in a timer": /outside any action.*too late/ };
  failsWith(app, { ...expected, ...uncaught, "thrown under Vitest": /button "Break"/ }, 4);
});

test("a field is found by each kind of label, among very many", (t) => {
  site(t, {
    "Form.jsx": `export const Form = () => <form>
      {Array.from({ length: 1000 }, (_, n) => <p key={n}><label htmlFor={"f" + n}>Field {n}</label><input id={"f" + n} /></p>)}
      <label>Size <select id="size"><option>Large</option></select></label>
      <b id="a">Billing</b><b id="b">street</b><input id="street" aria-labelledby="a b" /><input id="find" aria-label="Find" />
      <label htmlFor="go">Launch</label><button id="go">Go</button><input id="send" type="submit" />
    </form>;`,
    "form.test.js": `import { app, equal, test } from "greenroom"; import { Form } from "./Form";
      test("labels", { timeout: 60_000 }, async () => {
        const s = await app(Form);
        const ids = (key, words) => words.map((it) => s.elements({ [key]: it }).map(({ id }) => id).join());
        equal(ids("label", ["Field 999", "Size", "Billing street", "street", /^Fin/]), ["f999", "size", "street", "street", "find"]);
        equal(ids("name", ["Field 999", "Billing street", "Launch", "Go", "Submit"]), ["f999", "street", "go", "", "send"]);
      });`,
  }).green(1, ["--no-server"]);
});
