// Bundles the runtime into dist/. Libraries get bundles of their own, so that a worker loads only those it needs.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import esbuild from "esbuild";

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const libraries = readdirSync(at("src/libraries")).map((file) => [
  file.replace(/\.ts$/, ""),
  at(`src/libraries/${file}`),
]);

/** Every file that went into a bundle, whose packages' licences must ship with it. */
export const bundled = new Set();

async function build(options) {
  const { metafile } = await esbuild.build({ ...options, absWorkingDir: at(".."), metafile: true });
  for (const input of Object.keys(metafile.inputs)) bundled.add(at(`../${input}`));
}

/** Vitest's runner has no way to turn off a time-out that a test states itself, which a debugger needs. */
const untimed = {
  name: "untimed",
  setup({ onLoad }) {
    onLoad({ filter: /@vitest\/runner\/dist\/chunk-artifact\.js$/ }, ({ path }) => {
      const [before, after] = readFileSync(path, "utf8").split("if (timeout <= 0 || ");
      if (after === undefined) throw new Error(`${path} no longer has the test for an absent time-out`);
      return { contents: `${before}if (runner?.isUntimed || timeout <= 0 || ${after}` };
    });
  },
};

rmSync(at("dist"), { recursive: true, force: true });
await build({
  entryPoints: {
    boot: at("src/boot/main.ts"),
    worker: at("src/worker/main.ts"),
    helper: at("src/helper/main.ts"),
    guard: at("src/database/guard.ts"),
    pglite: at("src/pglite/main.ts"),
    ...Object.fromEntries(libraries),
  },
  outdir: at("dist"),
  outExtension: { ".js": ".cjs" },
  bundle: true,
  external: ["@electric-sql/pglite"],
  platform: "node",
  format: "cjs",
  target: "node20.19",
  mainFields: ["module", "main"],
  plugins: [untimed],
  alias: Object.fromEntries(
    ["jest-util", "jest-message-util", "supports-color"].map((name) => [name, at("src/jest/utilities.ts")]),
  ),
  logLevel: "warning",
});

// Vite loads this one itself.
await build({
  entryPoints: [at("src/vite/index.ts")],
  outfile: at("dist/vite.mjs"),
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20.19",
  logLevel: "warning",
});

// This one runs in Chromium, under --served.
await build({
  entryPoints: { browser: at("src/browser/main.ts") },
  outdir: at("dist"),
  bundle: true,
  minify: true,
  format: "iife",
  inject: [at("src/browser/kit.ts")],
  alias: { "node:path": at("src/browser/kit.ts") },
  external: ["util", "timers", "timers/promises"],
  logLevel: "warning",
});
