// Parts of the project's own Vitest, for where its version behaves unlike the one that is built in.
import { unit } from "../worker/unit";

/** A module as the installed Vitest would import it, if there is one. */
export function fromVitest<T>(specifier: string): T | undefined {
  const { job, registry, settings } = unit;
  const find = (importer: string, specifier: string): [id: string, handle: number] =>
    registry.lookUp({ resolve: { from: job.file, importer, specifier, how: "require" } })[0];
  let handle: number;
  try {
    [, handle] = find(find(`${settings.root}/index.js`, "vitest/package.json")[0], specifier);
  } catch {
    return undefined;
  }
  return registry.require(registry.instance(handle)) as T;
}
