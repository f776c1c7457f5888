// What jsdom lacks because it rests on styles: `innerText`, and the boxes of a range.
import type { Rect } from "../../protocol";
import { define } from "../kit";
import { valuesOf } from "../layout/computed";
import { domRect, NO_BOX, rectList } from "../layout/geometry";
import { refusal } from "../layout/refusal";
import type { Page } from "../page";

const READ = ["display", "visibility", "white-space-collapse", "text-transform"];
const UNREAD = /^(textarea|svg|canvas|video|audio|iframe)$/;
/** Stand, until all the text is there, for a space that may collapse and for the edge of a block or a paragraph. */
const [SPACE, BLOCK, PARAGRAPH] = ["\ufdd0", "\ufdd1", "\ufdd2"];

function shown(text: string, [, visibility, collapse, transform]: string[]): string {
  if (visibility !== "visible") return "";
  if (transform === "uppercase") text = text.toUpperCase();
  else if (transform === "lowercase") text = text.toLowerCase();
  else if (transform === "capitalize") text = text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (it) => it.toUpperCase());
  if (collapse === "collapse") return text.replace(/[ \t\r\n]+/g, SPACE);
  return collapse === "preserve-breaks" ? text.replace(/[ \t]+/g, SPACE) : text;
}

function gather(page: Page, element: Element): string {
  const style = valuesOf(page, element, READ);
  const [display] = style;
  if (display === "none" || UNREAD.test(element.localName)) return "";
  if (element.localName === "br") return "\n";
  const isFolded = element.localName === "details" && !element.hasAttribute("open");
  const parts = [...element.childNodes].map((node) => {
    if (isFolded && node.nodeName !== "SUMMARY") return "";
    if (node.nodeType === node.ELEMENT_NODE) return gather(page, node as Element);
    return node.nodeType === node.TEXT_NODE ? shown(node.nodeValue as string, style) : "";
  });
  if (display === "table-cell") return parts.join("") + (element.nextElementSibling ? "\t" : "");
  const edge = element.localName === "p" ? PARAGRAPH : /^(inline|contents|ruby)/.test(display) ? "" : BLOCK;
  return edge + parts.join("") + edge;
}

function innerText(page: Page, element: HTMLElement): string {
  if (element.getClientRects().length === 0) return element.textContent ?? "";
  return page.layout
    .orFail(() => page.layout.hold(() => gather(page, element)))
    .replace(/^[\ufdd0-\ufdd2]+|[\ufdd0-\ufdd2]+$/g, "")
    .replace(/[\ufdd0-\ufdd2]+/g, (run) => (run.includes(PARAGRAPH) ? "\n\n" : run.includes(BLOCK) ? "\n" : SPACE))
    .replace(/\ufdd0?([\n\t])\ufdd0?/g, "$1")
    .replaceAll(SPACE, " ");
}

/** Those of the elements that it holds whole, unless it holds their parents too, and of all its text. */
function rectsOf({ layout, window }: Page, range: Range): Rect[] {
  const cutsText = (node: Node, offset: number): boolean =>
    node.nodeType === node.TEXT_NODE && (range.collapsed || offset % (node as Text).length > 0);
  if (cutsText(range.startContainer, range.startOffset) || cutsText(range.endContainer, range.endOffset))
    throw refusal("the page measures a range that starts or ends inside a text", "the places of characters");
  const isCut = (node: Node): boolean => node.contains(range.startContainer) || node.contains(range.endContainer);
  const isTouchedOnly = (node: Node): boolean =>
    (node === range.startContainer && range.startOffset > 0) || (node === range.endContainer && range.endOffset === 0);
  const rects: Rect[] = [];
  const walker = window.document.createTreeWalker(range.commonAncestorContainer);
  for (let node: Node | null = walker.root; node; node = walker.nextNode()) {
    const counts =
      node.nodeType === node.TEXT_NODE ? !isTouchedOnly(node) : !isCut(node) && isCut(node.parentNode as Node);
    const id = counts && range.intersectsNode(node) ? layout.idOf(node) : undefined;
    if (id !== undefined) rects.push(...layout.ask("rects", { rects: id }));
  }
  return rects;
}

function union(rects: Rect[]): Rect {
  const [x, y] = [Math.min(...rects.map((it) => it.x)), Math.min(...rects.map((it) => it.y))];
  const width = Math.max(...rects.map((it) => it.x + it.width)) - x;
  return rects.length > 0 ? { x, y, width, height: Math.max(...rects.map((it) => it.y + it.height)) - y } : NO_BOX;
}

export function addText(page: Page): void {
  const { window, layout } = page;
  define(window.HTMLElement.prototype, {
    get innerText() {
      return innerText(page, this as HTMLElement);
    },
    set innerText(text) {
      const lines = String(text ?? "").split(/\r\n?|\n/);
      const nodes = lines.flatMap((line, at) => (at > 0 ? [window.document.createElement("br"), line] : [line]));
      (this as HTMLElement).replaceChildren(...nodes.filter((node) => node !== ""));
    },
  });
  define(window.Range.prototype, {
    getClientRects(this: Range) {
      return rectList(page, () => rectsOf(page, this));
    },
    getBoundingClientRect(this: Range) {
      return domRect(page, union(layout.orFail(() => rectsOf(page, this)).filter((it) => it.width || it.height)));
    },
  });
}
