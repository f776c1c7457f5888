// Figures, and the Markdown that shows them. A figure that was not measured is `undefined` and shows as a dash.
import os from "node:os";

export function median(values) {
  if (values.length === 0) return undefined;
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median of what `measure` gives over several runs, one after another. */
export async function medianOf(runs, measure) {
  const values = [];
  while (values.length < runs) values.push(await measure());
  return median(values);
}

const shown = (value, format) => (Number.isFinite(value) ? format(value) : "–");

export const time = (ms) =>
  shown(ms, () => (ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 100 ? 1 : 0)} ms`));
export const megabytes = (bytes) => shown(bytes, () => `${Math.round(bytes / 2 ** 20)} MB`);
export const percent = (part, whole) => shown(part / whole, (share) => `${(100 * share).toFixed(1)}%`);

/** A peer's figure, followed by how many times greenroom's it is. */
export function beside(peer, own, format = time) {
  return shown(peer, () => `${format(peer)} (${shown(peer / own, (ratio) => `${ratio.toFixed(1)}×`)})`);
}

/** Rows are objects with the same keys, which become the headings. */
export function printTable(title, rows) {
  const headings = Object.keys(rows[0]);
  const lines = [headings, headings.map(() => "---"), ...rows.map(Object.values)];
  const machine = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, Node ${process.versions.node}`;
  console.log(`${title} (${machine}):\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}

/** Goes to standard error, so that standard output is only the tables. */
export function progress(message) {
  console.error(`… ${message}`);
}
