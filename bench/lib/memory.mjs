// The memory of a runner's workers, from Linux's /proc.
import fs from "node:fs";
import { run } from "./process.mjs";

const SAMPLE_MS = 50;

/** The most bytes that any one process under the command held. `withRoot` counts the command's own process too. */
export async function peakMemory(cwd, command, { withRoot, ...options }) {
  let [peak, timer] = [0, undefined];
  const sample = (root) => {
    const pids = [...(withRoot ? [root] : []), ...descendants(root, parents())];
    peak = Math.max(peak, ...pids.map(highWaterMark));
  };
  const onStart = ({ pid }) => (timer = setInterval(sample, SAMPLE_MS, pid));
  await run(cwd, command, { ...options, onStart }).finally(() => clearInterval(timer));
  return peak || undefined;
}

function parents() {
  const pids = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  // The name of a program may hold spaces and brackets, so fields are counted from the last bracket.
  return pids.map((pid) => ({ pid: Number(pid), parent: Number(/.*\) \S (\d+)/s.exec(read(pid, "stat"))?.[1]) }));
}

function descendants(root, processes) {
  return processes.filter(({ parent }) => parent === root).flatMap(({ pid }) => [pid, ...descendants(pid, processes)]);
}

/** The kernel's own peak covers the time between samples. Where it keeps none, the present size has to do. */
function highWaterMark(pid) {
  const sizes = [...read(pid, "status").matchAll(/^Vm(?:HWM|RSS):\s+(\d+) kB/gm)];
  return Math.max(0, ...sizes.map((match) => 1024 * Number(match[1])));
}

function read(pid, name) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    // The process has ended since it was listed.
    return "";
  }
}
