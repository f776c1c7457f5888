// Finding and waiting for the processes of a project.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** A file of a process's in /proc, which is empty if the process has ended since it was listed. */
export function read(pid, name) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** Every process but zombies, as `{ pid, parent, words }`. */
export function processes() {
  return fs.readdirSync("/proc").flatMap((name) => {
    // The name of a program may hold spaces and brackets, so fields are counted from the last bracket.
    const parent = /^\d+$/.test(name) && /.*\) [^Z] (\d+)/s.exec(read(name, "stat"))?.[1];
    return parent ? [{ pid: Number(name), parent: Number(parent), words: read(name, "cmdline").split("\0") }] : [];
  });
}

/** A process, and then all its descendants. */
export function family(root, all = processes()) {
  return [root, ...all.filter(({ parent }) => parent === root).flatMap(({ pid }) => family(pid, all))];
}

export const serverOf = (root) => processes().find(({ words }) => words[1] === "serve" && words[2] === root)?.pid;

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

export const isRunning = (pid) => /\) [^Z] /.test(read(pid, "stat"));
