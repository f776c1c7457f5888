// The first difference between what a session and the browser settled on.
import type { Line, Sight } from "../../browser/orders";
import { elementAt, outline } from "../../browser/outline";
import type { Rect } from "../../protocol";
import { describeFully } from "../describe";
import { Refusal } from "../layout/refusal";
import { boxOf } from "../layout/geometry";
import { rounded } from "../layout/measures";
import type { Page } from "../page";

export interface Difference {
  what: string;
  session: string;
  browser: string;
}

/** A length may be off by this many pixels, or by this share of the length that it is measured against. */
const [PIXELS, SHARE] = [4, 0.05];

/** What the engine refuses is left out, since the browser is the only side that knows it. */
export function linesOf(page: Page): Line[] {
  const { layout } = page;
  function known<T>(read: () => T): T | undefined {
    try {
      return layout.unaided(read);
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }
  return layout.hold(() => {
    const all = [...page.window.document.querySelectorAll("body *")];
    layout.prefetch(all, (id) => ({ visible: id }));
    layout.prefetch(all, (id) => ({ box: id }));
    return outline(page.window.document, (element) => ({
      isVisible: known(() => layout.ask("flag", { visible: layout.idOf(element) as number })),
      box: known(() => boxOf(page, element)),
    }));
  });
}

const show = (line: Line | undefined): string => {
  if (!line) return "nothing";
  const { tag, text, ...attributes } = line.facts;
  const written = Object.entries(attributes).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  return `<${tag}${written.join("")}>${text}`;
};

const showBox = ({ x, y, width, height }: Rect): string =>
  `${rounded(width)} by ${rounded(height)} at ${rounded(x)}, ${rounded(y)}`;

/** An offset counts from the parent, so that small errors above an element do not add up against it. */
function isNear(own: Rect, other: Rect, parent: Rect | undefined, otherParent: Rect | undefined): boolean {
  const isClose = (one: number, two: number, whole: number): boolean =>
    Math.abs(one - two) <= Math.max(PIXELS, whole * SHARE);
  return (
    [
      ["x", "width"],
      ["y", "height"],
    ] as const
  ).every(([start, length]) => {
    if (!isClose(own[length], other[length], other[length])) return false;
    if (!parent || !otherParent || isClose(own[start], other[start], 0) || own.width * own.height === 0) return true;
    return isClose(own[start] - parent[start], other[start] - otherParent[start], otherParent[length]);
  });
}

export function firstDifference(page: Page, lines: Line[], sight: Sight): Difference | undefined {
  const { location, document } = page.window;
  if (location.href !== sight.address) return { what: "the address", session: location.href, browser: sight.address };
  const [own, others] = [lines, sight.lines].map((all) => new Map(all.map((line) => [String(line.path), line])));
  const name = ({ path }: Line): string => describeFully(elementAt(document, path));
  const parentOf = ({ path }: Line): string => String(path.slice(0, -1));
  for (const line of [...lines, ...sight.lines.filter(({ path }) => !own.has(String(path)))]) {
    const [session, browser] = [own, others].map((side) => show(side.get(String(line.path))));
    if (session === browser) continue;
    const isOwn = own.has(String(line.path));
    return { what: isOwn ? name(line) : `what is in ${name(own.get(parentOf(line)) as Line)}`, session, browser };
  }
  // The innermost element that differs is most likely the cause of the rest.
  for (const line of lines.toReversed()) {
    const { isVisible, box } = others.get(String(line.path)) as Line;
    if (line.isVisible === undefined || isVisible === undefined) continue;
    const [session, browser] = [line.isVisible, isVisible].map((is) => (is ? "visible" : "hidden"));
    if (session !== browser) return { what: name(line), session, browser };
    const parents = [own, others].map((side) => (line.path.length > 0 ? side.get(parentOf(line))?.box : undefined));
    if (isVisible && line.box && box && !isNear(line.box, box, parents[0], parents[1]))
      return { what: `the box of ${name(line)}`, session: showBox(line.box), browser: showBox(box) };
  }
  return undefined;
}
