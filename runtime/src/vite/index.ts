// `greenroom/vite`: a red test stops `vite build` and shows in `vite dev`, and no test reaches the bundle.
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Options } from "greenroom/vite";
import { overlay } from "./overlay";
import { start } from "./program";

/** As much of Vite's plugin context as is used here. */
interface Context {
  error(message: string): never;
}

function gate() {
  let root: string;
  let verdict: Promise<unknown[]> | undefined;
  return {
    name: "greenroom:gate",
    // A build that a test or its set-up starts would wait for the very run that it is part of.
    apply: (_: unknown, { command }: { command: string }) => command === "build" && !process.env.GREENROOM,
    sharedDuringBuild: true,
    configResolved: (config: { root: string }) => void (root = config.root),
    watchChange: () => void (verdict = undefined),
    async buildStart(this: Context) {
      // Each of an app's environments starts a build, and one verdict serves them all.
      const [status] = await (verdict ??= once(
        start(["test", "--release"], root, ["ignore", "inherit", "inherit"]),
        "exit",
      ));
      if (status !== 0)
        this.error(status === 1 ? "the build stops, because not every test passes" : "the tests could not be run");
    },
  };
}

function strip() {
  return {
    name: "greenroom:strip",
    // Vitest runs the tests in source files through this very configuration.
    apply: (_: unknown, { command }: { command: string }) => command === "build" || !process.env.VITEST,
    // These catch any use that is not a whole `if` block.
    config: () => ({ define: { "import.meta.test": "undefined", "import.meta.vitest": "undefined" } }),
    async transform(this: Context, code: string, id: string) {
      if (!/import\.meta\.(vi)?test\b/.test(code)) return null;
      const child = start(["vite", "strip", id.split("?")[0].replaceAll("\0", "")], process.cwd(), [
        "pipe",
        "pipe",
        "inherit",
      ]);
      child.stdin?.end(code);
      const [stripped, [status]] = await Promise.all([
        text(child.stdout as NodeJS.ReadableStream),
        once(child, "exit"),
      ]);
      // Nothing has moved, so the source map still holds.
      return status === 0 ? { code: stripped, map: null } : this.error("its tests could not be taken out");
    },
  };
}

export function greenroom(options: Options = {}): object[] {
  return [strip(), ...(options.gate === false ? [] : [gate()]), ...(options.overlay === false ? [] : [overlay()])];
}

export default greenroom;
