// Finds the document for an address, and runs its scripts.
import { join } from "node:path";
import type { Built } from "../protocol";
import { buildOf } from "./compiled";
import { errorOf, readFile } from "./kit";
import { fileAt } from "./layout/resources";
import { innerOf } from "./layout/nodes";
import { exchange } from "./net/fetch";
import { Request, URL } from "./node-classes";
import type { Page } from "./page";
import { ORIGIN, type Tab } from "./tab";
import { CONTAINER, mountView } from "./view";

export interface Address {
  url: string;
  /** Present for a form that is posted. */
  body?: BodyInit;
  /** Whether the test asked for it, in which case the app's `index.html` comes before its server. */
  isStart?: boolean;
}

interface Found {
  url: string;
  html: string;
  isServed?: boolean;
  /** What the addresses of its scripts and links are relative to, if not its own. */
  base?: string;
  built?: Built;
  start(page: Page): Promise<void>;
}

const readText = (file: string): string | undefined => readFile(file)?.toString();

/** What a static host would give for any address: the view, the page of that name, or else `index.html`. */
function ownDocument({ view, stage }: Tab, url: string): Found | undefined {
  if (view.kind === "component") {
    const html = `<!DOCTYPE html><body><${CONTAINER} style="display: block"></${CONTAINER}>`;
    return { url, html, start: (page) => mountView(page, view) };
  }
  const { pathname } = new URL(url);
  for (const name of [...(pathname.endsWith(".html") ? [pathname] : []), "index.html"]) {
    const file = join(stage.root, name);
    const source = readText(file);
    if (source === undefined) continue;
    const built = stage.unit.context.level === "source" ? undefined : buildOf(stage, { page: name });
    const html = built ? (readText(join(built.folder, name)) ?? "") : source;
    return { url, html, built, base: new URL(name, ORIGIN).href, start: (page) => runScripts(page, file) };
  }
  return undefined;
}

/** Gives nothing for an answer that leaves the page as it is, such as a download. */
export async function findDocument(tab: Tab, { url, body, isStart }: Address): Promise<Found | undefined> {
  const isOwn = new URL(url).origin === ORIGIN;
  const direct = isOwn && !body && (isStart || !tab.stage.server.isConfigured) && ownDocument(tab, url);
  if (direct) return direct;
  if (isOwn && !body && !tab.stage.server.isConfigured) {
    const hint = "pass a component, or name a `server` that renders pages in greenroom.config.ts";
    throw errorOf({ message: `there is no index.html in ${tab.stage.root} to start the app from`, hint });
  }
  const request = new Request(url, { method: body ? "POST" : "GET", body, headers: { accept: "text/html,*/*;q=0.8" } });
  const response = await exchange(tab, request);
  const { status, headers } = response;
  if (status === 204 || headers.get("content-disposition")?.startsWith("attachment")) return undefined;
  const isHtml = headers.get("content-type")?.includes("html");
  // An API server knows nothing of the client's routes.
  const isUnserved = (!body || response.redirected) && (status === 404 || (response.ok && !isHtml));
  const fallback = isUnserved && new URL(response.url).origin === ORIGIN && ownDocument(tab, response.url);
  if (fallback) return (void response.body?.cancel(), fallback);
  const text = await response.text();
  if (isHtml && tab.stage.unit.context.level !== "source" && /<script[^>]+type=["']?module/.test(text)) {
    const hint = "greenroom builds only an app that starts from an HTML file, or from a component";
    throw errorOf({ message: `the server rendered ${response.url}, whose modules cannot be run as a build`, hint });
  }
  const html = isHtml ? text : `<pre>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</pre>`;
  return { url: response.url, html, isServed: true, start: (page) => runScripts(page, undefined) };
}

/** jsdom would say that the page has loaded before its modules have run. */
export function holdLoadEvents({ window }: Page): void {
  const hold = (event: Event): void => {
    if (event.isTrusted && [window, window.document].includes(event.target as Document))
      event.stopImmediatePropagation();
  };
  for (const type of ["DOMContentLoaded", "load"]) window.addEventListener(type, hold, true);
}

/** jsdom has run the inline classic scripts. Those with a `src` follow, and then the modules, as they are deferred. */
async function runScripts(page: Page, file: string | undefined): Promise<void> {
  const { window, modules, tab } = page;
  const scripts = [...window.document.querySelectorAll("script")];
  const base = page.base ?? window.location.href;
  if (page.sheets.loading.length > 0) await Promise.all(page.sheets.loading);
  const pathOf = (script: HTMLScriptElement): string | undefined => {
    const url = new URL(script.getAttribute("src") as string, base);
    // As in a browser that is offline, a script from elsewhere does not load and the page goes on.
    if (url.origin !== ORIGIN) return void console.warn(`a session does not load the script ${url.href}`);
    return decodeURIComponent(url.pathname);
  };
  for (const script of scripts.filter(({ src, type }) => src && /^$|javascript/.test(type))) {
    const path = pathOf(script);
    const text = path && (readText(join(tab.stage.root, "public", path)) ?? readText(join(tab.stage.root, path)));
    if (text) page.run(() => new Function("code", "with (this) eval(code)").call(window, text));
    else if (path) tab.fail(errorOf({ message: `the page's script ${path} is not in the project` }));
  }
  page.sheets.bundleAfter = innerOf(window.document.head).lastChild;
  for (const [index, script] of scripts.entries()) {
    if (script.type !== "module" || script.getAttribute("src")?.startsWith("/@vite/")) continue;
    if (!script.src && !file)
      throw errorOf({ message: "a session cannot run an inline module that a server rendered" });
    const path = script.src ? pathOf(script) : undefined;
    const bundle = path && page.built && fileAt(page, ORIGIN + encodeURI(path));
    if (bundle) await modules.import(bundle.path);
    else if (path || !script.src) await modules.import(path ? join(tab.stage.root, path) : `${file}?script=${index}`);
  }
  page.sheets.bundleAfter = undefined;
  window.document.dispatchEvent(new window.Event("DOMContentLoaded", { bubbles: true }));
  window.dispatchEvent(new window.Event("load"));
}
