// From a query to elements and, for an action, to the one element that a person could act on.
import { inspect } from "node:util";
import { queryAllByRole } from "@testing-library/dom";
import type * as api from "greenroom";
import { collapse, describe, mayBeNamed, nameOf, roleOf } from "./describe";
import { labelTexts } from "./dom/labels";
import { hiderOf, isMuted, isVisible, obstacleTo, prefetchForAction, visibleAmong } from "./dom/visibility";
import { submitButtonOf } from "./input";
import { errorOf } from "./kit";
import { ELEMENT, type Inner, innerOf, outerOf, TEXT } from "./layout/nodes";
import type { Page } from "./page";

const KEYS = ["role", "name", "label", "text", "id", "within", "handler", "state"];
const CONTROL_TAGS = new Set(["a", "button", "input", "select", "textarea", "summary", "option"]);
const CONTROL_ROLES = /^(button|link|checkbox|radio|switch|tab|option|combobox|menuitem.*|slider|textbox|treeitem)$/;
const LISTED = 12;

const isControl = (element: Element): boolean =>
  CONTROL_TAGS.has(element.localName) || CONTROL_ROLES.test(element.getAttribute("role") ?? "");

const fits = (text: string, wanted: string | RegExp): boolean =>
  typeof wanted === "string" ? collapse(text) === collapse(wanted) : collapse(text).search(wanted) >= 0;

function ownText(element: Element): string {
  let text = "";
  for (let node = innerOf(element).firstChild; node; node = node.nextSibling)
    if (node.nodeType === TEXT) text += node._data;
  return text;
}

/** A cell that holds only a button has the button's name and text, but it is the button that is meant. */
const innermost = (elements: HTMLElement[]): HTMLElement[] =>
  elements.filter((element, index) => !element.contains(elements[index + 1] ?? null));

function descendants(root: Element): HTMLElement[] {
  const found: HTMLElement[] = [];
  const visit = (parent: Inner): void => {
    for (let child = parent.firstChild; child; child = child.nextSibling) {
      if (child.nodeType !== ELEMENT || child._localName === "script" || child._localName === "style") continue;
      found.push(outerOf(child));
      visit(child);
    }
  };
  return (visit(innerOf(root)), found);
}

function check(query: api.Description): void {
  const keys = Object.keys(Object(query)).filter((key) => Reflect.get(query, key) !== undefined);
  const unknown = keys.find((key) => !KEYS.includes(key));
  if (unknown === undefined && keys.length > 0) return;
  const message = unknown ? `\`${unknown}\` is not part of a query` : `${inspect(query)} is not a query`;
  throw errorOf({ name: "TypeError", message, hint: `give a CSS selector, or an object with ${KEYS.join(", ")}` });
}

function select(document: Document, selector: string): HTMLElement[] {
  try {
    return [...document.querySelectorAll<HTMLElement>(selector)];
  } catch {
    const hint = `to find words on the page, write { text: ${JSON.stringify(selector)} }`;
    throw errorOf({ name: "QueryError", message: `${JSON.stringify(selector)} is not a CSS selector`, hint });
  }
}

/** All that match, hidden or not, in document order. */
function candidates(page: Page, query: api.Query): HTMLElement[] {
  const { document } = page.window;
  if (typeof query === "string") return select(document, query);
  check(query);
  const { role, name, label, text, id, within, handler, state } = query;
  const roots = within === undefined ? [document.body] : findAll(page, within);
  const under = (root: HTMLElement): HTMLElement[] =>
    role === undefined ? descendants(root) : queryAllByRole(root, role, { hidden: true });
  let found = [...new Set(roots.flatMap(under))];
  if (id !== undefined) found = found.filter((element) => element.id === id);
  if (label !== undefined) found = found.filter((it) => labelTexts(it).some((words) => fits(words, label)));
  if (handler !== undefined) found = page.marks.wiredTo(handler, found);
  if (state !== undefined) found = page.marks.boundTo(state, found);
  if (text !== undefined) found = found.filter((it) => fits(it.textContent ?? "", text) || fits(ownText(it), text));
  if (typeof name === "string") found = found.filter((it) => mayBeNamed(it, name));
  if (name !== undefined) found = found.filter((it) => (role ?? roleOf(it) ?? isControl(it)) && fits(nameOf(it), name));
  return role === undefined && (name ?? text) !== undefined ? innermost(found) : found;
}

/** A query by what people perceive finds only what they can. */
export function findAll(page: Page, query: api.Query): HTMLElement[] {
  if (typeof query === "string" || (query?.role ?? query?.name ?? query?.text) === undefined)
    return candidates(page, query);
  const isByRole = (query.role ?? query.name) !== undefined;
  return page.layout.hold(() => visibleAmong(candidates(page, query).filter((it) => !(isByRole && isMuted(it)))));
}

export const findOne = (page: Page, query: api.Query, verb: string): HTMLElement =>
  page.layout.hold(() => choose(page, query, verb));

function choose(page: Page, query: api.Query, verb: string): HTMLElement {
  const isReading = verb.startsWith("read");
  // The control that is wired to a form's handler is its button.
  const wantsButton = verb === "click" && typeof query !== "string" && query?.handler !== undefined;
  const all = candidates(page, query).map(
    (it) => (wantsButton && it.localName === "form" && submitButtonOf(it as HTMLFormElement)) || it,
  );
  const needsPointer = verb === "click" || verb === "hover";
  if (all.length === 1 && !isReading) prefetchForAction(all[0], needsPointer);
  let shown = all.filter((element) => isFilePicker(element, verb) || isVisible(element));
  // What is hidden has a style, and an empty box.
  if (isReading && (shown.length === 0 || typeof query === "string")) shown = all;
  const narrow = (test: (element: HTMLElement) => boolean): void => {
    if (shown.length > 1 && shown.some(test)) shown = shown.filter(test);
  };
  if (typeof query !== "string") {
    narrow((element) => !isMuted(element) && !page.topLayer.modalOver(element));
    // A heading often has the words of the button below it.
    if (query.role === undefined) narrow(isControl);
  }
  const refuse = (reason: string, listed: Element[], hint: string): Error => {
    const lines = listed
      .slice(0, LISTED)
      .map((it) => [describe(it), page.marks.placeOf(it)].filter(Boolean).join(", "));
    if (listed.length > LISTED) lines.push(`and ${listed.length - LISTED} more`);
    const subject = inspect(query, { breakLength: Infinity });
    return errorOf({
      name: "QueryError",
      message: [`cannot ${verb} ${subject}: ${reason}`, ...lines].join("\n  "),
      hint,
    });
  };
  if (all.length === 0) {
    const controls = visibleAmong(descendants(page.window.document.body).filter(isControl));
    const reason = `nothing matches${controls.length > 0 ? ", and these are the page's controls" : ""}`;
    throw refuse(reason, controls, "a name or text must match whole; a regular expression matches a part");
  }
  if (shown.length === 0) {
    const cause = hiderOf(all[0]);
    const reason = `it is hidden${cause === all[0] ? "" : ` inside ${describe(cause)}`}`;
    throw refuse(reason, all, "first do what a person would do to bring it into view");
  }
  if (shown.length > 1) throw refuse(`${shown.length} elements match`, shown, "add `name`, `role` or `within`");
  const obstacle = !isReading && obstacleTo(page, shown[0], needsPointer);
  if (obstacle) throw refuse(obstacle, shown, "first close what is in the way");
  return shown[0];
}

/** Apps hide the real input behind a button of their own, and a person chooses files all the same. */
const isFilePicker = (element: HTMLElement, verb: string): boolean =>
  verb === "change" && element.localName === "input" && (element as HTMLInputElement).type === "file";
