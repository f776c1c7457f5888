// `greenroom dev` on a throwaway project.
import { once } from "node:events";
import { until } from "./processes.mjs";

export const SHOP = {
  "price.ts": "export const gross = (net: number) => net * 1.25;\nexport const half = (net: number) => net / 2;\n",
  "price.test.ts": `import { equal, test } from "greenroom";
import { gross, half } from "./price";
test("gross", () => equal({ total: gross(8) }, { total: 10 }));
test("half", () => equal(half(8), 4));
`,
};

/** Resolves once it listens. It is ended with the test. */
export async function dev(t, app, port = 0) {
  const child = app.start(["dev", "--port", String(port)]);
  const closed = once(child, "close");
  const stop = () => (child.kill(), closed);
  t.after(stop);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const [link] = await until("it prints its link", () => /http:\S+(?=\n)/.exec(output));
  const { url, token } = JSON.parse(app.read(".greenroom/cache/server.json"));
  const headers = { authorization: `Bearer ${token}` };
  const ask = (path, body) => fetch(url + path, { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) });
  const tests = async () => (await (await ask("/api/tests/status")).json()).tests;
  const statuses = async () => Object.fromEntries((await tests()).map(({ name, status }) => [name, status]));
  const reaches = (expected) =>
    until(JSON.stringify(expected), async () => JSON.stringify(await statuses()) === JSON.stringify(expected));
  return { url, token, link, ask, tests, statuses, reaches, stop, closed, output: () => output };
}
