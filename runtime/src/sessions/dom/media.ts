// `matchMedia`, for a light screen with a mouse and the tab's own size.
import { define, emit } from "../kit";
import { Event, EventTarget } from "../node-classes";
import type { Page } from "../page";

type Size = Page["tab"]["size"];

const FEATURES: Record<string, string> = {
  "prefers-color-scheme": "light",
  "prefers-reduced-motion": "no-preference",
  "prefers-contrast": "no-preference",
  "forced-colors": "none",
  "display-mode": "browser",
  hover: "hover",
  "any-hover": "hover",
  pointer: "fine",
  "any-pointer": "fine",
};
const UNITS: Record<string, number> = { em: 16, rem: 16, dpi: 1 / 96 };

function measure(term: string, { width, height }: Size): number {
  const known = { width, height, "aspect-ratio": width / height, resolution: 1 }[term.replace("device-", "")];
  const [, number, unit, divisor = 1] = /^([\d.]+)([a-z]*)(?:\s*\/\s*([\d.]+))?$/.exec(term) ?? [];
  return known ?? (Number(number) * (UNITS[unit] ?? 1)) / Number(divisor);
}

function holds(feature: string, size: Size): boolean {
  const [name, value] = feature.split(":").map((part) => part.trim());
  const word = name === "orientation" ? (size.width > size.height ? "landscape" : "portrait") : FEATURES[name];
  if (word) return value === undefined ? !word.startsWith("no") : word === value;
  const sign = name.startsWith("min-") ? ">=" : name.startsWith("max-") ? "<=" : "=";
  const range = value === undefined ? name : `${name.replace(/^m(in|ax)-/, "")} ${sign} ${value}`;
  const terms = range.split(/\s*([<>]=?|=)\s*/);
  if (terms.length === 1) return measure(range, size) > 0;
  return terms.every((operator, index) => {
    if (index % 2 === 0) return true;
    const difference = measure(terms[index - 1], size) - measure(terms[index + 1], size);
    return operator.includes(difference < 0 ? "<" : difference > 0 ? ">" : difference === 0 ? "=" : "?");
  });
}

function matches(media: string, size: Size): boolean {
  const isMet = (part: string): boolean =>
    part.startsWith("(") ? holds(part.replace(/^\(+|\)+$/g, ""), size) : ["", "all", "screen"].includes(part);
  return media.split(",").some((query) => {
    const [, prefix, rest] = /^(not |only |)(.*)$/s.exec(query.trim().toLowerCase()) as string[];
    return rest.split(/\s+or\s+/).some((all) => all.split(/\s+and\s+/).every(isMet)) !== (prefix === "not ");
  });
}

export function addMedia(page: Page): void {
  const { window, tab } = page;
  function matchMedia(media: string): object {
    const list = new EventTarget();
    let was = matches(media, tab.size);
    page.onResize.push(() => {
      if (was !== matches(media, tab.size))
        emit(list, Object.assign(new Event("change"), { media, matches: (was = !was) }));
    });
    define(list, {
      media,
      onchange: null,
      get matches() {
        return matches(media, tab.size);
      },
      addListener: (listener: EventListener) => list.addEventListener("change", listener),
      removeListener: (listener: EventListener) => list.removeEventListener("change", listener),
    });
    return list;
  }
  define(window, { matchMedia });
}
