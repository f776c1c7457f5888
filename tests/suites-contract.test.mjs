// Typed mocks of the operations of an OpenAPI contract.
import assert from "node:assert/strict";
import { test } from "node:test";
import { failsWith, site } from "./support/sessions.mjs";
import { advance, CLEAN, click, lineOf, requests, shows, suite } from "./support/suites.mjs";

const CONTRACT = `openapi: 3.0.3
servers: [{ url: "https://{host}/api/", variables: { host: { default: example.test } } }]
paths:
  /posts:
    post:
      operationId: createPost
      requestBody: { required: true, content: { application/json: { schema: { $ref: "./schemas.yaml#/Post" } } } }
      responses:
        201: { $ref: "#/components/responses/Post" }
        401: { description: Signed out }
        409:
          content:
            application/json:
              schema: { type: object, required: [code, message], properties: { code: { enum: [titleTaken, locked] }, message: { type: string } } }
  /posts/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: integer, minimum: 0, exclusiveMinimum: true } }]
    get:
      operationId: getPost
      parameters: [{ name: tags, in: query, schema: { type: array, items: { type: string } } }]
      responses: { 200: { $ref: "#/components/responses/Post" } }
    delete: { operationId: deletePost, responses: { 204: { description: Gone } } }
  /posts/latest:
    get: { operationId: latestPost, responses: { 200: { $ref: "#/components/responses/Post" } } }
  /news:
    get:
      operationId: watchNews
      responses: { 200: { content: { text/event-stream: { schema: { properties: { n: { type: integer } } } } } } }
components:
  responses:
    Post: { content: { application/json: { schema: { $ref: "./schemas.yaml#/Post" } } } }
`;

const APP = {
  "greenroom.config.ts": `export default { contract: "./openapi.yaml" };`,
  "openapi.yaml": CONTRACT,
  "schemas.yaml": `Post:
  allOf:
    - { type: object, required: [id], properties: { id: { type: integer, readOnly: true } } }
    - required: [title]
      properties:
        title: { type: string }
        country: { type: string, enum: [NO, SE], nullable: true }
        replies: { type: array, items: { $ref: "#/Post" } }
        extra: { type: object, additionalProperties: true, properties: { a: {} } }
`,
  "View.tsx": `import { useRef, useState } from "react";
    export default function View() {
      const [note, setNote] = useState("");
      const news = useRef();
      const send = (method, path, body) => () => fetch("/api" + path, { method, body: body && JSON.stringify(body) })
        .then(async (response) => setNote((response.status + " " + await response.text()).trim()), () => {});
      const watch = () => ((news.current = new EventSource("/api/news")).onmessage = ({ data }) => setNote(data));
      return <div>
        <button onClick={send("POST", "/posts", { title: "Hi" })}>Create</button>
        <button onClick={send("GET", "/posts/4?tags=a&tags=b")}>Get</button>
        <button onClick={send("GET", "/posts/latest")}>Latest</button>
        <button onClick={send("DELETE", "/posts/4")}>Delete</button>
        <button onClick={watch}>Watch</button><button onClick={() => news.current.close()}>Stop</button>
        <p>{note}</p>
      </div>;
    }`,
};

const POST = { id: 4, title: "Hi" };
const creating = (mock, text = "anything") => ({
  mocks: [{ operation: "createPost", ...mock }],
  steps: [click("Create"), shows(text)],
});
const getting = (mock, button = "Get") => ({
  mocks: [{ operation: "getPost", result: POST, ...mock }],
  steps: [click(button), shows(`200 ${JSON.stringify(mock.result ?? POST)}`)],
});

test("requests are answered as the contract declares, and nothing else is", (t) => {
  const cases = {
    result: creating({ args: { title: "Hi" }, result: POST }, `201 ${JSON.stringify(POST)}`),
    "whole body": creating({ args: { body: { title: "Hi" } }, error: { code: 401, message: "Who?" } }, "401"),
    "named error": creating(
      { error: { code: "titleTaken", message: "No" } },
      '409 {"message":"No","code":"titleTaken"}',
    ),
    payload: creating(
      { error: { code: "locked", payload: { message: "No" } } },
      '409 {"message":"No","code":"locked"}',
    ),
    parameters: getting({
      args: { id: 4, tags: ["a", "b"] },
      result: { ...POST, country: "NO", extra: { b: 1 }, replies: [{ ...POST, country: null }] },
    }),
    "no content": {
      mocks: [{ operation: "deletePost", result: null, delayMs: 10 }],
      steps: [
        click("Delete"),
        shows("204", 0),
        advance(10),
        shows("204"),
        requests("deletePost", 1, { args: { id: 4 } }),
      ],
    },
    stream: {
      mocks: [{ operation: "watchNews", manual: true }],
      steps: [
        click("Watch"),
        { do: "publish", request: 0, value: { n: 1 } },
        shows('{"n":1}'),
        click("Stop"),
        requests("watchNews", 1, { cancelled: true }),
        ...CLEAN,
      ],
    },
    "left waiting": { mocks: [{ operation: "createPost", manual: true }], steps: [click("Create"), ...CLEAN] },
    "unknown field": getting({ result: { ...POST, replies: [{ ...POST, cuntry: "SE" }] } }),
    "wrong type": getting({ result: { id: "four", title: "Hi" } }),
    "missing field": getting({ result: { title: "Hi" } }),
    "wrong parameter": getting({ args: { id: 0 } }),
    "other arguments": getting({ args: { id: 5 } }),
    "another operation": getting({}, "Latest"),
    "undeclared error": creating({ error: { code: "titleTakn", message: "No" } }),
    "undeclared status": creating({ error: { code: 404 } }),
    "bad payload": creating({ error: { code: "locked", payload: { message: "No", until: 3 } } }),
    "no such operation": { mocks: [{ operation: "creatPost", manual: true }], steps: [shows("x", 0)] },
    "bad item": {
      mocks: [{ operation: "watchNews", manual: true }],
      steps: [click("Watch"), { do: "publish", request: 0, value: { m: 1 } }, shows("x", 0)],
    },
  };
  const app = site(t, { ...APP, "a.test.json": suite("./View.tsx", cases) });
  const expected = {
    "left waiting": /request: POST \/api\/posts, made at View\.tsx:5/,
    "unknown field": [
      /at replies\/0\/cuntry: there is no field `cuntry` here\nhint: did you mean `country`/,
      lineOf(app, "a.test.json", "cuntry"),
    ],
    "wrong type": /getPost: at id: `id` \("four"\) is not of type "integer"\n/,
    "missing field": /getPost: the field `id` is missing\n/,
    "wrong parameter": /these arguments do not fit getPost: at id/,
    "other arguments": /and its mock takes {"parameters":{"id":"5"}}/,
    "another operation": /requested GET \/api\/posts\/latest, which has no mock/,
    "undeclared error": /declares no error `titleTakn`\nhint: did you mean `titleTaken`/,
    "undeclared status": /declares no error `404`/,
    "bad payload": /no field `until`/,
    "no such operation": /did you mean `createPost`/,
    "bad item": /no field `m`/,
  };
  failsWith(app, expected, 7);
  app.edit("schemas.yaml", '"#/Post"', '"#/Pots"');
  assert.match(app.test(["-t", "no content|wrong type"]).messages, /refers to `#\/Pots`.*schemas\.yaml:8:/s);
});

test("a contract in JSON and 3.1 serves TypeScript too, and results rest on it", (t) => {
  const schema = { type: "object", properties: { id: { type: ["integer", "null"] } } };
  const get = { operationId: "getPost", responses: { 200: { content: { "application/json": { schema } } } } };
  const app = site(t, {
    "View.tsx": APP["View.tsx"],
    "greenroom.config.ts": `export default { contract: "./openapi.json", server: "./server.ts" };`,
    "server.ts": `export default () => new Response("real");`,
    "openapi.json": `\uFEFF${JSON.stringify({ openapi: "3.1.0", paths: { "/api/posts/{id}": { get } } })}`,
    "a.test.ts": `import { app, equal, mock, test } from "greenroom";
      import { createServer } from "node:http";
      import View from "./View";
      test("mocked", async () => {
        mock("getPost", { result: { id: null } });
        const s = await app(View);
        await s.click({ name: "Get" });
        equal(s.state.note, '200 {"id":null}');
        await s.click({ name: "Delete" });
        equal(s.state.note, "200 real");
      });
      test("with no session", async () => {
        const server = createServer((_, response) => response.end('"real"'));
        await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
        const get = async (path) => (await fetch("http://127.0.0.1:" + server.address().port + path)).json();
        mock("getPost", { result: { id: 1 } });
        equal([await get("/api/posts/1"), await get("/other")], [{ id: 1 }, "real"]);
        server.close();
      });
      test("plain", () => equal(1, 1));`,
  });
  app.green(3);
  app.edit("openapi.json", ',"null"', "");
  const run = app.test();
  assert.deepEqual([run.verdicts.mocked, run.ran], ["failed", ["mocked", "with no session"]]);
  app.edit("openapi.json", '"paths"', '\n\n"paths" 1');
  assert.match(app.test().messages, /this file is not JSON.*openapi\.json:3:/s);
});
