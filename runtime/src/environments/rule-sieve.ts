// To compute one element's style, jsdom before version 29 tries every rule of every sheet on it, and a role query
// does that for each candidate and its ancestors. Most rules name a tag or a class that the element plainly lacks.
import type { Instance } from "../loader/instance";

interface ElementImpl {
  _localName: string;
  getAttributeNS(namespace: null, name: string): string | null;
}

/** What jsdom matches rules with, up to version 26 and after it. */
interface Matchers {
  matchesDontThrow?(element: ElementImpl, list?: string): boolean;
  DOMSelector?: { prototype: { check?(list: string, element: ElementImpl, ...rest: unknown[]): { match: boolean } } };
}

/** What an element must have to be the subject of a selector, in lower case. */
interface Needs {
  tag: string | undefined;
  className: string | undefined;
}

const SELECTOR_LIMIT = 50_000;
const ATTRIBUTE = /\[[\w\s~|^$*=-]*(?:"[^"\\]*"|'[^'\\]*')?[\w\s]*\]/g;
/** Captures the last compound up to its first bracket. Whatever is harder to read is left to jsdom. */
const SUBJECT = /^(?:[^()"'\\|/]*[\s>+~])?([^\s>+~()"'\\|/]+)(?:\([^()]*\)[^\s>+~()]*)*$/;

/** For each selector of a list, what it needs. */
const lists = new Map<string, Needs[]>();

function needsOf(selector: string): Needs | undefined {
  const subject = SUBJECT.exec(selector.trim())?.[1];
  if (!subject) return undefined;
  return { tag: /^[\w-]+(?=[.#:[]|$)/.exec(subject)?.[0], className: /\.([\w-]+)/.exec(subject)?.[1] };
}

function read(list: string): Needs[] {
  const each = list.toLowerCase().replace(ATTRIBUTE, "[]").split(",").map(needsOf);
  const all = each.includes(undefined) ? [{ tag: undefined, className: undefined }] : (each as Needs[]);
  if (lists.size > SELECTOR_LIMIT) lists.clear();
  lists.set(list, all);
  return all;
}

function mayMatch(element: ElementImpl, list = ""): boolean {
  for (const { tag, className } of lists.get(list) ?? read(list)) {
    if (tag !== undefined && tag !== element._localName.toLowerCase()) continue;
    if (className === undefined || element.getAttributeNS(null, "class")?.toLowerCase().includes(className))
      return true;
  }
  return false;
}

/** Given each module of jsdom as it is evaluated. Only the cascade calls the two functions that this wraps. */
export function sieveRules({ code, exports }: Instance): void {
  const { matchesDontThrow: matches, DOMSelector } = (exports ?? {}) as Matchers;
  if (matches && code?.id.endsWith("/jsdom/living/helpers/selectors.js"))
    (exports as Matchers).matchesDontThrow = (element, list) => mayMatch(element, list) && matches(element, list);
  const check = DOMSelector?.prototype.check;
  if (!check || !code?.id.includes("/@asamuzakjp/dom-selector/")) return;
  DOMSelector.prototype.check = function (list, element, ...rest) {
    return mayMatch(element, list) ? check.call(this, list, element, ...rest) : { match: false };
  };
}
