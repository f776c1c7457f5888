// Computed styles: live for a page's own code, and as they stood for a test.
import { errorOf } from "../kit";
import type { Page } from "../page";
import { Refusal } from "./refusal";
import { propertyName } from "./cssom";

const SHORTHANDS = `background border border-color border-radius border-style border-width border-top border-right
  border-bottom border-left flex font gap inset margin outline overflow padding text-decoration transition
  white-space`.split(/\s+/);
/** What printing, comparing or awaiting an object asks of it. */
const NOT_A_PROPERTY = /^(then|toJSON|asymmetricMatch|nodeType|tagName|inspect|cssText|parentRule)$|^[^a-zA-Z-]/;

const camel = (name: string): string => name.replace(/-([a-z])/g, (_, letter: string) => letter.toUpperCase());

export function valuesOf(page: Page, element: Element, names: string[], pseudo: string | null = null): string[] {
  const { layout, sheets } = page;
  for (const name of names) if (name.startsWith("--")) sheets.noteVariables(name);
  const id = layout.idOf(element);
  return id === undefined ? names.map(() => "") : layout.ask("texts", { style: [id, pseudo, names] });
}

export function computedStyle(page: Page, element: Element, pseudo?: string | null): CSSStyleDeclaration {
  const { layout, window } = page;
  if (!(element instanceof window.Element)) throw new TypeError("getComputedStyle needs an element.");
  const names = (): string[] => layout.orFail(() => layout.ask("texts", "properties"));
  function getPropertyValue(name: string): string {
    if (!pseudo && /^(animation|transition)/.test(name)) page.endings.watch(element);
    return layout.orFail(() => valuesOf(page, element, [String(name)], pseudo || null)[0]);
  }
  const declaration = {
    getPropertyValue,
    getPropertyPriority: () => "",
    item: (index: number) => names()[index] ?? "",
    get length() {
      return names().length;
    },
    [Symbol.iterator]: () => names().values(),
    [Symbol.toStringTag]: "CSSStyleDeclaration",
    cssText: "",
  };
  return new Proxy(declaration, {
    get(own, key) {
      if (typeof key === "symbol" || key in own) return Reflect.get(own, key);
      if (/^\d+$/.test(key)) return names()[Number(key)];
      return NOT_A_PROPERTY.test(key) ? undefined : getPropertyValue(propertyName(key));
    },
    has: (own, key) => key in own || (typeof key === "string" && layout.supports(`(${propertyName(key)}: inherit)`)),
  }) as unknown as CSSStyleDeclaration;
}

/** A property that the engine refuses fails the test only if it is read. */
export function styleRecord(page: Page, element: Element): Record<string, string> {
  const { layout } = page;
  const record: Record<string, string> = {};
  const stateNow = (): string => (page.isClosed ? "" : `${layout.idOf(element)} ${layout.revision}`);
  const late = (name: string): string => {
    if (stateNow() === state) return layout.orFail(() => valuesOf(page, element, [name])[0]);
    const message = `the page has changed since style() was called, and \`${name}\` was not read before that`;
    throw errorOf({ message, hint: "keep the value, and not the style" });
  };
  // Halving finds the few properties that are refused in few questions.
  function fill(names: string[]): void {
    try {
      valuesOf(page, element, names).forEach((value, at) => (record[camel(names[at])] = value));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const half = names.length >> 1;
      if (half > 0) for (const part of [names.slice(0, half), names.slice(half)]) fill(part);
      else Object.defineProperty(record, camel(names[0]), { get: () => late(names[0]), configurable: true });
    }
  }
  layout.hold(() => fill([...layout.ask("texts", "properties"), ...SHORTHANDS]));
  const state = stateNow();
  return new Proxy(record, {
    get(own, key) {
      if (typeof key === "symbol" || key in own || NOT_A_PROPERTY.test(key)) return Reflect.get(own, key);
      const name = propertyName(key);
      if (name.startsWith("--")) return late(name);
      return camel(name) in own ? own[camel(name)] : late(name) || undefined;
    },
  });
}
