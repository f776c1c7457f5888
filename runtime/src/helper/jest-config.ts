// Evaluates a Jest configuration: its preset, and the other files that say how its transforms work.
import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { errorOf } from "../failure";
import type { ConfigSource, Evaluated } from "../protocol";
import { readJson, TransformHost } from "./jest-transforms";
import { defaultExport, handleOf, plain } from "./modules";
import { requireFrom } from "./packages";

export type Transform = string | [name: string, options: object];

export interface JestConfig extends Record<string, unknown> {
  rootDir?: string;
  preset?: string;
  projects?: JestConfig[];
  globals?: Record<string, object>;
  testEnvironment?: string;
  transform?: Record<string, Transform>;
}

const BABEL_FILES = [
  ".babelrc",
  ...["js", "cjs", "mjs", "json", "ts", "cts"].flatMap((it) => [`babel.config.${it}`, `.babelrc.${it}`]),
];
const STANDARD_ENVIRONMENT = /^(node|jsdom)$|jest-environment-(node|jsdom)($|\/)|@happy-dom\//;

function firstResolved(root: string, candidates: string[]): string | undefined {
  for (const candidate of candidates) {
    try {
      return requireFrom(root).resolve(candidate);
    } catch {
      // The next one may exist.
    }
  }
  return undefined;
}

async function withPreset(config: JestConfig, root: string, module: number | null): Promise<JestConfig> {
  if (!config.preset || module === null) return config;
  const name = config.preset.replace("<rootDir>", root);
  const file = firstResolved(root, [...["", ".cjs", ".mjs"].map((it) => `${name}/jest-preset${it}`), name]);
  if (!file) throw errorOf({ message: `the preset \`${name}\` cannot be found`, hint: "install it" });
  const preset = (await defaultExport(handleOf(file, module))) as JestConfig;
  const merged = { ...preset, ...config };
  for (const key of ["setupFiles", "setupFilesAfterEnv", "modulePathIgnorePatterns"])
    merged[key] = [preset[key] ?? [], config[key] ?? []].flat();
  // The project's own entries come first, since the first that matches wins.
  for (const key of ["moduleNameMapper", "transform", "globals"]) {
    if (preset[key] && config[key]) merged[key] = Object.assign({}, config[key], preset[key], config[key]);
  }
  return merged;
}

function hasBabelConfig(folder: string): boolean {
  if (BABEL_FILES.some((name) => fs.existsSync(resolve(folder, name)))) return true;
  const manifest = readJson(resolve(folder, "package.json"));
  return manifest ? Boolean(manifest.babel) : folder !== dirname(folder) && hasBabelConfig(dirname(folder));
}

/** Where ts-jest itself runs, it need not read the whole program, unless a transformer may ask for types. */
const withoutTypes = (options: { astTransformers?: object }): object => ({
  isolatedModules: !options.astTransformers,
  ...options,
  diagnostics: false,
});

/** Gives each transform the options that it would find elsewhere, and drops a Babel that has nothing to do. */
function settleTransforms(config: JestConfig, root: string): JestConfig["transform"] {
  const entries = Object.entries(config.transform ?? { "\\.[jt]sx?$": "babel-jest" });
  return Object.fromEntries(
    entries.flatMap(([pattern, transform]) => {
      const [name, given = {}] = [transform].flat() as [string, object?];
      const isBare = Object.keys(given).length === 0;
      if (isBare && /(^|\/)babel-jest($|\/)/.test(name) && ![root, process.cwd()].some(hasBabelConfig)) return [];
      let options = given;
      if (isBare && name.includes("@swc/jest")) options = readJson(resolve(".swcrc")) ?? given;
      if (name.includes("ts-jest")) options = withoutTypes({ ...config.globals?.["ts-jest"], ...given });
      return [[pattern, [name, options]]];
    }),
  );
}

/** Without what a package manager puts there, which depends on how the command was started. */
function nodePath(): string[] {
  const folders = process.env.NODE_PATH?.split(":") ?? [];
  return folders.filter((folder) => folder && !folder.includes("/node_modules/")).map((folder) => resolve(folder));
}

/** Packages are resolved before any test runs, so an environment's class is asked for its conditions here. */
async function conditionsOf(config: JestConfig, root: string, module: number | null): Promise<string[] | undefined> {
  const name = config.testEnvironment?.replace("<rootDir>", root);
  if (!name || module === null || STANDARD_ENVIRONMENT.test(name)) return undefined;
  const file = firstResolved(root, [`jest-environment-${name}`, name]);
  if (!file) return undefined;
  const Custom = (await defaultExport(handleOf(file, module))) as new (...values: object[]) => {
    exportConditions?(): string[];
  };
  const projectConfig = { globals: {}, testEnvironmentOptions: {}, ...config };
  return new Custom({ projectConfig, globalConfig: config }, { console, docblockPragmas: {} }).exportConditions?.();
}

async function read(file: string | null, module: number | null): Promise<JestConfig> {
  try {
    if (file?.endsWith(".json")) return readJson(file) ?? {};
  } catch {
    // Loading it as a module says where the mistake is.
  }
  const exported = module === null ? {} : await defaultExport(module);
  return typeof exported === "function" ? exported() : (exported as JestConfig);
}

export async function evaluateJest(
  source: ConfigSource,
  module: number | null,
): Promise<[Omit<Evaluated, "env">, TransformHost]> {
  let [config, root] = [await read(source.file, module), source.folder];
  if (source.file?.endsWith("/package.json")) config = (config.jest ?? {}) as JestConfig;
  if (typeof config === "string") {
    const file = resolve(root, config);
    [config, root] = [await read(file, handleOf(file, module as number)), dirname(file)];
  }
  if (source.inline !== null) {
    config = config.projects?.[source.inline] ?? {};
    // Jest takes the `rootDir` of a project that is written out in place from the working folder.
    if (config.rootDir && !config.rootDir.startsWith("<rootDir>")) root = process.cwd();
  }
  root = resolve(root, config.rootDir?.replace("<rootDir>", ".") ?? ".");
  config = await withPreset({ ...config, rootDir: root }, root, module);
  config = {
    ...config,
    modulePaths: [config.modulePaths ?? [], nodePath()].flat(),
    transform: settleTransforms(config, root),
    $conditions: await conditionsOf(config, root, module),
  };
  const host = new TransformHost(config, root);
  const data = plain({ ...config, $instrumenting: await host.instrumenting() }) as Evaluated["config"];
  const plugins = Object.keys(config.transform ?? {}).length > 0;
  return [{ config: data, dotenv: {}, plugins, resolvesFirst: false }, host];
}
