// Runs a project's `timings.test` file, which takes its sizes from `SIZES` and prints its own samples.
import { run } from "./process.mjs";
import { greenroom } from "./runners.mjs";
import { median } from "./table.mjs";

export async function timingsOf(cwd, sizes, options) {
  const command = { ...greenroom("timings.test", "--all", "--no-server"), env: { SIZES: JSON.stringify(sizes) } };
  const { stdout, stderr } = await run(cwd, command, { ...options, capture: true, mustPass: true });
  const samples = [...`${stdout}${stderr}`.matchAll(/timing (\[.*\])/g)].map(([, json]) => JSON.parse(json));
  return samples.map(([name, times, size]) => ({ name, size, median: median(times), least: Math.min(...times) }));
}
