// The memory of a runner's processes, from Linux's /proc.
import { family, read } from "../../tests/support/processes.mjs";
import { run } from "./process.mjs";

const SAMPLE_MS = 50;

/** The most bytes that any one process under the command held. `withRoot` counts the command's own process too. */
export const peakOfOne = (cwd, command, { withRoot, ...options }) =>
  peak(cwd, command, options, (root) =>
    Math.max(
      0,
      ...family(root)
        .slice(withRoot ? 0 : 1)
        .map(highWaterMark),
    ),
  );

/** The most bytes that the command and all that it started held at one time. */
export const peakOfAll = (cwd, command, options) => peak(cwd, command, options, (root) => held(family(root)));

async function peak(cwd, command, options, measure) {
  let [most, timer] = [0, undefined];
  const onStart = ({ pid }) => (timer = setInterval(() => (most = Math.max(most, measure(pid))), SAMPLE_MS));
  await run(cwd, command, { ...options, onStart }).finally(() => clearInterval(timer));
  return most || undefined;
}

/** Pages that processes share, such as Node's own code, are divided among them. */
export const held = (pids) => pids.reduce((sum, pid) => sum + Math.max(0, ...sizes(pid, "smaps_rollup", "Pss")), 0);

/** The kernel's own peak covers the time between samples. Where it keeps none, the present size has to do. */
const highWaterMark = (pid) => Math.max(0, ...sizes(pid, "status", "VmHWM|VmRSS"));

function sizes(pid, file, fields) {
  const lines = read(pid, file).matchAll(new RegExp(`^(?:${fields}):\\s+(\\d+) kB`, "gm"));
  return [...lines].map((match) => 1024 * Number(match[1]));
}
