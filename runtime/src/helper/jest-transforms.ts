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

interface Transformer {
  createTransformer?(options: object): Transformer | Promise<Transformer>;
  process?(source: string, path: string, options: object): string | { code: string; map?: string | object };
  processAsync?(source: string, path: string, options: object): Promise<{ code: string; map?: string | object }>;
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

export class TransformHost {
  private readonly transformers = new Map<Transform, Transformer>();
  private manifest?: Record<string, unknown>;

  constructor(
    private readonly config: JestConfig,
    private readonly root: string,
  ) {}

  async resolve(): Promise<null> {
    return null;
  }

  async transform(id: string, source: string | null): Promise<PluginOutput | null> {
    const transform = Object.entries(this.config.transform ?? {}).find(([pattern]) =>
      new RegExp(pattern.replace("<rootDir>", this.root)).test(id),
    )?.[1];
    if (!transform || source === null) return null;
    const transformerConfig = Array.isArray(transform) ? transform[1] : {};
    const transformer =
      this.transformers.get(transform) ??
      (await this.load(Array.isArray(transform) ? transform[0] : transform, transformerConfig));
    this.transformers.set(transform, transformer);
    const config = {
      cwd: this.root,
      cacheDirectory: tmpdir(),
      globals: {},
      extensionsToTreatAsEsm: [],
      moduleFileExtensions: ["js", "ts", "tsx", "json"],
      testMatch: [],
      testRegex: [],
      ...this.config,
    };
    const isModule = this.isModule(id);
    const options = {
      config,
      configString: JSON.stringify(this.config),
      cacheFS: new Map(),
      instrument: false,
      supportsDynamicImport: isModule,
      supportsStaticESM: isModule,
      supportsTopLevelAwait: isModule,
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

  /** Whether Jest would run the file as an ES module, which it does only under a flag of Node's. */
  private isModule(id: string): boolean {
    const [extension, listed] = [extname(id), (this.config.extensionsToTreatAsEsm ?? []) as string[]];
    if (extension === ".mjs" || listed.includes(extension)) return true;
    const { type, scripts } = (this.manifest ??= readJson(`${process.cwd()}/package.json`) ?? {});
    const hasFlag = JSON.stringify([scripts, process.env.NODE_OPTIONS]).includes("--experimental-vm-modules");
    return extension === ".js" && type === "module" && hasFlag;
  }

  private async load(name: string, options: object): Promise<Transformer> {
    const exports = await importFile(resolveTransformer(name.replace("<rootDir>", this.root), this.root));
    const outer = (exports.default ?? exports) as Transformer & { default?: Transformer };
    const transformer = outer.default ?? outer;
    return transformer.createTransformer ? transformer.createTransformer(options) : transformer;
  }
}
