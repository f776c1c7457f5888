// Bundles the runtime into dist/. Libraries get bundles of their own, so that a worker loads only those it needs.
import { readdirSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const libraries = readdirSync(at("src/libraries")).map((file) => [
  file.replace(/\.ts$/, ""),
  at(`src/libraries/${file}`),
]);

rmSync(at("dist"), { recursive: true, force: true });
await build({
  entryPoints: {
    boot: at("src/boot/main.ts"),
    worker: at("src/worker/main.ts"),
    helper: at("src/helper/main.ts"),
    pin: at("src/pin.ts"),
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
