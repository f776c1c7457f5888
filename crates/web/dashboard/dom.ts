// Builds elements. Text only ever becomes a text node, so a name or a message cannot become markup.
export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | (() => void)>;

/** `selector` is a tag with any classes, as in `span.dot`. A function is a listener. */
export function make(selector: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

export function fill(element: HTMLElement, ...children: Child[]): HTMLElement {
  const flatten = (child: Child): (Node | string)[] =>
    Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : [];
  element.replaceChildren(...flatten(children));
  return element;
}

export const byId = <Kind extends HTMLElement>(id: string): Kind => document.getElementById(id) as Kind;

export const words = (status: string): string => status.replace("-", " ");

export const dot = (status: string): HTMLElement =>
  make("span.dot", { "data-status": status, role: "img", "aria-label": words(status) });

export const section = (title: string, ...children: Child[]): HTMLElement =>
  make("section", {}, make("h3", {}, title), children);

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const duration = (ms: number): string =>
  ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;

/** Without the colours that were meant for a terminal. */
// oxlint-disable-next-line no-control-regex
export const plain = (text: string): string => text.replace(/\u001b\[[\d;]*m/g, "");
