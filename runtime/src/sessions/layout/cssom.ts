// Styles that scripts make. jsdom's CSS libraries know less CSS than the engine does, so wherever they would drop
// or rewrite some, the script's own text is kept.
import { define, defineLazily, holderOf } from "../kit";
import type { Page } from "../page";
import type { Named } from "./app-styles";

type Holder = CSSStyleSheet | CSSGroupingRule;
type Rules = CSSRule[];

interface Declarations extends CSSStyleDeclaration {
  _setProperty(name: string, value: string): void;
}

/** Rises with each edit to a sheet's rules, in any page. */
export const cssom = { revision: 0 };
const written = new WeakMap<object, string>();
const edited = new WeakSet<object>();
/** Where a test's environment shares these classes, they are put back after each file, and must be patched again. */
const patches = new WeakSet<Function>();
let acting: (() => Page | undefined) | undefined;

const textOfRules = ({ cssRules }: CSSStyleSheet): string =>
  [...cssRules].map((rule) => written.get(rule) ?? rule.cssText).join("\n");

export const textOfSheet = (sheet: CSSStyleSheet): { text: string; media: string }[] =>
  sheet.disabled ? [] : [{ text: written.get(sheet) ?? textOfRules(sheet), media: String(sheet.media ?? "") }];

export function textOfElement(style: HTMLStyleElement): Named[] {
  const { sheet } = style;
  if (!/^(text\/css)?$/i.test(style.getAttribute("type") ?? "") || sheet?.disabled || style.disabled) return [];
  const text = sheet && edited.has(sheet) ? textOfRules(sheet) : (style.textContent ?? "");
  return [{ text, media: style.getAttribute("media") ?? "" }];
}

/** The text that stood for the holder, or for any rule around it, no longer does. */
function noteEdit(holder: Holder | CSSRule): void {
  cssom.revision++;
  for (let part: Holder | CSSRule | null = holder; part;) {
    written.delete(part);
    edited.add(part);
    const rule = part as CSSGroupingRule;
    part = (rule.parentRule as CSSGroupingRule | null) ?? rule.parentStyleSheet;
  }
}

/** All windows share these classes, with any that a test's environment opens, so each acts only for a session. */
function watchRules(prototype: Holder): void {
  const { insertRule, deleteRule } = prototype;
  if (patches.has(insertRule)) return;
  Object.assign(prototype, {
    insertRule(this: Holder, text: string, index?: number) {
      if (!acting?.()) return insertRule.call(this, text, index);
      const [rules, at] = [this.cssRules as unknown as Rules, index ?? 0];
      try {
        insertRule.call(this, text, at);
      } catch (error) {
        if (error instanceof RangeError) throw error;
        rules.splice(at, 0, { cssText: text } as CSSRule);
      }
      written.set(rules[at], text);
      return (noteEdit(this), at);
    },
    deleteRule(this: Holder, index: number) {
      deleteRule.call(this, index);
      noteEdit(this);
    },
  });
  patches.add(prototype.insertRule);
}

/** A rule's declarations are a plain object, which knows nothing of a property that is assigned to it. */
function watchDeclarations(prototype: CSSStyleRule): void {
  if (Object.hasOwn(prototype, "style")) return;
  const styles = new WeakMap<CSSStyleRule, CSSStyleDeclaration>();
  function get(this: CSSStyleRule): CSSStyleDeclaration {
    const style = styles.get(this) as CSSStyleDeclaration;
    const holder = (this.parentRule as CSSGroupingRule | null) ?? this.parentStyleSheet;
    // The parser fills a rule before it adds it, and comes back to no earlier one.
    if (!acting?.() || !(holder?.cssRules as unknown as Rules | undefined)?.includes(this)) return style;
    const set = (_: unknown, key: string, value: string): boolean => {
      const name = propertyName(key);
      if (key === "cssText") style.cssText = value;
      else if (value) style.setProperty(name, value);
      else style.removeProperty(name);
      return (noteEdit(this), true);
    };
    const read = (_: unknown, key: string): unknown =>
      key === "setProperty" || key === "removeProperty"
        ? (...values: [string, string]) => (noteEdit(this), style[key](...values))
        : Reflect.get(style, key);
    return new Proxy<CSSStyleDeclaration>(style, { get: read, set });
  }
  function set(this: CSSStyleRule, style: CSSStyleDeclaration | string): void {
    if (typeof style === "string") this.style.cssText = style;
    else styles.set(this, style);
  }
  Object.defineProperty(prototype, "style", { get, set, configurable: true });
}

/** jsdom drops `border: none`, `env()` and the newer units from an element's style, and garbles some `calc()`. */
function keepValues(prototype: Declarations): void {
  if (patches.has(Object.getOwnPropertyDescriptor(prototype, "border")?.set as Function)) return;
  for (const [key, { get, set, ...rest }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (!get || !set || /^(_|css[TF]|length)/.test(key)) continue;
    const name = propertyName(key);
    function setOrKeep(this: Declarations, value: unknown): void {
      const [isOutermost, before] = [!setting.has(this), this.getPropertyValue(name)];
      setting.add(this);
      try {
        set?.call(this, value);
      } finally {
        if (isOutermost) setting.delete(this);
      }
      const after = this.getPropertyValue(name);
      const layout = isOutermost && value && after !== value ? acting?.()?.layout : undefined;
      if (!layout) return;
      const isValid = (text: unknown): boolean => layout.supports(`(${name}: ${text})`);
      const isLost = !after || after === before || (after.includes("calc(") && !isValid(after));
      if (isLost && isValid(value)) this._setProperty(name, String(value));
    }
    if (rest.configurable) Object.defineProperty(prototype, key, { ...rest, get, set: setOrKeep });
    patches.add(setOrKeep);
  }
}

/** A shorthand sets its longhands, some of which it means to leave out. */
const setting = new Set<Declarations>();

/** From the name that a script gives a property to its name in CSS. */
export function propertyName(key: string): string {
  if (key === "cssFloat") return "float";
  return key.includes("-") ? key : key.replace(/^webkit|[A-Z]/g, (start) => `-${start.toLowerCase()}`);
}

function constructedSheet(page: Page, Sheet: typeof CSSStyleSheet): unknown {
  return class CSSStyleSheet extends Sheet {
    static [Symbol.hasInstance] = (value: unknown): boolean => value instanceof Sheet;

    constructor({ media = "", disabled = false }: CSSStyleSheetInit = {}) {
      super();
      Object.assign(this, { media, disabled });
    }

    replaceSync(text: string): void {
      const { document } = page.window;
      const style = Object.assign(document.createElement("style"), { textContent: text });
      // jsdom parses only what is in a document.
      document.documentElement.append(style);
      Object.assign(this, { cssRules: style.sheet?.cssRules ?? [{ cssText: text }] });
      style.remove();
      noteEdit(this);
      written.set(this, text);
    }

    async replace(text: string): Promise<this> {
      return (this.replaceSync(text), this);
    }
  };
}

export function addCssom(page: Page): void {
  const { window, tab } = page;
  const { CSSStyleSheet: Sheet, CSSMediaRule, CSSStyleDeclaration } = window;
  watchRules(Sheet.prototype);
  watchRules(holderOf(CSSMediaRule.prototype, "insertRule"));
  watchDeclarations(window.CSSStyleRule.prototype);
  keepValues(CSSStyleDeclaration.prototype as Declarations);
  const { acting: storage } = tab.stage;
  acting = () => storage.getStore();
  defineLazily(window, { CSSStyleSheet: () => constructedSheet(page, Sheet) });
  define(window.document, { adoptedStyleSheets: [] });
}
