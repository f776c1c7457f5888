// Typed mocks of exported functions, in JSON suites and in TypeScript.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { failsWith, site } from "./support/sessions.mjs";
import { advance, CLEAN, click, lineOf, requests, shows, suite, typed } from "./support/suites.mjs";

const APP = {
  "types.ts": `export enum Kind { Note = "note", Link = "link" }
    export type Id = string & { readonly brand: "Id" };
    export interface Post { id: Id; kind: Kind; tags: string[]; replies?: Post[] }`,
  "api.ts": `import type { Post } from "./types";
    const real = (): never => { throw new Error("the real one ran"); };
    export async function save(title: string, options?: { draft: boolean; signal: AbortSignal }): Promise<Post> { return real(); }
    export const remove = (id: number, signal?: AbortSignal): Promise<void> => real();
    export const token = (): string | undefined => "real token";
    export const saveTwice = () => save("a").then(() => save("b"));
    export async function* feed(topic: string): AsyncGenerator<{ n: number }> { real(); }
    export function watch(room: string, listener: (text: string) => void, onError?: (error: Error) => void): () => void { return real(); }
    export const LIMIT = 3;`,
  "index.ts": `export * from "./api";`,
  "View.tsx": `import { useEffect, useRef, useState } from "react";
    import { feed, remove, save, saveTwice, token, watch } from "./index";
    export default function View() {
      const [note, setNote] = useState("");
      const stop = useRef(() => {});
      useEffect(() => () => stop.current(), []);
      const show = (work) => work.then((it) => setNote(it === undefined ? "done" : it.id), (error) => setNote(error.code + " " + error.message));
      const signal = () => { const controller = new AbortController(); stop.current = () => controller.abort(); return controller.signal; };
      const read = async () => { for await (const { n } of feed("tea")) { setNote("n" + n); if (n === 9) break; } };
      return <div>
        <button onClick={() => show(save("Hi"))}>Save</button>
        <button onClick={() => show(save("Hi", { draft: true, signal: signal() }))}>Draft</button>
        <button onClick={() => show(saveTwice())}>Twice</button>
        <button onClick={() => show(remove(4, signal()))}>Remove</button>
        <button onClick={() => setNote(String(token()))}>Token</button>
        <button onClick={() => show(read())}>Feed</button>
        <button onClick={() => (stop.current = watch("a", setNote, (error) => setNote(error.message)))}>Watch</button>
        <button onClick={() => fetch("/api/hidden").catch(() => {})}>Fetch</button>
        <button onClick={() => stop.current()}>Stop</button>
        <p>{note}</p>
      </div>;
    }`,
};

const post = (id, rest) => ({ id, kind: "note", tags: [], ...rest });
const of = (name, rest) => ({ operation: `./api.ts#${name}`, ...rest });
const manual = (name) => [of(name, { manual: true })];
const respond = (request, rest) => ({ do: "respond", request, ...rest });
const publish = (value) => ({ do: "publish", request: 0, value });
const saving = (mock, ...more) => ({ mocks: [of("save", mock)], steps: [click("Save"), ...more, shows("none", 0)] });

test("mocks answer in order, on time and by hand, and streams stay open", (t) => {
  const cases = {
    "by arguments": {
      mocks: [of("save", { args: ["b"], result: post("B") }), of("save", { args: ["a"], result: post("A") })],
      steps: [click("Twice"), shows("B"), requests("./api.ts#save", 2), requests("./api.ts#save", 1, { args: ["a"] })],
    },
    "through a barrel": {
      mocks: [{ operation: "./index#save", result: post("A") }],
      steps: [click("Save"), shows("A")],
    },
    "out of order": {
      mocks: [of("save", { result: post("slow"), delayMs: 50 }), of("save", { manual: true, result: post("own") })],
      steps: [
        click("Save"),
        click("Save"),
        respond(1),
        shows("own"),
        advance(49),
        shows("own"),
        advance(1),
        shows("slow"),
      ],
    },
    errors: {
      mocks: [of("save", { error: { code: "taken", payload: { message: "Choose another" } } })],
      steps: [click("Save"), shows("taken Choose another"), ...CLEAN],
    },
    "void and plain values": {
      mocks: [
        of("remove", { args: [4], result: null }),
        of("token", { result: "fake" }),
        of("token", { result: null }),
      ],
      steps: [click("Remove"), shows("done"), click("Token"), shows("fake"), click("Token"), shows("undefined")],
    },
    "counts what is not mocked": [click("Token"), shows("real token"), requests("./api.ts#token", 1)],
    cancelled: {
      mocks: [of("save", { args: ["Hi", { draft: true }], manual: true })],
      steps: [
        click("Draft"),
        requests("./api.ts#save", 0, { cancelled: true }),
        ...CLEAN,
        respond(0, { result: post("late") }),
        requests("./api.ts#save", 1, { cancelled: 1 }),
      ],
    },
    "an iterable": {
      mocks: [of("feed", { args: ["tea"], result: { n: 1 } })],
      steps: [click("Feed"), shows("n1"), publish({ n: 2 }), shows("n2"), respond(0), shows("done"), ...CLEAN],
    },
    "an iterable that is left": {
      mocks: manual("feed"),
      steps: [click("Feed"), publish({ n: 9 }), requests("./api.ts#feed", 1, { cancelled: true }), ...CLEAN],
    },
    "a subscription": {
      mocks: [of("watch", { args: ["a"], manual: true })],
      steps: [
        click("Watch"),
        publish("hello"),
        shows("hello"),
        click("Stop"),
        publish("late"),
        shows("hello"),
        ...CLEAN,
      ],
    },
    "a subscription that breaks": {
      mocks: manual("watch"),
      steps: [click("Watch"), respond(0, { error: { code: "lost", message: "Lost" } }), shows("Lost")],
    },
    unused: { mocks: [of("remove", { result: null, delayMs: 7 })], steps: [shows("none", 0)] },
    unexpected: saving({ result: post("A") }, click("Draft")),
    "wrong arguments": saving({ args: ["Ho"], result: post("A") }),
    "unanswered request": [click("Fetch"), shows("none", 0)],
    "wrong reply": saving({ manual: true }, respond(0, { result: post(41) })),
    "no reply": saving({ manual: true }, respond(0)),
    "wrong item": { mocks: manual("feed"), steps: [click("Feed"), publish({ n: "1" }), shows("n1")] },
    "answered twice": saving({ manual: true, result: post("A") }, respond(0), respond(0)),
    "no such request": saving({ manual: true }, respond(3)),
    "not a stream": saving({ manual: true }, publish(post("A"))),
    "cannot wait": { mocks: manual("token"), steps: [shows("none", 0)] },
    "left open": { mocks: [...manual("save"), ...manual("feed")], steps: [click("Save"), click("Feed"), ...CLEAN] },
  };
  const app = typed(t, { ...APP, "a.test.json": suite("./View.tsx", cases) });
  const at = (text) => lineOf(app, "a.test.json", text);
  failsWith(
    app,
    {
      unused: [/mock of \.\/api\.ts#remove was never called/, at('"delayMs":7')],
      unexpected: /save was called with \["Hi",{"draft":true}\], and has no mock left/,
      "wrong arguments": /was called with \["Hi"\], and its mock takes \["Ho"\]/,
      "unanswered request": [/requested GET \/api\/hidden, which has no mock/, at('"Fetch"')],
      "wrong reply": [/at id: Type 'number' is not assignable to type 'string'/, at('"id":41')],
      "no reply": /this result does not fit/,
      "wrong item": /at n: Type 'string' is not assignable to type 'number'/,
      "answered twice": /is over/,
      "no such request": /there is no request 3\nhint: counting from 0, 0 is/,
      "not a stream": /is not a stream/,
      "cannot wait": /answers at once/,
      "left open": [
        /request: .*save\("Hi"\), made at View\.tsx:11/,
        /subscription: .*feed\("tea"\), made at View\.tsx:9/,
      ],
    },
    11,
  );
});

for (const version of [5, 6, 7]) {
  test(`TypeScript ${version} checks each mock against its signature`, (t) => {
    const cases = {
      fits: saving({ args: ["Hi"], result: post("A", { replies: [post("B\u2028")] }) }),
      "unknown field": saving({ result: post("A", { replies: [post("B", { colour: "red" })] }) }),
      "missing field": saving({ result: { id: "A", kind: "note" } }),
      "not in the enum": saving({ result: post("A", { kind: "poem" }) }),
      "null for a post": saving({ result: null }),
      "wrong argument": saving({ args: [7], result: post("A") }),
      "too many arguments": saving({ args: ["Hi", { draft: true }, 1], result: post("A") }),
      "no such export": { mocks: manual("safe"), steps: [shows("none", 0)] },
      unresolved: { mocks: [{ operation: "./lost.ts#lost", manual: true }], steps: [shows("none", 0)] },
      "no function": { mocks: manual("LIMIT"), steps: [shows("none", 0)] },
    };
    const lost = `import type { Gone } from "./gone"; export declare function lost(): Promise<{ all: Gone[] }>;`;
    const app = typed(t, { ...APP, "lost.ts": lost, "a.test.json": suite("./View.tsx", cases) }, version);
    const expected = {
      "unknown field": [/at replies\/0\/colour: .*'colour' does not exist/s, lineOf(app, "a.test.json", "colour")],
      "missing field": /'tags' is missing/,
      "not in the enum": /at kind: Type '"poem"'/,
      "null for a post": /Type 'null' is not assignable/,
      "wrong argument": /these arguments do not fit.*'number' is not assignable to type 'string'/s,
      "too many arguments": /these arguments do not fit/,
      "no such export": /no exported member (named )?'safe'/,
      unresolved: /tsc cannot resolve its type.*\nhint: lost\.ts:1: Cannot find module/,
      "no function": /it is not a function/,
    };
    failsWith(app, expected, 1);
  });
}

test("a result rests on the types, wherever the project's tsconfig finds them", (t) => {
  const app = typed(t, {
    "tsconfig.json": `{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }`,
    "tsconfig.app.json": `{ "extends": "./base", "include": ["src"], "compilerOptions": { "composite": true } }`,
    "base.json": `{ "compilerOptions": { "strict": true, "module": "preserve", "paths": { "@/*": ["./src/*"] } } } // shared`,
    "src/model/index.ts": `export type Id = number;`,
    "src/globals.d.ts": `interface Extra { note: string | null }`,
    "src/api.ts": `import type { Id } from "@/model";
      export const load = async (): Promise<{ id: Id } & Extra> => { throw new Error("real"); };`,
    "src/View.tsx": `import { load } from "./api"; export default () => <button onClick={load}>Load</button>;`,
    "src/a.test.json": suite("./View.tsx", {
      mocked: { mocks: [of("load", { result: { id: 1, note: null } })], steps: [click("Load"), shows("Load")] },
      plain: [shows("Load")],
    }),
  });
  app.green(2);
  const breaks = (change, mend) => {
    change();
    const run = app.test();
    assert.deepEqual([run.verdicts, run.ran], [{ mocked: "failed", plain: "passed" }, ["mocked"]], run.messages);
    mend();
    app.green(2);
  };
  const adding = (file, text) =>
    breaks(
      () => app.write({ [file]: text }),
      () => fs.rmSync(app.path(file)),
    );
  const editing = (file, from, to) =>
    breaks(
      () => app.edit(file, from, to),
      () => app.edit(file, to, from),
    );
  editing("src/model/index.ts", "number", "string");
  editing("src/globals.d.ts", "string | null", "string /**/");
  adding("src/model.ts", "export type Id = string;");
  adding("src/more.d.ts", "interface Extra { more: true }");
  adding("src/bad.d.ts", "interface {");
  app.write({ "src/unrelated.ts": "export const x: string = 1;" });
  assert.deepEqual(app.green(2).ran, []);
  assert.deepEqual(
    fs.readdirSync(app.root).filter((name) => /buildinfo|\.js$/.test(name)),
    [],
  );
});

test("a case that is tried again starts with fresh mocks", (t) => {
  const app = typed(t, {
    ...APP,
    "vitest.config.ts": `export default { test: { setupFiles: ["./setup.ts"] } };`,
    "setup.ts": `import { afterEach } from "vitest";
      let tries = 0;
      afterEach(() => { if (++tries === 1) throw new Error("once"); });`,
    "a.test.json": suite("./View.tsx", {
      again: saving({ manual: true }, respond(0, { result: post("A") }), shows("A"), requests("./api.ts#save", 1)),
    }),
  });
  assert.equal(app.test().status, 1);
  app.green(1, ["--retry", "1"]);
});

test("without TypeScript a function's mock says so", (t) => {
  const app = site(t, { ...APP, "a.test.json": suite("./View.tsx", { saves: saving({ result: post("A") }) }) });
  failsWith(app, { saves: /npm install --save-dev typescript/ }, 0);
});

test("tests in TypeScript have the same mocks, and the compiler checks them", (t) => {
  const head = `import { app, clock, equal, mock, test } from "greenroom";
    import { feed, remove, save, token, watch } from "./api";
    import { type Id, Kind } from "./types";
    const post = { id: "A" as Id, kind: Kind.Note, tags: [] };`;
  const app = typed(t, {
    ...APP,
    "a.test.ts": `${head}
      import View from "./View";
      test("in a session", async () => {
        const s = await app(View);
        const saved = mock(save, { args: ["Hi"], manual: true });
        await s.click({ name: "Save" });
        await saved.respond({ result: post });
        equal(s.state.note, "A");
        const room = mock(watch, { returns: "unsubscribe", manual: true });
        await s.click({ name: "Watch" });
        await room.publish("hello");
        await s.click({ name: "Stop" });
        equal([s.state.note, room.cancelled], ["hello", true]);
      });
      test("with no session", async () => {
        mock(save, { result: post, delayMs: 100 });
        const saving = save("x");
        await clock.advance(100);
        equal(await saving, post);
        await test("a child's mock", () => (mock(token, { returns: "value", result: "fake" }), equal(token(), "fake")));
        equal(token(), "real token");
      });
      test("cast", async () => (mock(save, { result: { id: "A" } as never }), void (await save("x"))));
      test("not a promise", () => (mock(token, { result: "a" } as never), void token()));
      test("unused", () => void mock(remove, { result: undefined }));
      test("swallowed", async () => {
        mock(remove, { args: [1], error: new Error("no") });
        await Promise.allSettled([remove(2), remove(1)]);
      });`,
    "typed.ts": `${head}
      mock(remove, { args: [4], result: undefined });
      mock(feed, { returns: "iterable", result: { n: 1 } }).publish({ n: 2 });
      mock(watch, { returns: "unsubscribe", args: ["a"], manual: true }).publish("a");
      mock("createPost", { args: { title: "Hi" }, error: { code: 409 } });
      // @ts-expect-error
      mock(save, { result: { ...post, id: 4 } });
      // @ts-expect-error
      mock(save, { args: [4], result: post });
      // @ts-expect-error
      mock(save, { result: post, error: new Error() });
      // @ts-expect-error
      mock(save, {});
      // @ts-expect-error
      mock(token, { result: "a" });
      // @ts-expect-error
      mock(feed, { returns: "iterable", manual: true }).publish({ n: "2" });`,
  });
  const failures = {
    cast: [/this result does not fit save/, /kind/, lineOf(app, "a.test.ts", '"cast"')],
    "not a promise": /returns: "value"/,
    unused: [/never called/, lineOf(app, "a.test.ts", '"unused"')],
    swallowed: /called with \[2\]/,
  };
  failsWith(app, failures, 3);
  app.edit("types.ts", "tags: string[];", "tags: string[]; added: number;");
  assert.equal(app.test(["--no-server"]).verdicts["with no session"], "failed");
  app.edit("types.ts", " added: number;", "");
  fs.symlinkSync(new URL("..", import.meta.url), app.path("node_modules/greenroom"));
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "preserve", "typed.ts"];
  const tsc = spawnSync("node", ["node_modules/typescript/bin/tsc", ...flags], { cwd: app.root, encoding: "utf8" });
  assert.equal(tsc.status, 0, tsc.stdout);
});
