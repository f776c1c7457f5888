// Which Vite plugins need not run, because greenroom does the same work itself.
import { NAMESPACE } from "../loader/instance";
import type { Plugin } from "./vite";

/** These have nothing to do in a test, or drop their hooks when they have no Babel plugins to run. */
const IDLE = /^(vite:react-(refresh|virtual-preamble|oxc)|vite-plugin-checker$|vite:dts$)/;
/** These do what greenroom does only if they were given no options, which the plugin itself does not show. */
const PACKAGES = /\/node_modules\/(@vitejs\/plugin-react-swc|vite-tsconfig-paths)\//;
const withoutOptions = new WeakSet<object>();

export const isStock = (plugin: Plugin): boolean => IDLE.test(plugin.name) || withoutOptions.has(plugin);

/** A package's exports, changed where necessary to note the plugins that are made without options. */
export function noteStockPlugins(id: string, exports: Record<string, unknown>): object {
  const create = exports.default as (options?: object) => Plugin | Plugin[];
  if (!PACKAGES.test(id) || typeof create !== "function") return exports;
  function noting(options?: object): Plugin | Plugin[] {
    const plugins = create(options);
    if (Object.keys(options ?? {}).length === 0) for (const plugin of [plugins].flat()) withoutOptions.add(plugin);
    return plugins;
  }
  return Object.setPrototypeOf({ ...exports, default: noting }, NAMESPACE);
}
