// Answers that rest on something which the layout engine does not model.
import type { NotModelled } from "../../protocol";
import { label } from "../describe";
import { errorOf } from "../kit";
import type { Page } from "../page";

const ASK_A_BROWSER = "run `greenroom test --served`, where a real browser answers";
const OWN_FILES = "serve stylesheets, fonts and images from the project: --served reaches no other host either";

export class Refusal extends Error {}

export function refusal(cause: string, what: string, hint = ASK_A_BROWSER): Refusal {
  const message = `${cause}, and greenroom does not model ${what}`;
  return Object.setPrototypeOf(errorOf({ name: "NotModelled", message, hint }), Refusal.prototype);
}

/** Under `--served` this is reached only if the browser lacks a file too. */
export function explain({ layout, marks, tab }: Page, { node, property, what }: NotModelled): Refusal {
  const element = layout.elementOf(node);
  const culprit = element.nodeType === element.ELEMENT_NODE ? element : (element.parentElement as HTMLElement);
  const place = marks.placeOf(culprit);
  const cause = `the answer rests on \`${property}\` of ${label(culprit)}${place ? ` (${place})` : ""}`;
  return refusal(cause, what, tab.twin && OWN_FILES);
}

/** The app and its queries go on without a stylesheet, as in a browser that is offline. A measure would be no evidence. */
export function refuseMissingSheets({ sheets }: Page): void {
  const [[foreign], { stubbed }] = [sheets.foreign, sheets];
  if (foreign) throw refusal(`the page uses the stylesheet ${foreign}`, "what another host serves", OWN_FILES);
  const hint = "leave it out of `moduleNameMapper`; greenroom gives other tests an empty stylesheet by itself";
  if (stubbed) throw refusal(`the configuration replaces ${stubbed} with a stub`, "a page without its styles", hint);
}
