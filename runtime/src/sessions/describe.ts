// Elements as records and as words.
import { computeAccessibleName, getRole } from "dom-accessibility-api";
import type * as api from "greenroom";
import { labelsOf, withLabels } from "./dom/labels";
import { isVisible, styleOf } from "./dom/visibility";
import { ELEMENT, type Inner, innerOf, outerOf, TEXT } from "./layout/nodes";
import { pageOf } from "./page";

const TREE_LIMIT = 120;
const TEXT_LIMIT = 80;
const NAMING = /^(aria-label(ledby)?|aria-owns|aria-value(text|now)|title|alt|label|value|placeholder)$/;
const FIELDS = new Set(["input", "textarea", "select"]);

export const collapse = (text: string): string => text.replace(/\s+/g, " ").trim();

const quote = (text: string): string => `"${text.length > TEXT_LIMIT ? `${text.slice(0, TEXT_LIMIT)}…` : text}"`;

export const roleOf = (element: Element): string | undefined => getRole(element) ?? undefined;

/** A plain button or link that holds only text, whose name then takes no styles to know. */
function isNamedByOwnText(element: Element): boolean {
  const isPlain =
    !element.firstElementChild && !element.getAttributeNames().some((it) => it === "role" || NAMING.test(it));
  return isPlain && (element.localName === "button" ? labelsOf(element).length === 0 : element.matches("a[href]"));
}

/** A hidden element has the name that it would have if it were shown. */
export function nameOf(element: Element): string {
  if (isNamedByOwnText(element)) return collapse(element.textContent ?? "");
  const options = {
    getComputedStyle: styleOf as typeof getComputedStyle,
    computedStyleSupportsPseudoElements: false,
    hidden: element.getAttribute("aria-hidden") === "true" || !isVisible(element),
  };
  return withLabels(element, () => computeAccessibleName(element, options));
}

/** These take no name from what is inside them. */
const CONTAINERS = /^(article|aside|div|footer|form|header|li|main|nav|ol|section|ul)$/;
const LABELLED = /^(button|input|meter|output|progress|select|textarea)$/;
/** Stands for text that could be anything. */
const ANYTHING = "\uffff";

/** All that the name of a node could be made of, in the order that it would come. */
function makingsOf(node: Inner, isInLabel = false): string {
  if (node.nodeType !== ELEMENT) return node.nodeType === TEXT ? node._data : "";
  const { _localName: tag } = node;
  let text = tag === "slot" ? ANYTHING : "";
  for (const { _qualifiedName: name, _value: value } of node._attributeList) {
    if (name === "aria-labelledby" || name === "aria-owns") return ANYTHING;
    if (NAMING.test(name)) text += value;
  }
  if (LABELLED.test(tag)) {
    text += `${node.value ?? ""}${tag === "input" ? "Reset Submit Query" : ""}`;
    for (const label of isInLabel ? [] : labelsOf(outerOf(node))) text += makingsOf(innerOf(label), true);
  }
  for (let child = node.firstChild; child; child = child.nextSibling) text += makingsOf(child, isInLabel);
  return text;
}

/** Computing a name is costly. This rules out most elements, by their lacking the name's letters. */
export function mayBeNamed(element: Element, name: string): boolean {
  const inner = innerOf(element);
  const has = (test: (name: string) => boolean): boolean => inner._attributeList.some((it) => test(it._qualifiedName));
  if (CONTAINERS.test(inner._localName) && !has((it) => it === "role" || NAMING.test(it))) return name.trim() === "";
  const text = makingsOf(inner);
  let at = 0;
  return (
    text.includes(ANYTHING) || [...name.replace(/\s/g, "")].every((letter) => (at = text.indexOf(letter, at) + 1) > 0)
  );
}

export function recordOf(element: Element): api.ElementRecord {
  const attributes = Object.fromEntries(element.getAttributeNames().map((name) => [name, element.getAttribute(name)]));
  // The attributes hold only what a field started with.
  if (FIELDS.has(element.localName)) {
    const { value, checked, type } = element as HTMLInputElement;
    if (type !== "checkbox" && type !== "radio" && (value || "value" in attributes)) attributes.value = value;
    if (checked) attributes.checked = "";
    else delete attributes.checked;
  }
  return { class: "", ...attributes, tag: element.localName, text: collapse(element.textContent ?? "") };
}

export function describe(element: Element): string {
  const text = nameOf(element) || collapse(element.textContent ?? "");
  const selector = element.localName + (element.id ? `#${element.id}` : "");
  return [roleOf(element) ?? selector, text && quote(text)].filter(Boolean).join(" ");
}

/** An element as a stylesheet would name it. This asks nothing of the layout engine. */
export function label({ localName, id, classList }: Element): string {
  return [localName + (id ? `#${id}` : ""), ...[...classList].slice(0, 4)].join(".");
}

/** For something in the way, which often has neither a role nor words. */
export function describeFully(element: Element): string {
  const place = pageOf(element).marks.placeOf(element);
  const [role, text] = [roleOf(element), nameOf(element) || collapse(element.textContent ?? "")];
  const words = [role ?? label(element), text && quote(text)].filter(Boolean).join(" ");
  const details = [role && label(element), place].filter(Boolean).join(", ");
  return details ? `${words} (${details})` : words;
}

function statesOf(element: Element): string[] {
  const { value, checked, disabled, type } = element as HTMLInputElement;
  const aria = ["checked", "selected", "expanded", "pressed", "invalid"].filter(
    (state) => element.getAttribute(`aria-${state}`) === "true",
  );
  const hasValue = FIELDS.has(element.localName) && value && !["checkbox", "radio", "password"].includes(type);
  return [hasValue && `value ${quote(value)}`, checked && "checked", disabled && "disabled", ...aria].filter(
    (state) => typeof state === "string" && state !== "",
  ) as string[];
}

/** The page as a screen reader would meet it, a line for each role and each run of text. */
export function roleTree(root: Element): string[] {
  const lines: string[] = [];
  function visit(parent: Element, indent: string): void {
    let text = "";
    const flush = (): void => void (collapse(text) && lines.push(`${indent}${quote(collapse(text))}`), (text = ""));
    for (const node of parent.childNodes) {
      if (node.nodeType === node.TEXT_NODE) text += node.nodeValue;
      const element = node as Element;
      if (node.nodeType !== node.ELEMENT_NODE || !isVisible(element) || lines.length > TREE_LIMIT) continue;
      flush();
      const role = roleOf(element) ?? (FIELDS.has(element.localName) ? element.localName : undefined);
      const name = role ? nameOf(element) : "";
      const states = statesOf(element).map((state) => `[${state}]`);
      if (role) lines.push(indent + [role, name && quote(name), ...states].filter(Boolean).join(" "));
      if (!name || name !== collapse(element.textContent ?? "")) visit(element, role ? `${indent}  ` : indent);
    }
    flush();
  }
  visit(root, "  ");
  if (lines.length === 0) return ["  nothing"];
  return lines.length > TREE_LIMIT ? [...lines.slice(0, TREE_LIMIT), "  … and more"] : lines;
}
