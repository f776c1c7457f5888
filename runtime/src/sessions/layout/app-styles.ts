// The styles that every page of an app has, for a component that is opened alone: those that `index.html` names,
// and those that its scripts import directly. None of those scripts runs.
import { join } from "node:path";
import { STYLESHEET } from "../../stylesheet";
import { kit, readFile } from "../kit";
import { URL } from "../node-classes";
import type { Page } from "../page";
import { ORIGIN } from "../tab";

/** A stylesheet as it is named: by its module's id, by its address or by its text. */
export type Named = { media?: string } & ({ id: string } | { address: string } | { text: string });

export interface AppStyles {
  /** Those that come before the styles of the app's components, and those that come after. */
  before: Named[];
  after: Named[];
}

let parsed: { html: string; parts: (Named | { script: string })[] } | undefined;

export const isStylesheetLink = (link: Element): boolean =>
  /^(?!.*alternate).*\bstylesheet\b/i.test(link.getAttribute("rel") ?? "") &&
  Boolean(link.getAttribute("href")) &&
  !link.hasAttribute("disabled");

function partsOf({ window }: Page, html: string): (Named | { script: string })[] {
  const document = new window.DOMParser().parseFromString(html, "text/html");
  const scripts = [...document.querySelectorAll("script")];
  return [...document.querySelectorAll("style, link, script[type=module]")].flatMap((element) => {
    const [media, src] = [element.getAttribute("media") ?? "", element.getAttribute("src")];
    if (element.closest("noscript")) return [];
    if (element.localName === "style") return { text: element.textContent ?? "", media };
    const url = URL.parse(src ?? element.getAttribute("href") ?? "", ORIGIN);
    if (element.localName === "link") return url && isStylesheetLink(element) ? { address: url.href, media } : [];
    if (!src) return { script: `/index.html?script=${scripts.indexOf(element as HTMLScriptElement)}` };
    return url?.origin === ORIGIN ? { script: decodeURIComponent(url.pathname) } : [];
  }) as (Named | { script: string })[];
}

/** The ids of what a script imports. One that is broken is for the tests that run it to report. */
function importsOf({ modules, tab }: Page, script: string): string[] {
  const attempt = <T>(work: () => T[]): T[] => {
    try {
      return work();
    } catch {
      return [];
    }
  };
  return attempt(() => {
    const [id, handle] = modules.find(join(tab.stage.root, script), null, "import");
    kit.reading("content", id.split("?")[0]);
    const code = kit.compile(handle);
    const requests = "failure" in code ? [] : code.requests;
    return requests.flatMap(([specifier, how]) => attempt(() => [modules.find(specifier, id, how)[0]]));
  });
}

export function appStyles(page: Page): AppStyles {
  const html = String(readFile(join(page.tab.stage.root, "index.html")) ?? "");
  const styles: AppStyles = { before: [], after: [] };
  if (!html) return styles;
  if (parsed?.html !== html) parsed = { html, parts: partsOf(page, html) };
  let side = styles.before;
  for (const part of parsed.parts) {
    if (!("script" in part)) styles.before.push(part);
    else {
      for (const id of importsOf(page, part.script)) {
        if (STYLESHEET.test(id) && !id.includes(".module.")) side.push({ id });
        else if (id.startsWith("/") && !id.includes("/node_modules/")) side = styles.after;
      }
    }
  }
  return styles;
}
