// What the steps of a JSON suite do, and what keeps a case from passing.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { failsWith, site } from "./support/sessions.mjs";
import { advance, CLEAN, click, lineOf, shows, suite } from "./support/suites.mjs";

const COUNTER = `import { useState } from "react";
export default function Counter() {
  const [count, setCount] = useState(0);
  return <div>{count}<button onClick={() => setCount(count + 1)}>Increment</button></div>;
}`;

const SHOP = {
  "greenroom.config.ts": `export default { server: "./server.ts" };`,
  "server.ts": `import { session } from "greenroom/server";
    export default () => Response.json(session.current ?? { name: "nobody" });`,
  "index.html": `<div id="root"></div><script type="module" src="/main.tsx"></script>`,
  "main.tsx": `import { useEffect, useState } from "react";
    import { createRoot } from "react-dom/client";
    import { BrowserRouter, Link, Route, Routes } from "react-router";
    function Cart() {
      const [cart, setCart] = useState({ items: [{ title: "Tea" }], note: "" });
      const [error, setError] = useState(false);
      const [who, setWho] = useState("");
      const [isBroken, setBroken] = useState(false);
      if (isBroken) throw new Error("the view broke");
      const note = (note) => setCart({ ...cart, note });
      return <form onSubmit={(event) => (event.preventDefault(), note("sent"))}>
        <label>Email <input aria-invalid={error} onBlur={(event) => setError(!event.target.value.includes("@"))} /></label>
        <label>Gift <input type="checkbox" /></label>
        <label>Size <select><option>S</option><option>M</option></select></label>
        <fieldset disabled><button type="button" onClick={() => note("locked")}>Locked</button></fieldset>
        <ul><li id="tea"><button type="button" onClick={() => note("tea")}>Pick</button></li>
          <li aria-label="Jam"><button type="button" onClick={() => note("jam")}>Pick</button></li></ul>
        <button type="button" onClick={() => (setTimeout(() => note("late"), 200), setTimeout(() => note("early"), 100))}>Wait</button>
        <button type="button" onClick={() => fetch("/me").then((it) => it.json()).then((it) => setWho(it.name))}>Who</button>
        <button type="button" onClick={() => { throw new Error("the handler broke"); }}>Throw</button>
        <button type="button" onClick={() => setBroken(true)}>Break</button>
        <button type="button" onClick={() => {
          setInterval(() => {}, 50);
          addEventListener("online", () => {});
        }}>Leak</button>
        <p>{cart.note}</p><p>{who}</p><Link to="/help?topic=tea">Help</Link>
      </form>;
    }
    createRoot(document.getElementById("root")).render(<BrowserRouter><Routes>
      <Route path="/" element={<Cart />} /><Route path="*" element={<h1>Elsewhere</h1>} />
    </Routes></BrowserRouter>);`,
};

const field = (label, rest) => ({ do: "expect", query: { label }, ...rest });
const route = (path) => ({ do: "expect_route", path });
const trace = (kind, count) => ({ do: "expect_trace", kind, count });
const state = (path, value) => ({ do: "expect_state", owner: "Cart", path, value });

// The first test only sleeps, so the others run meanwhile.
describe("a JSON suite", { concurrency: true }, () => {
  test("a blocked worker is stopped at 60 seconds, at its step, and the other cases run", async (t) => {
    const app = site(t, {
      "View.tsx": `export default () => <button onClick={() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)}>Block</button>;`,
      "a.test.json": suite("./View.tsx", { blocks: [route("/"), click("Block")], "comes after": [route("/")] }),
    });
    const output = await text(app.start(["test", "--no-server", "--reporter", "json"]).stdout);
    const [blocks, after] = JSON.parse(output).testResults[0].assertionResults;
    assert.deepEqual([blocks.status, after.status], ["failed", "passed"]);
    assert.match(blocks.failureMessages[0], /limit of 60 seconds/);
    assert.match(blocks.failureMessages[0], lineOf(app, "a.test.json", '"Block"'));
  });

  test("the counter passes with its view from the command line", (t) => {
    const app = site(t, {
      "Counter.tsx": COUNTER,
      "checks/application.json": `{"format": "acore-application-test/v1", "name": "Counter", "cases": [{
        "name": "increment and cleanup", "steps": [
          {"do":"click","query":{"role":"button","name":"Increment"}},
          {"do":"expect","query":{"role":"text","text":"1"},"count":1},
          {"do":"dispose"}, {"do":"expect_clean"}]}]}`,
      "Stuck.tsx": COUNTER.replace("count + 1", "count"),
      "other.test.ts": "throw new Error('not asked for');",
    });
    const [first] = app.green(1, ["Counter.tsx", "--suite", "checks/application.json"]).report.testResults[0]
      .assertionResults;
    assert.deepEqual(first.ancestorTitles, ["Counter"]);
    assert.equal(app.test(["Stuck.tsx", "--suite", "checks/application.json"]).status, 1);
    assert.match(app.test(["--suite", "checks/application.json"]).messages, /there is no index\.html/);
    assert.equal(app.command(["test", "Missing.tsx", "--suite", "checks/application.json"]).status, 2);
  });

  test("every step works, and each that is untrue fails at its line", (t) => {
    const cases = {
      fields: [
        { do: "type", query: { label: "Email" }, value: "potter" },
        field("Email", { value: "potter", invalid: false, disabled: false }),
        { do: "blur", query: { label: "Email" } },
        field("Email", { invalid: true }),
        { do: "type", query: { label: "Gift" }, value: true },
        { do: "type", query: "select", value: "M" },
        field("Gift", { value: true }),
        { do: "expect", query: "select", value: "M" },
        { do: "submit", query: { label: "Email" } },
        state("cart.note", "sent"),
        state("cart.items[0]", { title: "Tea" }),
        ...CLEAN,
        shows("sent", 0),
      ],
      within: [
        { do: "click", query: { name: "Pick", within: "tea" } },
        shows("tea"),
        { do: "click", query: { name: "Pick", within: { role: "listitem", name: "Jam" } } },
        { do: "expect", query: { role: "text", name: "jam" }, text: "jam" },
      ],
      routes: [
        click("Help"),
        route("/help?topic=tea"),
        { do: "navigate", path: "/café" },
        route("/café"),
        { do: "back" },
        { do: "back" },
        route("/"),
        trace("navigation", 4),
      ],
      "starts at its path": { path: "/help", steps: [shows("Elsewhere"), trace("navigation", 0)] },
      "is signed in": { session: { name: "potter" }, steps: [click("Who"), shows("potter"), trace("request", 1)] },
      "time and traces": [
        trace("render", 1),
        click("Locked"),
        { do: "expect", query: { name: "Locked" }, disabled: true },
        trace("action", 0),
        click("Wait"),
        advance(99),
        trace("timer", 0),
        advance(101),
        shows("late"),
        trace("timer", 2),
        trace("action", 1),
        trace("render", 3),
      ],
      "for web too": { targets: ["ios", "web"], steps: [route("/")] },
      skipped: { targets: [], steps: [route("/nowhere")] },
      "for ios": { targets: ["ios"], steps: [route("/")] },
      "asserts nothing": [click("Wait")],
      "wrong count": [shows("Pick", 3)],
      "no match": [{ do: "expect", query: { text: "Coffee" } }],
      "wrong value": [field("Email", { value: "x" })],
      "wrong state": [state("cart.items.0.title", "Jam")],
      "no such key": [state("cart.nope", null)],
      "no such owner": [{ ...state("cart", {}), owner: "Basket" }],
      "wrong route": [route("/other")],
      "wrong trace": [click("Help"), trace("navigation", 0)],
      ambiguous: [click("Pick"), route("/")],
      "handler throws": [click("Throw"), route("/")],
      "view throws": [click("Break"), route("/")],
      "still mounted": [{ do: "expect_clean" }],
      "acts too late": [...CLEAN, click("Wait")],
      leaks: [click("Leak"), ...CLEAN],
    };
    const app = site(t, { ...SHOP, "a.test.json": suite(undefined, cases) });
    const at = (text) => lineOf(app, "a.test.json", text);
    const made = (text) => lineOf(app, "main.tsx", text).source.slice(0, -1);
    failsWith(
      app,
      {
        "for ios": [/one supported target is web/, at('"for ios"')],
        "asserts nothing": [/this case asserts nothing/, at('"asserts nothing"')],
        "wrong count": [/expected 3 of .*found 2/, at('"Pick"},"count":3')],
        "no match": [/nothing matches/, at("Coffee")],
        "wrong value": /`value` of textbox "Email" is "", and not "x"/,
        "wrong state": /Cart's `cart.items.0.title` is "Tea", and not "Jam"/,
        "no such key": /which has no `nope`/,
        "no such owner": /no Basket is mounted/,
        "wrong route": [/the route is "\/", and not "\/other"/, at("/other")],
        "wrong trace": /found 1\n {2}\/help\?topic=tea/,
        ambiguous: /2 elements match/,
        "handler throws": [/the handler broke/, at('"Throw"'), lineOf(app, "main.tsx", "handler broke")],
        "view throws": [/the view broke/, at('"Break"')],
        "still mounted": /still mounted/,
        "acts too late": /has been disposed/,
        leaks: [
          new RegExp(`timer: setInterval.*${made("setInterval")}`),
          new RegExp(`subscription: .*${made("online")}`),
        ],
      },
      7,
    );
  });

  test("a failed set-up fails every case", (t) => {
    const cases = { one: [route("/")], two: [route("/")] };
    const app = site(t, {
      "Broken.tsx": `export default () => { throw new Error("cannot start"); };`,
      "a.test.json": suite("./Broken.tsx", { throws: cases.one }),
      "b.test.json": suite("./Gone.tsx#View", { gone: cases.one }),
      "c.test.json": suite("./Broken.tsx#View", { unnamed: cases.one }),
    });
    failsWith(app, { throws: /cannot start/, gone: /there is no module \.\/Gone\.tsx/, unnamed: /has no `View`/ }, 0);
    app.write({
      "vitest.config.ts": `export default { test: { setupFiles: ["./setup.ts"] } };`,
      "setup.ts": `throw new Error("no set-up");`,
      "Counter.tsx": COUNTER,
      "d.test.json": suite("./Counter.tsx", cases),
    });
    assert.match(app.test(["d.test.json"]).messages, /no set-up/);
    app.write({ "setup.ts": "" });
    app.green(2, ["d.test.json"]);
  });
});
