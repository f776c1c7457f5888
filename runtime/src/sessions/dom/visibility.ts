// What can be seen and reached, as far as that follows from the markup and from styles in the document.
import { describe } from "../describe";
import { inside } from "../kit";
import type { Page } from "../page";
import { openPopovers } from "./top-layer";

const UNRENDERED = new Set(["head", "script", "style", "template", "noscript", "datalist", "title", "meta", "link"]);
const INLINE = new Set(
  "a abbr b bdi cite code data del em i img ins kbd label mark q s samp small span strong sub sup svg time u var".split(
    " ",
  ),
);

type Style = Pick<CSSStyleDeclaration, "getPropertyValue">;

/** jsdom matches its whole default sheet for each element, so it is asked only about pages with sheets of their own. */
function declared(element: Element, property: string): string {
  const inline = element.hasAttribute("style") ? (element as HTMLElement).style?.getPropertyValue(property) : "";
  if (inline || !isStyled(element.ownerDocument, property)) return inline ?? "";
  return (element.ownerDocument.defaultView as Window).getComputedStyle(element).getPropertyValue(property);
}

const sheetLists = new WeakMap<Document, CSSStyleSheet[]>();

function isStyled(document: Document, property: string): boolean {
  // The public list is a proxy, and too slow to ask about every element.
  let sheets = sheetLists.get(document);
  if (!sheets) sheetLists.set(document, (sheets = inside<{ _list: CSSStyleSheet[] }>(document.styleSheets)._list));
  return sheets.some(({ cssRules }) =>
    [...cssRules].some((rule) => (rule as CSSStyleRule).style?.getPropertyValue(property)),
  );
}

export function hidesItself(element: Element): boolean {
  const { localName: tag, parentElement: parent } = element;
  if (element.hasAttribute("popover")) return !openPopovers.has(element) && !element.hasAttribute("open");
  return (
    UNRENDERED.has(tag) ||
    element.hasAttribute("hidden") ||
    (tag === "dialog" && !element.hasAttribute("open")) ||
    (tag === "input" && element.getAttribute("type") === "hidden") ||
    (tag !== "summary" && parent?.localName === "details" && !parent.hasAttribute("open")) ||
    declared(element, "display") === "none"
  );
}

/** The nearest element, this one included, that sets an inherited property; and the value. */
function inherited(element: Element, property: string): [Element, string] | [] {
  for (let holder: Element | null = element; holder; holder = holder.parentElement) {
    const value = declared(holder, property);
    if (value && value !== "inherit") return [holder, value];
  }
  return [];
}

function closest(element: Element, test: (element: Element) => boolean): Element | undefined {
  for (let holder: Element | null = element; holder; holder = holder.parentElement) if (test(holder)) return holder;
  return undefined;
}

/** The element on whose account this one cannot be seen, if there is one. */
export function hiddenBy(element: Element): Element | undefined {
  const [holder, visibility = "visible"] = inherited(element, "visibility");
  return closest(element, hidesItself) ?? (visibility === "visible" ? undefined : holder);
}

/** Whether it is kept from screen readers. */
export const isMuted = (element: Element): boolean =>
  closest(element, (it) => it.getAttribute("aria-hidden") === "true" || it.hasAttribute("inert")) !== undefined;

export function isDisabled(element: Element): boolean {
  const isControl = (it: Element): boolean => "disabled" in it && it.localName !== "fieldset";
  const control = closest(element, isControl);
  if (!control) return false;
  const disables = (it: Element): boolean =>
    it.hasAttribute("disabled") && "disabled" in it && !it.querySelector(":scope > legend")?.contains(control);
  return closest(control, disables) !== undefined;
}

/** Why a person could not act on an element that they can see. */
export function obstacleTo(page: Page, element: Element, needsPointer: boolean): string | undefined {
  const modal = page.topLayer.modalOver(element);
  if (modal) return `it is covered by ${describe(modal)}`;
  if (closest(element, (it) => it.hasAttribute("inert"))) return "it is inert";
  const [holder, pointerEvents] = inherited(element, "pointer-events");
  if (pointerEvents !== "none" || isDisabled(element)) return undefined;
  // Component kits make a dialog or a menu modal by taking the pointer from the whole body.
  if (holder !== element.ownerDocument.body) return needsPointer ? "it has `pointer-events: none`" : undefined;
  const cover = [
    ...element.ownerDocument.querySelectorAll("[role=dialog],[role=alertdialog],[role=menu],[role=listbox]"),
  ];
  return cover.length > 0
    ? `it is covered by ${describe(cover[cover.length - 1])}`
    : "the page takes no pointer events";
}

/** As much of a computed style as an accessible name depends on. */
export function styleOf(element: Element): Style {
  return {
    getPropertyValue(property) {
      if (property !== "display") return declared(element, property);
      if (hidesItself(element)) return "none";
      return declared(element, property) || (INLINE.has(element.localName) ? "inline" : "block");
    },
  };
}
