// `import.meta`, with Vite's additions.
import { isBuiltin } from "node:module";
import { pathToFileURL } from "node:url";
import type { Code } from "../engine";
import { type Instance, View } from "./instance";
import type { Registry } from "./registry";
import type { Scope } from "./scope";

interface GlobOptions {
  eager?: boolean;
  import?: string;
  query?: string | Record<string, string>;
  as?: string;
  base?: string;
}

const FLAGS = new Set<PropertyKey>(["DEV", "PROD", "SSR"]);

/** `import.meta.env` is `process.env` with three of its names read as booleans. */
export const metaEnv = new Proxy<Record<string, unknown>>(
  {},
  {
    get: (_, name: string) => (FLAGS.has(name) ? Boolean(process.env[name]) : process.env[name]),
    set: (_, name, value) => Reflect.set(process.env, name, FLAGS.has(name) ? (value ? "1" : "") : value),
    has: (_, name) => name in process.env,
    ownKeys: () => Reflect.ownKeys(process.env),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(process.env, name),
    deleteProperty: (_, name) => Reflect.deleteProperty(process.env, name),
  },
);

export function createMeta(registry: Registry, instance: Instance, scope: Scope): object {
  const code = instance.code as Code;
  function glob(patterns: string | string[], options: GlobOptions = {}): Record<string, unknown> {
    const text =
      typeof options.query === "object"
        ? String(new URLSearchParams(options.query))
        : (options.query ?? options.as ?? "");
    const query = text.replace(/^(?=[^?])/, "?");
    const name = options.import ?? (options.as ? "default" : "*");
    const pick = (namespace: Record<string, unknown>): unknown => (name === "*" ? namespace : namespace[name]);
    const found = registry.lookUp({
      glob: { from: code.handle, patterns: [patterns].flat(), base: options.base ?? null, query },
    });
    return Object.fromEntries(
      found.map(([key, handle]) => {
        const target = (): Instance => registry.find(instance, key, "import", handle);
        if (!options.eager) return [key, async () => pick(await registry.import(target(), instance))];
        const module = target();
        registry.require(module, instance);
        return [key, pick(module.view(View.Namespace, false))];
      }),
    );
  }
  function resolve(specifier: string): string {
    if (specifier.startsWith(".")) return new URL(specifier, meta.url).href;
    const [[id]] = registry.lookUp({ resolve: { from: code.handle, importer: null, specifier, how: "import" } });
    return isBuiltin(id) ? id : pathToFileURL(id).href;
  }
  const meta = {
    url: pathToFileURL(scope.__filename.replaceAll("\0", "")).href,
    filename: scope.__filename,
    dirname: scope.__dirname,
    resolve,
  };
  if (!code.external) Object.assign(meta, { env: metaEnv, glob });
  registry.host.extendMeta?.(meta, code);
  return meta;
}
