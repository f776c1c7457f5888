// Evaluates a Jest configuration, and runs the transforms that greenroom does not replace.
import fs from "node:fs";
import { resolve } from "node:path";
import { errorOf } from "../failure";
import type { ConfigSource, Evaluated, PluginOutput } from "../protocol";
import { defaultExport, importFile, plain, requireFrom } from "./modules";

type Transform = string | [name: string, options: object];

interface JestConfig extends Record<string, unknown> {
  rootDir?: string;
  preset?: string;
  projects?: JestConfig[];
  transform?: Record<string, Transform>;
}

interface Transformer {
  createTransformer?(options: object): Transformer | Promise<Transformer>;
  process?(source: string, path: string, options: object): string | { code: string; map?: string | object };
  processAsync?(source: string, path: string, options: object): Promise<{ code: string; map?: string | object }>;
}

const BABEL_FILES = [
  "babel.config.js",
  "babel.config.cjs",
  "babel.config.mjs",
  "babel.config.json",
  ".babelrc",
  ".babelrc.js",
  ".babelrc.json",
];

function withPreset(config: JestConfig, root: string): JestConfig {
  if (!config.preset) return config;
  const name = config.preset.replace("<rootDir>", root);
  const require = requireFrom(root);
  const file = [`${name}/jest-preset`, name].find((candidate) => {
    try {
      return require.resolve(candidate);
    } catch {
      return false;
    }
  });
  if (!file) throw errorOf({ message: `the preset ${name} cannot be found`, hint: "install it" });
  const loaded = require(file);
  const preset: JestConfig = loaded.default ?? loaded;
  const merged = { ...preset, ...config };
  for (const key of ["setupFiles", "setupFilesAfterEnv", "modulePathIgnorePatterns"])
    merged[key] = [preset[key] ?? [], config[key] ?? []].flat();
  // The project's own entries come first, since the first that matches wins.
  for (const key of ["moduleNameMapper", "transform", "globals"]) {
    if (preset[key] && config[key]) merged[key] = Object.assign({}, config[key], preset[key], config[key]);
  }
  return merged;
}

/** Babel has work that greenroom's own compiler cannot do only if the project has configured it. */
function settleBabel(config: JestConfig, root: string): JestConfig {
  const isConfigured = BABEL_FILES.some((name) => fs.existsSync(resolve(root, name)));
  const entries = Object.entries(config.transform ?? { "\\.[jt]sx?$": "babel-jest" });
  const isBare = (transform: Transform): boolean =>
    typeof transform === "string" && /(^|\/)babel-jest($|\/)/.test(transform);
  return {
    ...config,
    transform: Object.fromEntries(entries.filter(([, transform]) => isConfigured || !isBare(transform))),
  };
}

export async function evaluateJest(
  source: ConfigSource,
  module: number | null,
): Promise<[Omit<Evaluated, "env">, TransformHost]> {
  const exported = module === null ? {} : await defaultExport(module);
  let config: JestConfig = await (typeof exported === "function" ? exported() : exported);
  if (source.file?.endsWith("/package.json")) config = config.jest as JestConfig;
  if (source.inline !== null) config = config.projects?.[source.inline] as JestConfig;
  const root = resolve(source.folder, config.rootDir?.replace("<rootDir>", ".") ?? ".");
  config = settleBabel(withPreset({ ...config, rootDir: root }, root), root);
  const plugins = Object.keys(config.transform ?? {}).length > 0;
  return [
    { config: plain(config) as Evaluated["config"], dotenv: {}, plugins, resolvesFirst: false },
    new TransformHost(config, root),
  ];
}

export class TransformHost {
  private readonly transformers = new Map<Transform, Transformer>();

  constructor(
    private readonly config: JestConfig,
    private readonly root: string,
  ) {}

  async resolve(): Promise<null> {
    return null;
  }

  async transform(id: string, source: string | null): Promise<PluginOutput | null> {
    const transform = Object.entries(this.config.transform ?? {}).find(([pattern]) =>
      new RegExp(pattern).test(id),
    )?.[1];
    if (!transform || source === null) return null;
    const transformerConfig = Array.isArray(transform) ? transform[1] : {};
    const transformer =
      this.transformers.get(transform) ??
      (await this.load(Array.isArray(transform) ? transform[0] : transform, transformerConfig));
    this.transformers.set(transform, transformer);
    const config = {
      cwd: this.root,
      globals: {},
      extensionsToTreatAsEsm: [],
      moduleFileExtensions: ["js", "ts", "tsx", "json"],
      testMatch: [],
      testRegex: [],
      ...this.config,
    };
    const options = {
      config,
      configString: JSON.stringify(this.config),
      cacheFS: new Map(),
      instrument: false,
      supportsStaticESM: false,
      transformerConfig,
    };
    const result =
      transformer.process?.(source, id, options) ?? (await transformer.processAsync?.(source, id, options)) ?? source;
    const { code, map } = typeof result === "string" ? { code: result, map: undefined } : result;
    const inline = /sourceMappingURL=data:[^,]*base64,(\S+)/.exec(code)?.[1];
    return {
      code,
      map: map
        ? typeof map === "string"
          ? map
          : JSON.stringify(map)
        : inline
          ? Buffer.from(inline, "base64").toString()
          : null,
    };
  }

  private async load(name: string, options: object): Promise<Transformer> {
    const exports = await importFile(requireFrom(this.root).resolve(name.replace("<rootDir>", this.root)));
    const outer = (exports.default ?? exports) as Transformer & { default?: Transformer };
    const transformer = outer.default ?? outer;
    return transformer.createTransformer ? transformer.createTransformer(options) : transformer;
  }
}
