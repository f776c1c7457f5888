// A `require` that goes through a registry.
import { isBuiltin } from "node:module";
import { resolve as resolvePath } from "node:path";
import { type Code, compile } from "../engine";
import { noteSpecifier } from "../world/whereabouts";
import type { Instance } from "./instance";
import type { Registry } from "./registry";

const caches = new WeakMap<Registry, NodeJS.Require["cache"]>();

/** `importer` is a path to resolve from, in place of the module's own. */
export function createRequire(registry: Registry, instance: Instance, importer: string | null = null): NodeJS.Require {
  const code = instance.code as Code;
  function require(specifier: string): unknown {
    noteSpecifier(specifier);
    const handle = importer && registry.resolve(code, specifier, "require", importer);
    return registry.require(registry.find(instance, specifier, "require", handle || undefined), instance);
  }
  function resolve(specifier: string, options?: { paths?: string[] }): string {
    if (isBuiltin(specifier)) return specifier;
    const starts = options?.paths?.map((folder) => resolvePath(folder, "index.js")) ?? [importer];
    let failure: unknown;
    for (const start of starts) {
      try {
        return registry.lookUp({ resolve: { from: code.handle, importer: start, specifier, how: "require" } })[0][0];
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }
  resolve.paths = (): string[] => [];
  require.resolve = resolve;
  require.cache = caches.get(registry) ?? createCache(registry);
  require.main = registry.host.main;
  require.extensions = {};
  return require as unknown as NodeJS.Require;
}

/** `require.cache`, whose main use is to delete an entry so that a module is evaluated again. */
function createCache(registry: Registry): NodeJS.Require["cache"] {
  const ids = (): string[] => [...registry.instances.values()].map((instance) => (instance.code as Code).id);
  const entry = (id: string | symbol): Instance | undefined =>
    [...registry.instances.values()].find((instance) => instance.code?.id === id);
  const cache = new Proxy(
    {},
    {
      get: (_, id) => entry(id)?.module,
      has: (_, id) => entry(id) !== undefined,
      ownKeys: () => [...new Set(ids())],
      getOwnPropertyDescriptor: (_, id) =>
        entry(id) && { value: entry(id)?.module, enumerable: true, configurable: true },
      deleteProperty: (_, id) => registry.instances.delete(entry(id)?.code?.handle ?? -1) || true,
      set(_, id, module: { exports: unknown }) {
        const from = [...registry.used.keys()][0];
        const [[, handle]] = registry.lookUp({
          resolve: { from, importer: null, specifier: String(id), how: "require" },
        });
        if (!("failure" in compile(handle)))
          Object.assign(registry.instance(handle), { module, state: "done", isNamespace: false });
        return true;
      },
    },
  );
  caches.set(registry, cache);
  return cache;
}
