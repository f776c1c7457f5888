// What the browser is given that is not an answer of the app's server: the build, `public/`, and a view's document.
import { extname } from "node:path";
import type { Reply } from "../../browser/orders";
import { readFile } from "../kit";
import { fileAt } from "../layout/resources";
import type { Page } from "../page";
import { CONTAINER, type View } from "../view";

/** Chromium is strict about these, and finds out the rest for itself. */
const TYPES: Record<string, string> = {
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".html": "text/html",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export function whole(id: number, content: string | Buffer, extension: string): Reply {
  const type = TYPES[extension];
  const headers: [string, string][] = type ? [["content-type", `${type}; charset=utf-8`]] : [];
  return { id, head: { status: 200, headers }, base64: Buffer.from(content).toString("base64"), ending: "done" };
}

export const missing = (id: number): Reply => ({ id, head: { status: 404, headers: [] }, ending: "done" });

export function fileFor(page: Page, id: number, url: string): Reply | undefined {
  const file = fileAt(page, url);
  const bytes = file?.isPublic ? readFile(file.path) : undefined;
  return bytes && whole(id, bytes, extname(file?.path ?? ""));
}

/** A value as one line of code. A function belongs to the test, which has heard from the session already. */
export function literal(value: unknown, depth = 0): string {
  const inner = (part: unknown): string => literal(part, depth + 1);
  if (typeof value === "function") return "() => {}";
  if (typeof value === "string") return JSON.stringify(value).replaceAll("<", "\\u003c");
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "symbol") return `Symbol.for(${inner(value.description)})`;
  if (typeof value !== "object" || value === null || depth > 32) return depth > 32 ? "null" : String(value);
  if (value instanceof Error)
    return `Object.assign(new Error(${inner(value.message)}), ${inner({ ...value, name: value.name })})`;
  if (value instanceof Date) return `new Date(${value.getTime()})`;
  if (value instanceof Map || value instanceof Set)
    return `new ${value instanceof Map ? "Map" : "Set"}(${inner([...value])})`;
  if (Array.isArray(value)) return `[${value.map(inner).join()}]`;
  // An element that is passed as a prop knows the component of the test's that made it.
  const entries = Object.entries(value).filter(([key]) => key !== "_owner");
  return `{${entries.map(([key, part]) => `[${inner(key)}]: ${inner(part)}`).join()}}`;
}

/** A view that is declared in a test file imports the test APIs, whose every call then does nothing. */
function inertModule(names: string[]): string {
  const inert = "new Proxy(() => {}, { get: (_, key) => key === 'then' ? undefined : it, apply: () => it })";
  const exported = [...new Set([...names, "default"])].map((name) => `it as ${JSON.stringify(name)}`);
  return `data:text/javascript,${encodeURIComponent(`const it = ${inert}; export { ${exported.join()} };`)}`;
}

/** Must be called before the app has added to the head. */
export function documentOfView(
  page: Page,
  { view, wrappers, props }: View & { kind: "component" },
  entry: string,
): string {
  const { base, script, external } = page.built as NonNullable<Page["built"]>;
  const imports = Object.fromEntries(external.map(([specifier, names]) => [specifier, inertModule(names)]));
  const mount = [entry, view, wrappers, props, CONTAINER].map((value) => literal(value));
  return `<!DOCTYPE html><head>${page.window.document.head.innerHTML}
    <script type="importmap">${JSON.stringify({ imports })}</script>
    <script type="module">import ${literal(base + script)}; __gr.mount(${mount.join()});</script>
    </head><body><${CONTAINER} style="display: block"></${CONTAINER}>`;
}
