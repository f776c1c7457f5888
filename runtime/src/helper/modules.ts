// The helper's modules. The project's own files come compiled from the engine, and Node loads the packages.
import { pathToFileURL } from "node:url";
import vm from "node:vm";
import type { Code } from "../engine";
import { errorOf } from "../failure";
import { NAMESPACE } from "../loader/instance";
import { Registry } from "../loader/registry";
import type { How } from "../protocol";
import { reading } from "../world/files";
import { packageFolder, vitestMajor } from "./packages";
import { noteStockPlugins } from "./stock-plugins";

type Config = Record<string, unknown>;

/** This bundle is itself a cached script, from which `import()` does not work. */
const nodeImport: (url: string) => Promise<Record<string, unknown>> = vm.runInThisContext("(url) => import(url)", {
  importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
});

export function importFile(path: string): Promise<Record<string, unknown>> {
  reading("content", path);
  return nodeImport(pathToFileURL(path).href);
}

const isPlain = (value: unknown): value is Config => Object.prototype.toString.call(value) === "[object Object]";

/** Objects merge and lists join, as they do in Vite. */
export function mergeConfig(base: Config, overrides: Config): Config {
  if (typeof base === "function" || typeof overrides === "function")
    throw errorOf({ message: "Cannot merge config in form of callback" });
  const merged = { ...base };
  for (const [key, value] of Object.entries(overrides ?? {})) {
    const old = merged[key];
    const asAliases = (aliases: unknown): unknown[] =>
      Array.isArray(aliases)
        ? aliases
        : Object.entries(aliases as Config).map(([find, replacement]) => ({ find, replacement }));
    if (value === undefined || value === null) continue;
    if (old === undefined || old === null) merged[key] = value;
    else if (key === "alias" && (Array.isArray(old) || Array.isArray(value)))
      merged[key] = [...asAliases(value), ...asAliases(old)];
    else if (Array.isArray(old) || Array.isArray(value)) merged[key] = [old, value].flat();
    else merged[key] = isPlain(old) && isPlain(value) ? mergeConfig(old, value) : value;
  }
  return merged;
}

const same = <T>(config: T): T => config;
const [defaultInclude, defaultExclude] = [["**/*.{test,spec}.?(c|m)[jt]s?(x)"], ["**/node_modules/**", "**/.git/**"]];
const coverageConfigDefaults = { exclude: [], reporter: ["text", "html", "clover", "json"] };
const vitestConfig = {
  defineConfig: same,
  defineProject: same,
  defineWorkspace: same,
  mergeConfig,
  defaultInclude,
  defaultExclude,
  coverageConfigDefaults,
  configDefaults: {
    include: defaultInclude,
    exclude: defaultExclude,
    coverage: coverageConfigDefaults,
    fakeTimers: {},
    forceRerunTriggers: [],
    reporters: [],
  },
};

function native(code: Code, how: How): unknown {
  if (code.id === "greenroom:vitest/config") {
    // The real one loads all of Vite, but before version 4 it has other defaults.
    if (vitestMajor(process.cwd()) >= 4) return Object.setPrototypeOf({ ...vitestConfig }, NAMESPACE);
    const entry = `${packageFolder(process.cwd(), "vitest")}/dist/config`;
    return how === "require" ? require(`${entry}.cjs`) : importFile(`${entry}.js`);
  }
  // Here tests are what is being built, so there is nothing to strip and nothing to hold back.
  if (code.id === "greenroom:greenroom/vite")
    return Object.setPrototypeOf({ default: () => [], greenroom: () => [] }, NAMESPACE);
  if (code.id.startsWith("greenroom:")) return {};
  if (how === "require" || code.format !== "module") return require(code.id);
  return importFile(code.id).then((exports) => noteStockPlugins(code.id, exports));
}

export const registry = new Registry({ native, isForeign: (code) => code.external });

export async function defaultExport(handle: number): Promise<unknown> {
  const exports = await registry.import(registry.instance(handle));
  if ("default" in exports) return exports.default;
  throw errorOf({ message: "it has no default export", hint: "end it with `export default { … }`" });
}

/** Any file, by its path. */
export function handleOf(path: string, from: number): number {
  return registry.lookUp({ resolve: { from, importer: null, specifier: path, how: "import" } })[0][1];
}

/** As data that JSON can hold. */
export function plain(value: unknown, depth = 0): unknown {
  if (value instanceof RegExp) return { $regex: value.source, flags: value.flags };
  if (typeof value === "function") return { $function: value.name };
  if (value === Infinity) return 0;
  if (typeof value === "bigint") return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if (depth > 10 || value instanceof Promise) return {};
  if (Array.isArray(value)) return value.map((item) => plain(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item, depth + 1)]));
}
