// Compares greenroom's answers with Chromium's.

const TOLERANCE = 2;

const show = (entry) =>
  entry?.refusal
    ? `refused: ${entry.refusal}`
    : (entry?.box.map((it) => Math.round(it * 10) / 10).join(", ") ?? "no box");

/** A box counts if either side has it. One that greenroom refuses is a miss. */
export function score(expected, actual) {
  return Object.entries(expected).map(([page, { boxes, fits }]) => {
    const pairs = boxes.map((box, at) => [box, actual[page]?.boxes[at]]).filter(([want, got]) => want || got);
    const isNear = ([want, got]) =>
      want && got?.box && want.box.every((it, at) => Math.abs(it - got.box[at]) <= TOLERANCE);
    const misses = pairs.filter((pair) => !isNear(pair));
    return { page, count: pairs.length, misses, fits, isFitsRight: actual[page]?.fits === fits };
  });
}

export function share(scores) {
  const sum = (of) => scores.reduce((total, page) => total + of(page), 0);
  const count = sum((page) => page.count);
  return { count, matched: count - sum((page) => page.misses.length) };
}

export function markdown(scores, version) {
  const { count, matched } = share(scores);
  const row = (...cells) => `| ${cells.join(" | ")} |`;
  return [
    "# Layout beside Chromium",
    "",
    "Written by `UPDATE_GENERATED=1 node --test tests/layout-conformance.test.mjs`.",
    "",
    `Against Chromium ${version}, ${matched} of ${count} boxes (${((matched / count) * 100).toFixed(1)}%) are within ${TOLERANCE} px in position and size.`,
    "",
    "| Page and width | Boxes that match | Fits in Chromium | `fits` agrees |",
    "|---|---|---|---|",
    ...scores.map((it) =>
      row(
        it.page,
        `${it.count - it.misses.length} of ${it.count}`,
        it.fits ? "yes" : "no",
        it.isFitsRight ? "yes" : "NO",
      ),
    ),
    "",
    "## Misses",
    "",
    "| Page and width | Element | Chromium: x, y, width, height | greenroom |",
    "|---|---|---|---|",
    ...scores.flatMap(({ page, misses }) =>
      misses.map(([want, got]) => row(page, `\`${(want ?? got).name}\``, show(want), show(got))),
    ),
    "",
  ].join("\n");
}
