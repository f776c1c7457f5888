// The world that a unit runs in: made once, and made clean again after each.
import "./timers";
import Module from "node:module";
import { type Code, withDefaultFlags } from "../engine";
import { errorOf } from "../failure";
import type { Context } from "../protocol";
import { installCalendar } from "./calendar";
import { closeLeftovers, watchBuiltin } from "./effects";
import { restoreEnv, watchEnv } from "./env";
import { watchFiles } from "./files";
import { adopting, restore, watchGlobals, watchValue, watchWithClasses } from "./guard";
import { forgetLocks, softenLocks } from "./locks";
import { captureOutput, forgetStreams } from "./output";
import { watchPorts } from "./ports";
import { clearSchedule, real, time } from "./schedule";
import { observeAfresh, precede, seen } from "./seen";
import { forgetTimers } from "./timers";
import { watchWorkingFolder } from "./whereabouts";

export interface Hooks {
  currentKey(): string | null;
  isIncidental(file: string): boolean;
  isResident(file: string): boolean;
  isLoadingResident(): boolean;
  onUnhandled(error: unknown, kind: string): void;
  createRequire(path: string | URL): NodeJS.Require;
}

/** How long work that is already under way may take to end, before the worker is replaced instead. */
const DRAIN_MS = 200;
const NativePromise = Promise;
const [chdir, cwd] = [process.chdir.bind(process), process.cwd.bind(process)];
export const home = cwd();
const builtins = new Map<string, unknown>();
/** State that built-in modules keep behind accessors, where no snapshot sees it. */
const hidden: [holder: Record<string, unknown>, key: string, value: unknown][] = [];
let listeners: Map<string | symbol, Function[]>;

export function createWorld(hooks: Hooks): void {
  Error.stackTraceLimit = 32;
  // jsdom lists the variables as it loads, for its logging, and no two machines have the same.
  watchEnv(hooks.isLoadingResident);
  watchFiles("metadata");
  watchWorkingFolder(hooks.isResident);
  watchBuiltin("node:net");
  watchPorts();
  installCalendar(hooks.isIncidental);
  captureOutput(hooks.currentKey);
  process.exit = (code) => {
    throw errorOf({
      message: `process.exit unexpectedly called with "${code}"`,
      hint: "mock process.exit, or throw instead",
    });
  };
  precede(process, "kill", (pid: number) => pid !== process.pid && seen.effect({ process: "kill" }));
  Object.assign(Module, { createRequire: hooks.createRequire });
  Object.assign(process, {
    getBuiltinModule: (id: string) => (Module.isBuiltin(id) ? builtin(id.replace(/^(node:)?/, "node:")) : undefined),
  });
  for (const [event, kind] of [
    ["uncaughtException", "uncaught exception"],
    ["unhandledRejection", "unhandled rejection"],
  ]) {
    // A test that listens for these itself has handled them.
    process.on(event, (error) => process.listenerCount(event) === 1 && hooks.onUnhandled(error, kind));
  }
  listeners = new Map(process.eventNames().map((event) => [event, process.rawListeners(event)]));
  softenLocks();
  watchGlobals();
  for (const value of [process.argv, process.execArgv]) watchValue(value);
}

/** For libraries that the worker keeps. Putting a module back takes time, and is needed only if tests can reach it. */
export function unguardedBuiltin(id: string): unknown {
  return withDefaultFlags(() => {
    watchBuiltin(id);
    return id === "node:console" ? console : adopting(() => require(id));
  });
}

export function builtin(id: string): unknown {
  if (id === "node:console") return console;
  if (builtins.has(id)) return builtins.get(id);
  const module = unguardedBuiltin(id) as Record<string, object>;
  builtins.set(id, module);
  watchWithClasses(module);
  if (id === "node:fs") watchValue(module.promises);
  for (const key of ["globalAgent", "defaultMaxListeners"])
    if (Object.hasOwn(module, key)) hidden.push([module, key, module[key]]);
  return module;
}

/** A native addon can be loaded only once, and what it does cannot be seen. */
export function addon(code: Code): unknown {
  seen.effect({ addon: code.id });
  return require(code.id);
}

export function enterWorld({ settings, sandbox, inspect }: Context): void {
  observeAfresh(settings.root, sandbox);
  Object.assign(time, { skipped: 0, maySkip: settings.skipIdle && !inspect });
}

export const nextTask = (): Promise<void> => new NativePromise((resolve) => real.setImmediate(resolve));

/** Returns whether nothing of the unit is left. */
export async function leaveWorld(): Promise<boolean> {
  clearSchedule();
  closeLeftovers();
  const isQuiet = await new NativePromise<boolean>((resolve) => {
    const limit = real.setTimeout(resolve, DRAIN_MS, false).unref();
    time.onStall = () => (real.clearTimeout(limit), resolve(true));
    time.isDraining = true;
  });
  Object.assign(time, { onStall: undefined, isDraining: false });
  clearSchedule();
  // The lines below use what this puts back. Listeners go before it, since `process` counts them in a property.
  restoreProcess();
  const isRestored = restore();
  forgetLocks();
  forgetTimers();
  forgetStreams();
  restoreEnv();
  for (const [holder, key, value] of hidden) if (holder[key] !== value) holder[key] = value;
  for (const id of Object.keys(require.cache)) if (!id.endsWith(".node")) delete require.cache[id];
  return isQuiet && isRestored;
}

function restoreProcess(): void {
  for (const event of new Set([...process.eventNames(), ...listeners.keys()])) {
    const [now, before] = [process.rawListeners(event), listeners.get(event) ?? []];
    if (now.length === before.length && now.every((listener, index) => listener === before[index])) continue;
    process.removeAllListeners(event);
    for (const listener of before) process.on(event, listener as () => void);
  }
  process.exitCode = undefined;
  if (cwd() !== home) chdir(home);
}
