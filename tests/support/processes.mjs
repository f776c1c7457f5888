// Finding and waiting for the processes of a project.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** The project's server and every process that runs in its folder, other than zombies. */
export function processesOf({ root }) {
  return fs.readdirSync("/proc").flatMap((name) => {
    try {
      const words = fs.readFileSync(`/proc/${name}/cmdline`, "utf8").split("\0");
      const isServer = words[1] === "serve" && words[2] === root;
      if (!/^\d+$/.test(name) || !(isServer || fs.readlinkSync(`/proc/${name}/cwd`) === root)) return [];
      return [{ pid: Number(name), isServer, isNode: words.some((word) => word.endsWith("boot.cjs")) }];
    } catch {
      return [];
    }
  });
}

export async function until(what, holds) {
  for (let waited = 0; waited < 30_000; waited += 10) {
    const value = await holds();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`gave up waiting until ${what}`);
}

/** Resolves with a started program's exit status and output. */
export function finished(child) {
  let stdout = "";
  child.stdout.on("data", (text) => (stdout += text));
  return new Promise((resolve) => child.on("close", (status) => resolve({ status, stdout })));
}

export function isRunning(pid) {
  try {
    return !fs.readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}
