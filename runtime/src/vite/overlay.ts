// Shows red tests in Vite's own error overlay.
import type { ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import type { Frame } from "../protocol";
import { start } from "./program";

/** As much of Vite's server as is used here. */
interface Server {
  config: { root: string; logger: { error(message: string): void } };
  ws: { on(event: string, listener: () => void): void; send(event: string, data: unknown): void };
}

const CLIENT = "virtual:greenroom-overlay";
const EVENT = "greenroom:verdict";

// Vite closes its overlay on each hot update, and the tests often answer before the update has arrived.
// So the page keeps the verdict, and shows it again afterwards.
const CLIENT_CODE = `
let error, shown;
function show() {
  shown?.close();
  shown = error && document.body.appendChild(new (customElements.get("vite-error-overlay"))(error));
}
import.meta.hot.on("${EVENT}", (next) => ((error = next), show()));
import.meta.hot.on("vite:afterUpdate", show);
import.meta.hot.send("${EVENT}");
`;

function errorOf(line: string): object | null {
  const red = JSON.parse(line) as { text: string; at: Frame | null } | null;
  return (
    red && { plugin: "greenroom", message: "a test is red", frame: red.text, stack: "", id: red.at?.file, loc: red.at }
  );
}

export function overlay() {
  let follower: ChildProcess | undefined;
  let base = "/";
  return {
    name: "greenroom:overlay",
    apply: (_: unknown, { command, isPreview }: { command: string; isPreview?: boolean }) =>
      command === "serve" && !isPreview && !process.env.VITEST && !process.env.GREENROOM,
    configResolved: (config: { base: string }) => void (base = config.base),
    resolveId: (id: string) => (id === CLIENT ? id : null),
    load: (id: string) => (id === CLIENT ? CLIENT_CODE : null),
    transformIndexHtml: () => [{ tag: "script", attrs: { type: "module", src: `${base}@id/${CLIENT}` } }],
    configureServer({ config, ws }: Server) {
      let verdict = "null";
      const tell = (): void => ws.send(EVENT, errorOf(verdict));
      ws.on(EVENT, tell);
      follower = start(["vite", "follow"], config.root, ["pipe", "pipe", "inherit"]);
      follower.on("error", (error) => config.logger.error(`greenroom cannot be started: ${error.message}`));
      createInterface({ input: follower.stdout as NodeJS.ReadableStream }).on("line", (line) => {
        if (verdict !== (verdict = line)) tell();
      });
    },
    closeBundle: () => void follower?.stdin?.end(),
  };
}
