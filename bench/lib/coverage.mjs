// Compares two of Istanbul's coverage maps, file by file.

export const MEASURES = ["statements", "branches", "functions", "lines"];

/** For each measure, the line and the count of each thing that it counts. */
function entries(file = { s: {}, f: {}, b: {} }) {
  const statements = Object.entries(file.s).map(([id, count]) => [file.statementMap[id].start.line, count]);
  const lines = new Map();
  for (const [line, count] of statements) lines.set(line, Math.max(count, lines.get(line) ?? 0));
  return {
    statements,
    branches: Object.entries(file.b).flatMap(([id, all]) => all.map((it) => [file.branchMap[id].loc.start.line, it])),
    functions: Object.entries(file.f).map(([id, count]) => [file.fnMap[id].loc.start.line, count]),
    lines: [...lines],
  };
}

const share = (list) => [list.filter(([, count]) => count > 0).length, list.length];

/** The lines on which the two have different numbers of things, or of covered ones. */
function differingLines(ours, theirs) {
  const on = (list, line) => String(share(list.filter(([own]) => own === line)));
  const lines = [...new Set([...ours, ...theirs].map(([line]) => line))];
  return lines.filter((line) => on(ours, line) !== on(theirs, line)).sort((a, b) => a - b);
}

/** Files in which neither finds anything to count are left out. */
export function compare(ours, theirs) {
  const names = [...new Set([...Object.keys(ours), ...Object.keys(theirs)])].sort();
  const pairs = names
    .map((name) => ({ name, sides: [entries(ours[name]), entries(theirs[name])] }))
    .filter(({ sides }) => sides.some((side) => MEASURES.some((measure) => side[measure].length > 0)));
  const differences = pairs.flatMap(({ name, sides }) => {
    const parts = MEASURES.flatMap((measure) => {
      const lists = sides.map((side) => side[measure]);
      const [own, peer] = lists.map((list) => share(list).join("/"));
      return own === peer ? [] : `${measure} ${own} against ${peer} (${differingLines(...lists).slice(0, 6)})`;
    });
    return parts.length > 0 ? `${name}: ${parts.join(", ")}` : [];
  });
  // For each line that both count, whether they agree that it ran or that it did not.
  const verdicts = pairs.flatMap(({ sides: [own, peer] }) => {
    const counts = new Map(peer.lines);
    return own.lines.flatMap(([line, count]) => (counts.has(line) ? count > 0 === counts.get(line) > 0 : []));
  });
  const total = (measure) => [0, 1].map((side) => share(pairs.flatMap(({ sides }) => sides[side][measure])));
  const totals = Object.fromEntries(MEASURES.map((measure) => [measure, total(measure)]));
  return { files: pairs.length, same: pairs.length - differences.length, verdicts, totals, differences };
}
