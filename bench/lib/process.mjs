// Starts commands, times them, and leaves none behind. A command is `{ program, args, env? }`.
import { spawn } from "node:child_process";
import { once } from "node:events";

const alive = new Set();

process.on("exit", () => alive.forEach(kill));
// Children have process groups of their own, so Ctrl-C does not reach them unless this process passes it on.
process.on("SIGINT", () => process.exit(130));
process.on("SIGTERM", () => process.exit(143));

export class TimedOut extends Error {}

/** The same for every runner, whatever shell this was started from. */
export function environment(extra) {
  return { ...process.env, CI: undefined, FORCE_COLOR: undefined, NO_COLOR: "1", TZ: "UTC", ...extra };
}

export function start(cwd, { program, args, env }, stdio) {
  const child = spawn(program, args, { cwd, env: environment(env), stdio, detached: true });
  alive.add(child);
  child.once("exit", () => alive.delete(child));
  return child;
}

/** Ends a child from `start`, with the workers in its process group. */
export function kill(child) {
  if (!alive.delete(child) || child.pid === undefined) return;
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/**
 * Runs a command to its end, and gives its wall time. Output is discarded unless `capture` is set.
 * Status 1 is how runners say that a test failed, so it is an error only with `mustPass`.
 */
export async function run(cwd, command, { timeout, capture = false, mustPass = false, onStart }) {
  const started = performance.now();
  const child = start(cwd, command, capture ? ["ignore", "pipe", "pipe"] : "ignore");
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) child[name]?.setEncoding("utf8").on("data", (text) => (output[name] += text));
  onStart?.(child);

  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    kill(child);
  }, timeout * 1000);
  const [status, signal] = await once(child, "close").finally(() => clearTimeout(timer));
  const ms = performance.now() - started;

  const line = `\`${[command.program, ...command.args].join(" ")}\` in ${cwd}`;
  if (timedOut) throw new TimedOut(`${line} took more than ${timeout} s`);
  if (status !== 0 && (status !== 1 || mustPass))
    throw new Error(`${line} ended with ${signal ?? status}\n${output.stderr}`);
  return { ms, ...output };
}

/** For work that an edit may send into an endless loop: gives `undefined` if it timed out. */
export async function unlessTimedOut(promise) {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof TimedOut) return undefined;
    throw error;
  }
}
