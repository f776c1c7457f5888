// What is compared of a page. The same code reads a session's document and the browser's.
import type { Line, Path } from "./orders";

const UNCOMPARED = /^(script|style|link|template|noscript)$/;
/** Ids and inline styles are left out: libraries make the first up, and compute the second from boxes. */
const COMPARED =
  /^(class|role|type|name|href|src|alt|title|placeholder|disabled|readonly|required|hidden|open|inert|aria-(?!labelledby|describedby|controls|owns|activedescendant|errormessage|details).*)$/;
/** Elements whose boxes follow from what only a renderer knows. */
const UNBOXED = /^(br|wbr|option|optgroup|col|colgroup|source|track|area)$/;

const childrenOf = (parent: Element): Element[] => [...parent.children].filter((it) => !UNCOMPARED.test(it.localName));

export function pathOf(element: Element): Path {
  const parent = element.parentElement;
  if (!parent || element === element.ownerDocument.body) return [];
  return [...pathOf(parent), childrenOf(parent).indexOf(element)];
}

export const elementAt = (document: Document, path: Path): HTMLElement =>
  path.reduce((parent: Element, at) => childrenOf(parent)[at], document.body) as HTMLElement;

function factsOf(element: Element): Line["facts"] {
  const facts: Line["facts"] = { tag: element.localName };
  for (const name of element.getAttributeNames().sort())
    if (COMPARED.test(name)) facts[name] = (element.getAttribute(name) ?? "").replace(/^blob:.*/, "blob:");
  const { value, checked, type } = element as HTMLInputElement;
  if (/^(input|textarea|select)$/.test(element.localName) && type !== "file") facts.value = value;
  if (type === "checkbox" || type === "radio") facts.checked = String(checked);
  const own = [...element.childNodes].map((node) => (node.nodeType === node.TEXT_NODE ? node.nodeValue : "")).join("");
  // Each side numbers the errors of views by itself.
  facts.text = own
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^error e\d{5}$/, "error");
  return facts;
}

export function outline(document: Document, measure: (element: Element) => Pick<Line, "isVisible" | "box">): Line[] {
  const lines: Line[] = [];
  function visit(element: Element, path: Path): void {
    const isBoxed = !UNBOXED.test(element.localName) && !(element as SVGElement).ownerSVGElement;
    lines.push({ path, facts: factsOf(element), ...(isBoxed && measure(element)) });
    childrenOf(element).forEach((child, at) => visit(child, [...path, at]));
  }
  if (document.body) visit(document.body, []);
  return lines;
}
