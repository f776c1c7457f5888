// The project's own Vite, as plugins, stylesheets and builds all use it.
import { relative } from "node:path";
import { errorOf } from "../failure";
import { importFile } from "./modules";
import { packageFolder } from "./packages";
import type { ViteConfig } from "./vite-config";

export type Handler = (this: { addWatchFile?(id: string): void }, ...values: unknown[]) => unknown;
type Hook = Handler | { handler: Handler; order?: string | null };
type Result = string | { code?: string; map?: unknown } | null | undefined;

export interface Plugin {
  name: string;
  enforce?: string;
  buildStart?: Hook;
  resolveId?: Hook;
  load?: Hook;
  transform?: Hook;
}

export interface Container {
  buildStart(options: object): Promise<void>;
  resolveId(specifier: string, importer: string, options: object): Promise<{ id: string } | null>;
  watchChange?(id: string, change: { event: "update" }): Promise<void>;
  load(id: string, options: object): Promise<Result>;
  transform(code: string, id: string, options: object): Promise<{ code: string; map?: { mappings?: string } | null }>;
}

export interface Environment {
  pluginContainer: Container;
  config: { resolve: { conditions: string[]; noExternal?: unknown } };
}

export interface Server {
  config: ViteConfig & { plugins: Plugin[] };
  /** Since Vite 6. */
  environments?: Record<"client" | "ssr", Environment>;
  pluginContainer: Container;
}

interface Vite {
  createServer(config: object): Promise<Server>;
  build(config: object): Promise<unknown>;
  defaultServerConditions?: string[];
}

export async function flatten(plugins: unknown): Promise<Plugin[]> {
  const settled = await plugins;
  return Array.isArray(settled) ? (await Promise.all(settled.map(flatten))).flat() : settled ? [settled as Plugin] : [];
}

/** Gives nothing for a project that has none. */
export async function importVite(root: string): Promise<Vite | undefined> {
  const folder = packageFolder(root, "vitest", "vite");
  return folder ? ((await importFile(`${folder}/dist/node/index.js`)) as unknown as Vite) : undefined;
}

export function lackOfVite(need: string): never {
  throw errorOf({ message: `${need} needs Vite, which is not installed`, hint: "run `npm install --save-dev vite`" });
}

/** A server that listens to nothing, watches nothing and does only what it is asked. */
export const quietly = (root: string): object => ({
  root,
  configFile: false,
  logLevel: "error",
  appType: "custom",
  optimizeDeps: { noDiscovery: true, include: [] },
  server: { middlewareMode: true, hmr: false, ws: false, watch: null, preTransformRequests: false },
});

/** Names classes as Vitest does, since snapshots hold them. */
export function classNamer(config: ViteConfig, root: string): ((name: string, file: string) => string) | undefined {
  const strategy =
    (config.test?.css as { modules?: { classNameStrategy?: string } } | undefined)?.modules?.classNameStrategy ??
    "stable";
  const digest = (file: string): string =>
    require("node:crypto").createHash("sha1").update(relative(root, file)).digest("hex").slice(0, 6);
  return strategy === "scoped"
    ? undefined
    : (name, file) => (strategy === "stable" ? `_${name}_${digest(file)}` : name);
}

export function describe(
  error: Error & { plugin?: string; loc?: { line?: number; column?: number } },
  id: string,
): Error {
  const frames = [
    { function: null, file: id.split("?")[0], line: error.loc?.line ?? 1, column: Math.max(1, error.loc?.column ?? 1) },
  ];
  return errorOf({ name: "PluginError", message: `${error.plugin ?? "a Vite plugin"}: ${error.message}`, frames });
}
