// A session's page rebuilt in the browser without its scripts, to answer what the layout engine refuses. A copy can
// be made in the middle of an action, when the page that runs the app is still a step behind.
import type { Finding, Metric, Question, Reach, Rect } from "../protocol";
import type { Copy, Tree } from "./orders";

const nodes = new Map<number, Node>();
const ids = new Map<Node, number>();
/** What these would load or run is in the copy's own list of sheets, or has no place in it. */
const INERT = /^(script|link|style|meta|base)$/;
/** Less than this does not make a browser scroll. */
const SLACK = 0.5;
const SPOTS = [0.5, 0.1, 0.9];

function make(tree: Tree, isInShadow: boolean): Node {
  let node: Node;
  if ("text" in tree) node = document.createTextNode(tree.text);
  else {
    const element = (node = document.createElementNS(tree.namespace, tree.tag));
    if (!INERT.test(tree.tag) || (isInShadow && tree.tag === "style")) {
      for (const [name, value] of tree.attributes)
        if (!/^on|^autofocus$|^loading$|[^\w:.-]/.test(name)) element.setAttribute(name, value);
      element.append(...tree.children.map((child) => make(child, isInShadow)));
    }
    if (tree.shadow) element.attachShadow({ mode: "open" }).append(...tree.shadow.map((child) => make(child, true)));
    Object.assign(element, tree.properties);
  }
  if (tree.id === undefined) return node;
  nodes.set(tree.id, node);
  ids.set(node, tree.id);
  return node;
}

const at = <Found = HTMLElement>(id: number): Found => (id === 0 ? document.documentElement : nodes.get(id)) as Found;
const loaded = (element: HTMLElement): Promise<unknown> =>
  new Promise((resolve) => (element.onload = element.onerror = resolve));

export async function build({ root, sheets, focus, modals, popovers, scrolls }: Copy): Promise<void> {
  nodes.clear();
  ids.clear();
  document.documentElement.replaceWith(make(root, false));
  const links = sheets.map((sheet) => Object.assign(document.createElement("link"), { rel: "stylesheet", ...sheet }));
  (document.head ?? document.documentElement).append(...links);
  await Promise.all([...links, ...[...document.images].filter(({ complete }) => !complete)].map(loaded));
  for (const id of modals) Object.assign(at<HTMLDialogElement>(id), { open: false }).showModal();
  for (const id of popovers) at(id).showPopover();
  if (focus !== undefined) at(focus).focus({ preventScroll: true });
  document.documentElement.getBoundingClientRect();
  await document.fonts.ready;
  for (const animation of document.getAnimations())
    animation[animation.effect?.getComputedTiming().endTime === Infinity ? "cancel" : "finish"]();
  for (const [id, left, top] of scrolls) at(id).scrollTo({ left, top, behavior: "instant" });
}

/** A point at which the pointer lands on the element or on its label, or else what it lands on. */
export function pointOf(element: Element): [x: number, y: number] | Element | undefined {
  let other: Element | undefined;
  for (const rect of element.getClientRects()) {
    const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
    const [width, height] = [Math.min(rect.right, innerWidth) - left, Math.min(rect.bottom, innerHeight) - top];
    for (const [across, down] of width > 0 && height > 0 ? SPOTS.flatMap((x) => SPOTS.map((y) => [x, y])) : []) {
      const point: [number, number] = [left + width * across, top + height * down];
      const hit = document.elementFromPoint(...point) ?? undefined;
      if (hit && (element.contains(hit) || hit.closest("label")?.control === element)) return point;
      other ??= hit;
    }
  }
  return other;
}

const plain = ({ x, y, width, height }: Rect): Rect => ({ x, y, width, height });
const idOf = (node: Node | null): number => (node ? (ids.get(node) ?? idOf(node.parentNode)) : 0);

/** Scrolls as a script would, says to where, and puts all back. */
function scrolledTo<T>(
  element: Element,
  options: ScrollIntoViewOptions,
  read: () => T,
): [T, [number, number, number][]] {
  const around: [Element, number, number][] = [];
  for (let it = element.parentElement; it; it = it.parentElement) around.push([it, it.scrollLeft, it.scrollTop]);
  element.scrollIntoView({ ...options, behavior: "instant" });
  const moved = around.filter(([it, left, top]) => it.scrollLeft !== left || it.scrollTop !== top);
  const result: [T, [number, number, number][]] = [
    read(),
    moved.map(([it]) => [idOf(it), it.scrollLeft, it.scrollTop]),
  ];
  for (const [it, left, top] of moved) it.scrollTo({ left, top, behavior: "instant" });
  return result;
}

function reach(id: number): Reach {
  const [found] = scrolledTo(at(id), { block: "nearest", inline: "nearest" }, () => pointOf(at(id)));
  if (Array.isArray(found)) return { kind: "clear" };
  return found ? { kind: "covered", by: idOf(found) } : { kind: "hidden", by: id };
}

/** As in the engine, what a box clips or scrolls does not count, nor does a fixed box that is put away. */
function overflowIn(parent: Element): [number, number][] {
  const isRtl = getComputedStyle(document.documentElement).direction === "rtl";
  return [...parent.childNodes].flatMap((node): [number, number][] => {
    const [range, element] = [document.createRange(), node instanceof Element ? node : undefined];
    range.selectNode(node);
    const { left, right, width, height } = (element ?? range).getBoundingClientRect();
    const style = element && getComputedStyle(element);
    const past = isRtl ? -left - scrollX : right + scrollX - innerWidth;
    if (style?.position === "fixed" && (style.visibility !== "visible" || width - past < SLACK)) return [];
    const inner = element && (style?.overflowX === "visible" || node === document.body) ? overflowIn(element) : [];
    if (past < SLACK || width * height === 0) return inner;
    return [[idOf(element ?? parent), inner.reduce((most, [, by]) => Math.max(most, by), past)]];
  });
}

function metric(element: HTMLElement, name: Metric): Finding {
  if (name === "offsetParent") return { node: element.offsetParent && idOf(element.offsetParent) };
  const [, box, axis] = /^(content|border)(Width|Height)$/.exec(name) ?? [];
  if (!box) return { number: Reflect.get(element, name) ?? 0 };
  const style = getComputedStyle(element);
  const sides = axis === "Width" ? ["left", "right"] : ["top", "bottom"];
  const edges = sides.flatMap((side) => [`padding-${side}`, `border-${side}-width`]);
  const edge = edges.reduce((sum, property) => sum + Number.parseFloat(style.getPropertyValue(property)), 0);
  const size = Number.parseFloat(style.getPropertyValue(axis.toLowerCase()));
  const border = size + (style.boxSizing === "border-box" ? 0 : edge);
  return { number: (box === "border" ? border : border - edge) || 0 };
}

function intersection(id: number, root: number, margins: number[]): Promise<Finding> {
  const options = { root: root === 0 ? null : at(root), rootMargin: margins.map((it) => `${it}px`).join(" ") };
  return new Promise((resolve) =>
    new IntersectionObserver(([{ isIntersecting, intersectionRect }], observer) => {
      observer.disconnect();
      resolve({ rect: isIntersecting ? plain(intersectionRect) : null });
    }, options).observe(at(id)),
  );
}

export async function answer(question: Question): Promise<Finding> {
  if (question === "overflow") return { overflow: [...new Map(overflowIn(document.documentElement))] };
  if (question === "properties") return { texts: [...getComputedStyle(document.documentElement)] };
  if ("box" in question)
    return {
      rect: at(question.box).getClientRects().length > 0 ? plain(at(question.box).getBoundingClientRect()) : null,
    };
  if ("rects" in question) return { rects: [...at(question.rects).getClientRects()].map(plain) };
  if ("metric" in question) return metric(at(question.metric[0]), question.metric[1]);
  if ("visible" in question) return { flag: at(question.visible).checkVisibility({ visibilityProperty: true }) };
  if ("elementsAt" in question) return { nodes: document.elementsFromPoint(...question.elementsAt).map(idOf) };
  if ("reach" in question) return { reach: reach(question.reach) };
  if ("intersection" in question) return intersection(...question.intersection);
  if ("media" in question) return { flag: matchMedia(question.media).matches };
  if ("supports" in question) return { flag: CSS.supports(question.supports) };
  if ("style" in question) {
    const [id, pseudo, names] = question.style;
    return { texts: names.map((name) => getComputedStyle(at(id), pseudo).getPropertyValue(name)) };
  }
  if (!("scrollIntoView" in question)) throw new Error(`a browser is never asked ${JSON.stringify(question)}`);
  const [id, block, inline] = question.scrollIntoView;
  return { scrolls: scrolledTo(at(id), { block, inline }, () => {})[1] };
}
