// What can be seen and reached.
import type { Question, Reach } from "../../protocol";
import { describe, describeFully } from "../describe";
import { valuesOf } from "../layout/computed";
import { type Page, pageOf } from "../page";

const READ = ["display", "visibility", "pointer-events"];

export function isVisible(element: Element): boolean {
  const { layout } = pageOf(element);
  return layout.orFail(() => {
    const id = layout.idOf(element);
    return id !== undefined && layout.ask("flag", { visible: id });
  });
}

export function visibleAmong<Found extends Element>(elements: Found[]): Found[] {
  if (elements.length > 0) pageOf(elements[0]).layout.prefetch(elements, (id) => ({ visible: id }));
  return elements.filter(isVisible);
}

/** All that an action will ask about its target, in one round trip. */
export function prefetchForAction(element: Element, needsPointer: boolean): void {
  pageOf(element).layout.prefetch([element], (id): Question[] => {
    const pointing: Question[] = [{ reach: id }, { scrollIntoView: [id, "nearest", "nearest"] }];
    return [{ visible: id }, { style: [id, null, READ] }, ...(needsPointer ? pointing : [])];
  });
}

/** As much of a computed style as an accessible name and the pointer depend on. It takes one question. */
export function styleOf(element: Element): Pick<CSSStyleDeclaration, "getPropertyValue"> {
  const page = pageOf(element);
  return {
    getPropertyValue: (name) => page.layout.orFail(() => valuesOf(page, element, READ))[READ.indexOf(name)] ?? "",
  };
}

function closest(element: Element, test: (element: Element) => boolean): Element | undefined {
  for (let holder: Element | null = element; holder; holder = holder.parentElement) if (test(holder)) return holder;
  return undefined;
}

/** The outermost element on whose account this one cannot be seen. */
export const hiderOf = (element: Element): Element =>
  closest(element, ({ parentElement: parent }) => !parent || isVisible(parent)) as Element;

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

const ignoresPointer = (element: Element): boolean => styleOf(element).getPropertyValue("pointer-events") === "none";

/** Why a person could not act on an element that they can see. The keyboard reaches what lies under another box. */
export function obstacleTo(page: Page, element: Element, needsPointer: boolean): string | undefined {
  const { body } = element.ownerDocument;
  const modal = page.topLayer.modalOver(element);
  if (modal) return `it is covered by ${describe(modal)}`;
  if (closest(element, (it) => it.hasAttribute("inert"))) return "it is inert";
  if (ignoresPointer(element)) {
    if (isDisabled(element)) return undefined;
    // Component kits make a dialog or a menu modal by taking the pointer from the whole body.
    if (!closest(element, (it) => body.contains(it) && !ignoresPointer(it))) {
      const cover = [...body.querySelectorAll("[role=dialog],[role=alertdialog],[role=menu],[role=listbox]")].pop();
      return cover ? `it is covered by ${describe(cover)}` : "the page takes no pointer events";
    }
  }
  return needsPointer
    ? inTheWay(page, (element.localName === "option" && element.closest("select")) || element)
    : undefined;
}

function inTheWay({ layout, measures }: Page, element: Element): string | undefined {
  const reach: Reach = layout.orFail(() => layout.ask("reach", { reach: layout.idOf(element) as number }));
  if (reach.kind === "clear") return undefined;
  const other = layout.elementOf(reach.by);
  measures.subject = { elements: [element, other] };
  if (other === element && reach.kind !== "inert") return "it has no box to point at";
  switch (reach.kind) {
    case "covered":
      return `it is covered by ${describeFully(other)}`;
    case "clipped":
      return reach.by === 0 ? "no scrolling brings it into the window" : `it is cut off by ${describeFully(other)}`;
    case "hidden":
      return `it is hidden inside ${describeFully(other)}`;
    case "inert":
      return "it has `pointer-events: none`";
  }
}
