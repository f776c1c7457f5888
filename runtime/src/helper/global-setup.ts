// Runs global set-up files, and later their tear-downs.
import type { Prepared, Settings } from "../protocol";
import { envChanges } from "../world/env";
import { registry } from "./modules";

const teardowns: (() => unknown)[] = [];
const provided: Prepared["provided"] = {};

export async function setUp(modules: number[], teardownModules: number[], settings: Settings): Promise<Prepared> {
  const config = { ...settings, rootDir: settings.root };
  const provide = (key: string, value: unknown): void => void (provided[key] = structuredClone(value) as never);
  const project = { config, name: settings.name ?? "", provide, getProvidedContext: () => provided, onTestsRerun() {} };
  const isRootProject = (): boolean => settings.root === process.cwd();
  const argument =
    settings.dialect === "jest" ? config : { ...project, globalConfig: config, vitest: project, isRootProject };
  if (settings.dialect === "vitest")
    Object.assign(process.env, { VITEST: "true", TEST: "true", MODE: process.env.MODE ?? "test" });
  const load = async (handle: number) =>
    (await registry.import(registry.instance(handle))) as Record<
      string,
      ((...values: object[]) => unknown) | undefined
    >;
  for (const handle of teardownModules) teardowns.push(async () => (await load(handle)).default?.(config, config));
  for (const handle of modules) {
    const exports = await load(handle);
    const returned = await (exports.setup ?? exports.default)?.(argument, config);
    const teardown = typeof returned === "function" ? returned : exports.teardown;
    if (teardown && settings.dialect === "vitest") teardowns.push(() => teardown());
  }
  return { env: envChanges(), provided };
}

export async function tearDown(): Promise<null> {
  for (const teardown of teardowns.splice(0).reverse()) await teardown();
  return null;
}
