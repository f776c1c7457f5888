// Evaluates a Vite or Vitest configuration.
import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { library } from "../loader/library";
import type { ConfigSource, Evaluated } from "../protocol";
import { defaultExport, handleOf, mergeConfig, plain } from "./modules";
import { vitestMajor } from "./packages";
import { PluginHost } from "./vite-plugins";

export interface ViteConfig extends Record<string, unknown> {
  root?: string;
  mode?: string;
  envDir?: string | false;
  envPrefix?: string | string[];
  extends?: string | boolean;
  plugins?: unknown[];
  test?: Record<string, unknown> & { root?: string; projects?: unknown[]; workspace?: unknown[] };
}

const READ_BY_ENGINE = [
  "root",
  "base",
  "mode",
  "resolve",
  "ssr",
  "environments",
  "esbuild",
  "oxc",
  "publicDir",
  "assetsInclude",
];

async function settle(exported: unknown): Promise<ViteConfig> {
  const value = await (typeof exported === "function"
    ? exported({ command: "serve", mode: "test", isSsrBuild: false, isPreview: false })
    : exported);
  // A workspace file is a bare list of projects.
  return Array.isArray(value) ? { test: { projects: value } } : value;
}

async function inlineProject(
  parent: ViteConfig,
  { inline, folder }: ConfigSource,
  module: number,
): Promise<ViteConfig> {
  const { projects = [], workspace = [], name: _, globalSetup: __, ...shared } = parent.test ?? {};
  const project = await settle([...projects, ...workspace][inline as number]);
  const inherits = project.extends ?? vitestMajor(folder) >= 5;
  if (inherits === true) return mergeConfig({ ...parent, test: shared }, project);
  if (!inherits) return project;
  const file = resolve(folder, inherits);
  const base = await settle(await defaultExport(handleOf(file, module)));
  return mergeConfig(
    { root: dirname(file), ...base, test: { ...base.test, projects: undefined, workspace: undefined } },
    project,
  );
}

/** The variables of `.env` files that Vite would show to code. */
function readDotenv(
  { envDir = ".", envPrefix = "VITE_", mode = "test" }: ViteConfig,
  root: string,
): Record<string, string> {
  const files =
    envDir === false
      ? []
      : ["", ".local", `.${mode}`, `.${mode}.local`].map((suffix) => resolve(root, envDir, `.env${suffix}`));
  const texts = files
    .filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => fs.readFileSync(file, "utf8"));
  if (texts.length === 0) return {};
  const { parse, expand } = library("dotenv");
  const parsed: Record<string, string> = Object.assign({}, ...texts.map((text) => parse(text)));
  // Only the variables that the files refer to are read, so that no other can make the configuration stale.
  const referred = Object.values(parsed).flatMap((value) => [...value.matchAll(/\$\{?(\w+)/g)].map(([, name]) => name));
  expand({
    parsed,
    processEnv: Object.fromEntries(referred.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []))),
  });
  return Object.fromEntries(
    Object.entries(parsed).filter(([name]) => [envPrefix].flat().some((prefix) => name.startsWith(prefix))),
  );
}

export async function readViteConfig(source: ConfigSource, module: number | null): Promise<ViteConfig> {
  const config = module === null ? {} : await settle(await defaultExport(module));
  return source.inline === null ? config : inlineProject(config, source, module as number);
}

export async function evaluateVite(
  source: ConfigSource,
  module: number | null,
): Promise<[Omit<Evaluated, "env">, PluginHost | undefined]> {
  Object.assign(process.env, { VITEST: "true", TEST: "true" });
  let config = await readViteConfig(source, module);
  const root = resolve(source.folder, config.test?.root ?? config.root ?? ".");
  const host = await PluginHost.open(config, root);
  config = host?.config ?? config;
  // Projects that are written out in place are evaluated one by one, when the engine asks for each.
  const marks = (list?: unknown): unknown =>
    Array.isArray(list) ? list.map((entry) => (typeof entry === "string" ? entry : {})) : list;
  const test = config.test && {
    ...config.test,
    projects: marks(config.test.projects),
    workspace: marks(config.test.workspace),
    reporters: undefined,
  };
  const define = Object.entries(config.define ?? {}).map(([name, value]) => [
    name,
    value === undefined ? "undefined" : value,
  ]);
  const picked = {
    ...Object.fromEntries(READ_BY_ENGINE.map((key) => [key, config[key]])),
    assetsInlineLimit: (config.build as { assetsInlineLimit?: unknown } | undefined)?.assetsInlineLimit,
    port: (config.server as { port?: unknown } | undefined)?.port,
    define: Object.fromEntries(define),
    test,
  };
  const evaluated = {
    config: module === null ? null : (plain(picked) as Evaluated["config"]),
    dotenv: readDotenv(config, root),
  };
  return [{ ...evaluated, plugins: host?.isNeeded ?? false, resolvesFirst: host?.resolvesFirst ?? false }, host];
}
