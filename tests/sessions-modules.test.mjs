// A session's own modules: routers, mocks, and the reuse of results that rest on them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { API, failsWith, site } from "./support/sessions.mjs";

const ROUTERS = {
  "React Router": `
    import { createBrowserRouter, Link, RouterProvider, useParams } from "react-router";
    const Order = () => <h1>Order {BigInt(useParams().id)}</h1>;
    const router = createBrowserRouter([
      { path: "/", element: <Link to="/orders/1">First</Link> },
      { path: "/orders/:id", lazy: async () => ({ Component: Order }) },
    ]);`,
  "TanStack Router": `
    import { createRootRoute, createRoute, createRouter, Link, RouterProvider } from "@tanstack/react-router";
    const root = createRootRoute();
    const home = createRoute({ getParentRoute: () => root, path: "/", component: () => <Link to="/orders/1">First</Link> });
    const order = createRoute({
      getParentRoute: () => root, path: "/orders/$id", loader: async ({ params }) => params.id,
      component: () => <h1>Order {BigInt(order.useLoaderData())}</h1>,
    });
    const router = createRouter({ routeTree: root.addChildren([home, order]) });`,
};
const ROUTES = `${API}
  test("routes", async () => {
    const s = await app("/orders/7");
    const seen = [];
    const look = () => seen.push([s.path, ...texts(s, "h1")].join(" "));
    for (const step of [() => {}, () => s.navigate("/"), () => s.click({ name: "First" }), () => s.reload(), () => s.back(), () => s.back()]) {
      await step();
      look();
    }
    equal(seen, ["/orders/7 Order 7", "/", "/orders/1 Order 1", "/orders/1 Order 1", "/", "/orders/7 Order 7"]);
  });`;
const INDEX = '<div id="root"></div><script type="module" src="/main.tsx"></script>';

for (const [name, router] of Object.entries(ROUTERS)) {
  test(name, (t) => {
    const main = `import { createRoot } from "react-dom/client"; ${router}
      createRoot(document.getElementById("root")).render(<RouterProvider router={router} />);`;
    const routes = `${ROUTES} test("broken", async () => { await app("/orders/none"); });`;
    const app = site(t, { "index.html": INDEX, "main.tsx": main, "routes.test.ts": routes });
    failsWith(app, { broken: /a view threw.*BigInt/ }, 1);
  });
}

test("Vue: its router, its options API and its errors", (t) => {
  const app = site(t, {
    "vite.config.ts": 'import vue from "@vitejs/plugin-vue"; export default { plugins: [vue()] };',
    "index.html": INDEX,
    "main.tsx": `
      import { createApp, h } from "vue";
      import { createRouter, createWebHistory, RouterLink, RouterView } from "vue-router";
      const routes = [
        { path: "/", component: { render: () => h(RouterLink, { to: "/orders/1" }, () => "First") } },
        { path: "/orders/:id", component: { render() { return h("h1", "Order " + this.$route.params.id); } } },
      ];
      createApp(RouterView).use(createRouter({ history: createWebHistory(), routes })).mount("#root");`,
    "routes.test.ts": ROUTES,
    "Cart.vue": `<script>
      export default {
        data: () => ({ items: [] }),
        computed: { count() { if (this.items.length > 2) throw new Error("too many"); return this.items.length; } },
        methods: { add() { this.items.push(1); }, async pay() { this.items.pop(); throw new Error("declined"); } },
      };
      </script>
      <template><p @click="$emit('bubbled')">
        <button @click="add">Add</button>
        <button @click.prevent="pay()">Pay</button>{{ count }}
      </p></template>`,
    "cart.test.ts": `${API}
      import Cart from "./Cart.vue";
      test("state and failures", async () => {
        const onBubbled = vi.fn();
        const s = await app(Cart, { props: { onBubbled } });
        await s.click({ handler: "add" });
        expect(onBubbled).toHaveBeenCalled();
        equal([s.stateOf("Cart").items, s.state.count], [[1], 1]);
        equal((await s.click({ handler: "pay" })).left, ["items"]);
        for (const _ of [1, 2, 3]) await s.call("add");
        equal(s.html(), "error " + s.errors()[0].id);
      });
      test("several", async () => { await (await app(Cart)).click("button"); });`,
  });
  failsWith(app, { several: /"Add", Cart.vue:9\s+button "Pay", Cart.vue:10/ }, 2);
});

test("vi.mock reaches a session, which shares the mock's functions with the test", (t) => {
  site(t, {
    "greenroom.config.ts": 'export default { wrapper: "./Providers.tsx" };',
    "Providers.tsx": `import { BrowserRouter } from "react-router";
      export default ({ children }) => <BrowserRouter>{children}</BrowserRouter>;`,
    "api.ts": 'export const price = async () => { throw new Error("not mocked"); };',
    "Price.tsx": `
      import { useLocation, useNavigate } from "react-router";
      import { create } from "zustand";
      import { price } from "./api";
      export const useStore = create(() => ({ shown: window.innerWidth }));
      export function Price() {
        const navigate = useNavigate();
        const load = async () => { useStore.setState({ shown: await price("tea") }); navigate("/done"); };
        return <button onClick={load}>{useLocation().pathname} {useStore().shown}</button>;
      }`,
    "Price.test.ts": `${API}
      import { price } from "./api";
      import { Price } from "./Price";
      const navigate = vi.hoisted(() => vi.fn());
      vi.mock("./api");
      vi.mock("react-router", async (original) => ({ ...(await original()), useNavigate: () => navigate }));
      test("mocked", async () => {
        vi.mocked(price).mockResolvedValue(3);
        const [s, other] = [await app(Price, { path: "/shop" }), await app(Price, { width: 390 })];
        await s.click("button");
        equal([texts(s, "button"), texts(other, "button")], [["/shop 3"], ["/ 390"]]);
        equal([price.mock.calls, navigate.mock.calls], [[["tea"]], [["/done"]]]);
        equal((await s.import("./Price")).useStore.getState(), { shown: 3 });
      });`,
  }).green(1, ["--no-server"]);
});

test("an edit reruns just the tests that ran it", (t) => {
  const app = site(t, {
    "greenroom.config.ts": 'export default { server: "./server.ts" };',
    "server.ts": `import { Hono } from "hono";
      export default new Hono().get("/a", (c) => c.text("from a")).get("/b", (c) => c.text("from b"));`,
    "index.html": INDEX,
    "main.tsx": `import { useState } from "react";
      import { createRoot } from "react-dom/client";
      const LIMIT = 3;
      function Note({ text }) { return <p>{text}</p>; }
      function App() {
        const [text, setText] = useState("");
        const load = async (path) => setText(await (await fetch(path)).text());
        function first() { load("/a"); }
        function second() { load("/b"); }
        return <><button onClick={() => first()}>A</button><button onClick={() => second()}>B</button>{text && <Note text={text} />}</>;
      }
      createRoot(document.getElementById("root")).render(<App />);`,
    "app.test.ts": `${API}
      const after = async (query) => { const s = await app("/"); await s.click(query); return s.state.text; };
      test("a", async () => equal(await after({ handler: "first" }), "from a"));
      test("b", async () => equal(await after({ name: "B" }), "from b"));
      test("opens", async () => equal(texts(await app("/"), "button"), ["A", "B"]));
      test("constant", async () => equal((await app("/")).state.LIMIT, 3));`,
  });
  const rerun = (file, before, after) => (app.edit(file, before, after), app.test());
  app.green(4);
  assert.equal(rerun("main.tsx", "LIMIT = 3", "LIMIT = 4").verdicts.constant, "failed");
  app.edit("app.test.ts", /\n.*"constant".*/.exec(app.read("app.test.ts"))[0], "");
  app.green(3);
  assert.deepEqual(rerun("main.tsx", "function App", "// A comment.\n\nfunction App").ran, []);
  assert.deepEqual(rerun("main.tsx", 'load("/b")', 'void load("/b")').ran, ["b"]);
  assert.deepEqual(rerun("main.tsx", "<p>{text}</p>", "<b>{text}</b>").ran, ["a", "b"]);
  assert.deepEqual(rerun("server.ts", 'c.text("from a")', 'c.text("from a", 200)').ran, ["a"]);
  // The listener never ran in "a", whose query now finds two controls all the same.
  assert.equal(rerun("main.tsx", "() => second()", "() => first()").verdicts.a, "failed");
  assert.equal(rerun("index.html", 'id="root"', 'id="other"').verdicts.opens, "failed");
});

test("compiling the app does not run out a test's time-out", (t) => {
  const app = site(t, {
    "vite.config.js": `const transform = (_, id) => id.endsWith("main.js") ? new Promise((done) => setTimeout(done, 3500)) : undefined;
      export default { plugins: [{ name: "slow", transform }] };`,
    "index.html": '<!doctype html><script type="module" src="/main.js"></script>',
    "main.js": 'document.body.innerHTML = "<h1>Open</h1>";',
    "a.test.ts": `${API}
      test("opens", { timeout: 3000 }, async () => equal(texts(await app("/"), { role: "heading" }), ["Open"]));`,
  });
  app.green(1);
});
