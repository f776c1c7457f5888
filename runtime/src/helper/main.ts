// A helper: runs the project's configuration, plugins and global set-up, one task at a time.
import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { nextCommand, readable, send } from "../engine";
import { callSites, errorOf, failureOf, isRuntimeFile } from "../failure";
import type { Answer, Evaluated, JsonValue, PluginOutput, Task } from "../protocol";
import { envChanges, watchEnv } from "../world/env";
import { watchFiles } from "../world/files";
import { precede, seen } from "../world/seen";
import { build } from "./build";
import { lowerDecorators } from "./decorators";
import { setUp, tearDown } from "./global-setup";
import { evaluateJest } from "./jest-config";
import { defaultExport, plain } from "./modules";
import { Stylist } from "./styles";
import { evaluateVite } from "./vite-config";

interface Plugins {
  resolve(importer: string, specifier: string, web: boolean): Promise<string | null>;
  transform(id: string, source: string | null, web: boolean): Promise<PluginOutput | null>;
}

let plugins: Plugins | undefined;
let stylist: Stylist | undefined;

async function evaluate({ source, module }: Task & { kind: "evaluate" }): Promise<Evaluated> {
  process.env.NODE_ENV ||= "test";
  if (source.kind === "greenroom") {
    const config = plain(await defaultExport(module as number)) as JsonValue;
    return { config, env: {}, dotenv: {}, plugins: false, resolvesFirst: false };
  }
  const [evaluated, host] = await (source.kind === "jest" ? evaluateJest : evaluateVite)(source, module);
  plugins = host;
  // From here on the engine keeps apart what the plugins read, and must hear of each path anew.
  seen.reads.clear();
  return { ...evaluated, env: envChanges() };
}

async function perform(task: Task): Promise<unknown> {
  switch (task.kind) {
    case "evaluate":
      return evaluate(task);
    case "transform":
      return plugins?.transform(task.id, task.source, task.web) ?? null;
    case "openStyles":
      process.env.NODE_ENV ||= "test";
      stylist = await Stylist.open(task.source, task.module, task.root);
      return null;
    case "style":
      return stylist?.build(task.id, task.source, task.revision) ?? null;
    case "build":
      return build(task);
    case "browse":
      seen.isOn = false;
      return (await import("./browser")).browse(task.order as never);
    case "lower":
      return lowerDecorators(task.path, task.source);
    case "resolve":
      return plugins?.resolve(task.importer, task.specifier, task.web) ?? null;
    case "setUp":
      // Nothing rests on what set-up reads, and its servers must not use the channel while it is being waited on.
      seen.isOn = false;
      return setUp(task.modules, task.teardown, task.settings);
    case "tearDown":
      return tearDown();
  }
}

function stall(): Promise<never> {
  return new Promise((_, reject) => {
    process
      .removeAllListeners("beforeExit")
      .once("beforeExit", () => reject(errorOf({ message: "it awaits a promise that nothing can settle" })));
  });
}

async function serve(): Promise<never> {
  for (let isSetUp = false; ;) {
    // A server that global set-up started must go on answering while the tests run.
    if (isSetUp) await readable();
    const command = nextCommand();
    if (command.kind !== "help") continue;
    isSetUp ||= command.task.kind === "setUp";
    const answer: Answer<JsonValue> = await Promise.race([perform(command.task), stall()]).then(
      (value) => ({ value: value as JsonValue }),
      (error) => ({ failure: failureOf(error) }),
    );
    send({ kind: "helped", answer, seen: seen.report() });
  }
}

/** Vite copies the whole environment as it starts. If that counted, a `cd` in the shell would make every result stale. */
function isVitesOwn(name?: string): boolean {
  if (name?.startsWith("VITE_") || name === "NODE_ENV") return false;
  const files = callSites(isVitesOwn, 24).map((site) => site.getFileName() ?? "");
  const callers = files.filter((file) => file.includes("/") && !file.startsWith("node:") && !isRuntimeFile(file));
  return callers.length > 0 && callers.every((file) => /\/node_modules\/(vite|rolldown|rollup|esbuild)\//.test(file));
}

watchEnv(isVitesOwn);
watchFiles("kind");
// Build tools start processes of their own. What counts is a command that the project's configuration runs.
for (const name of ["execSync", "execFileSync", "spawnSync"]) {
  precede(childProcess, name, function note(command) {
    const caller = callSites(note, 3)
      .map((site) => site.getFileName() ?? "")
      .find((file) => !isRuntimeFile(file));
    if (caller?.startsWith("/") && !caller.includes("/node_modules/")) seen.effect({ process: String(command) });
  });
}
syncBuiltinESMExports();
process.removeAllListeners("warning");
void serve();
