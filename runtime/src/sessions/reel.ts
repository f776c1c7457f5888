// In a replay: sends each step to the engine, with the page as the step left it.
import type { Capture, Step } from "../protocol";
import { kit, readFile } from "./kit";
import { fileAt } from "./layout/resources";
import { URL } from "./node-classes";
import type { Page } from "./page";
import type { Tab } from "./tab";

const IMAGE_LIMIT = 512 << 10;
const NOT_SHOWN = "script, noscript, link, style, meta, base, iframe, object, embed, source";

export class Reel {
  private readonly waiting: (Omit<Step, "page"> & { tab?: Tab })[] = [];
  /** The tab that acted last, which also stands for steps that belong to none. */
  private tab?: Tab;

  add(text: string, tabs: Tab[]): void {
    // A step that comes in the middle of an action, such as an alert, waits with it for the pages to settle.
    if (!tabs.some((tab) => tab.failures)) this.flush();
    const node = kit.currentNode();
    this.tab = tabs.find(({ name }) => text.startsWith(`${name}:`)) ?? this.tab;
    this.waiting.push({ titles: node ? [...node.ancestors, node.title] : [], text, tab: this.tab });
  }

  flush(): void {
    for (const { tab, ...step } of this.waiting.splice(0)) {
      const page = tab?.page?.isClosed === false ? kit.offTheClock(() => capture(tab.page as Page)) : null;
      kit.post({ kind: "stepped", ...step, page });
    }
  }
}

function capture(page: Page): Capture {
  const { document } = page.window;
  // No custom element wakes in a document that has no window.
  const backstage = document.implementation.createHTMLDocument();
  const copy = backstage.importNode(document.documentElement, true);
  const copies = [...copy.querySelectorAll("*")];
  document.documentElement.querySelectorAll("*").forEach((element, index) => writeState(page, element, copies[index]));
  for (const element of copy.querySelectorAll(NOT_SHOWN)) element.remove();
  for (const { text, media } of sheetsOf(page)) {
    const style = Object.assign(backstage.createElement("style"), { media });
    copy.querySelector("head")?.append(style);
    style.append(text.replaceAll("</", "<\\/"));
  }
  copy.querySelector("body")?.setAttribute("inert", "");
  return { path: page.path, ...page.tab.size, html: `<!doctype html>${copy.outerHTML}` };
}

/** A sheet that cannot be built fails the steps that need it. The page is still worth seeing. */
function sheetsOf(page: Page): Page["sheets"]["current"] {
  try {
    return page.layout.hold(() => page.sheets.current);
  } catch {
    return [];
  }
}

/** Markup holds only what a field started with, and only the address of an image. */
function writeState(page: Page, element: Element, copy: Element): void {
  const { value, checked, selected, src } = element as HTMLInputElement & HTMLOptionElement;
  if (element.localName === "textarea") copy.textContent = value;
  else if (element.localName === "option") copy.toggleAttribute("selected", selected);
  else if (element.localName === "input") {
    copy.setAttribute("value", value);
    copy.toggleAttribute("checked", checked);
  } else if (element.localName === "img" && URL.canParse(src)) {
    const file = fileAt(page, src);
    const bytes = file && readFile(file.path);
    // A browser tells any kind of image by its bytes, except this one.
    const type = file?.path.endsWith(".svg") ? "image/svg+xml" : "image/png";
    if (bytes && bytes.length < IMAGE_LIMIT)
      copy.setAttribute("src", `data:${type};base64,${bytes.toString("base64")}`);
    copy.removeAttribute("srcset");
  }
}
