// Runs the Jest transforms that greenroom's own compiler does not replace.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, extname } from "node:path";
import vm from "node:vm";
import { errorOf } from "../failure";
import type { PluginOutput } from "../protocol";
import type { JestConfig, Transform } from "./jest-config";
import { importFile } from "./modules";
import { requireFrom } from "./packages";

type Result = string | { code: string; map?: string | object };
type Process = (source: string, path: string, options: object) => Result | Promise<Result>;

interface Transformer {
  canInstrument?: boolean;
  createTransformer?(options: object): Transformer | Promise<Transformer>;
  process?: Process;
  processAsync?: Process;
}

/** JSON, with the comments that Jest and swc allow. */
export function readJson(file: string): Record<string, unknown> | undefined {
  return fs.existsSync(file) ? vm.runInThisContext(`(${fs.readFileSync(file, "utf8")}\n)`, file) : undefined;
}

/** Jest brings babel-jest with it, where a strict package manager hides it from the project. */
function resolveTransformer(name: string, root: string): string {
  let folder = root;
  for (const owner of ["jest", "jest-cli", "jest-config", undefined]) {
    const { resolve } = requireFrom(folder);
    try {
      return resolve(name);
    } catch {
      try {
        folder = dirname(resolve(`${owner}/package.json`));
      } catch {
        break;
      }
    }
  }
  throw errorOf({ name: "ConfigError", message: `the transform \`${name}\` cannot be found`, hint: "install it" });
}

/** The settings that transforms read, in the forms that Jest gives them. */
function normalized(
  { testRegex = [], moduleNameMapper = {}, transform = {}, ...rest }: JestConfig,
  cwd: string,
): object {
  const rooted = (target: unknown): unknown => (typeof target === "string" ? target.replace("<rootDir>", cwd) : target);
  return {
    cwd,
    cacheDirectory: tmpdir(),
    globals: {},
    extensionsToTreatAsEsm: [],
    moduleFileExtensions: ["js", "ts", "tsx", "json"],
    testMatch: [],
    ...rest,
    testRegex: [testRegex].flat(),
    moduleNameMapper: Object.entries(moduleNameMapper as object).map(([find, target]) => [find, rooted(target)]),
    transform: Object.entries(transform).map((entry) => entry.flat()),
  };
}

function outputOf(result: Result): PluginOutput {
  const { code, map } = typeof result === "string" ? { code: result, map: undefined } : result;
  if (map) return { code, map: typeof map === "string" ? map : JSON.stringify(map) };
  const inline = /sourceMappingURL=data:[^,]*base64,(\S+)/.exec(code)?.[1];
  return { code, map: inline ? Buffer.from(inline, "base64").toString() : null };
}

export class TransformHost {
  private readonly transformers = new Map<Transform, Promise<Transformer>>();
  private manifest?: Record<string, unknown>;

  constructor(
    private readonly config: JestConfig,
    private readonly root: string,
  ) {}

  async resolve(): Promise<null> {
    return null;
  }

  /** The patterns whose transforms place coverage's counters themselves. Packages are slow to load, so go by name. */
  async instrumenting(): Promise<string[]> {
    const patterns = [];
    for (const [pattern, transform] of Object.entries(this.config.transform ?? {})) {
      const [name] = [transform].flat() as [string];
      const isOwn = /^(<rootDir>|\.|\/)/.test(name) && !name.includes("/node_modules/");
      // One that cannot be loaded fails the files that need it.
      const own = isOwn ? await this.transformer(transform).catch(() => undefined) : undefined;
      if (isOwn ? own?.canInstrument : /babel/i.test(name)) patterns.push(pattern);
    }
    return patterns;
  }

  async transform(id: string, source: string | null): Promise<PluginOutput | null> {
    const transform = Object.entries(this.config.transform ?? {}).find(([pattern]) =>
      new RegExp(pattern.replace("<rootDir>", this.root)).test(id),
    )?.[1];
    if (!transform || source === null) return null;
    const transformer = await this.transformer(transform);
    const isModule = this.isModule(id);
    const options = {
      config: normalized(this.config, this.root),
      configString: JSON.stringify(this.config),
      cacheFS: new Map(),
      instrument: false,
      supportsDynamicImport: isModule,
      supportsStaticESM: isModule,
      supportsTopLevelAwait: isModule,
      transformerConfig: Array.isArray(transform) ? transform[1] : {},
    };
    // Some compile to CommonJS alone in `process`, which Jest calls for an ES module only if there is no other.
    const { process: now, processAsync: later } = transformer;
    const result = await (isModule ? (later ?? now) : (now ?? later))?.call(transformer, source, id, options);
    return outputOf(result ?? source);
  }

  /** Whether Jest would run the file as an ES module, which it does only under a flag of Node's. */
  private isModule(id: string): boolean {
    const [extension, listed] = [extname(id), (this.config.extensionsToTreatAsEsm ?? []) as string[]];
    if (extension === ".mjs" || listed.includes(extension)) return true;
    const { type, scripts } = (this.manifest ??= readJson(`${process.cwd()}/package.json`) ?? {});
    const hasFlag = JSON.stringify([scripts, process.env.NODE_OPTIONS]).includes("--experimental-vm-modules");
    return extension === ".js" && type === "module" && hasFlag;
  }

  private transformer(transform: Transform): Promise<Transformer> {
    const loading = this.transformers.get(transform) ?? this.load(...([transform].flat() as [string, object?]));
    this.transformers.set(transform, loading);
    return loading;
  }

  private async load(name: string, options: object = {}): Promise<Transformer> {
    const exports = await importFile(resolveTransformer(name.replace("<rootDir>", this.root), this.root));
    const outer = (exports.default ?? exports) as Transformer & { default?: Transformer };
    const transformer = outer.default ?? outer;
    return transformer.createTransformer ? transformer.createTransformer(options) : transformer;
  }
}
