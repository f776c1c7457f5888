// Libraries that answer requests in place of the network.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { test } from "node:test";
import { project } from "./support/project.mjs";

test("the ids that MSW draws do not keep CI from reusing a result", (t) => {
  const drawing = (title, id) => `import { expect, test } from "vitest";
    import { createRequestId } from "@mswjs/interceptors";
    test("${title}", () => expect(${id}).toBeDefined());`;
  const files = { "a.test.js": drawing("MSW's", "createRequestId()"), "b.test.js": drawing("own", "Math.random()") };
  const app = project(t, files, { packages: "sessions" });
  app.green(2, [], { CI: "1" });
  assert.deepEqual(app.green(2, [], { CI: "1" }).ran, ["own"]);
});

test("a socket that an interceptor answers for is not the network, and one that only finds its own address is", async (t) => {
  const connecting = (title, prepare) => `import net from "node:net";
    import { test } from "vitest";
    test("${title}", async () => {
      const socket = new net.Socket();
      const lookup = (host, options, done) => process.nextTick(done, null, "127.0.0.1", 4);
      await new Promise((resolve) => {
        ${prepare}
        socket.on("error", resolve).connect({ host: "shop.test", port: Number(process.env.PORT), family: 4, lookup });
      });
    });`;
  const app = project(t, {
    "a.test.js": connecting(
      "intercepted",
      'socket.on("connectionAttempt", () => (socket._handle.connect = () => void resolve()));',
    ),
    "b.test.js": connecting("real", 'socket.on("connect", resolve);'),
  });
  const server = net.createServer((socket) => socket.on("error", () => {}).destroy()).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const env = { PORT: String(server.address().port) };
  app.green(2, [], env);
  assert.deepEqual(app.green(2, [], env).ran, ["real"]);
});
