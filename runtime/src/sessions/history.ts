// Navigation between documents, which jsdom leaves undone: links, forms, `location` and going back.
import { unescape } from "node:querystring";
import { define, errorOf, inside, type TabWindow } from "./kit";
import { URL, URLSearchParams } from "./node-classes";
import type { Page } from "./page";

/** A document's history entries, up to the one that it is at. */
export type Visit = { url: string; state: unknown }[];

interface UrlRecord {
  scheme: string;
  host: string | number | null;
  port: number | null;
  path: string[] | string;
  query: string | null;
  fragment: string | null;
}

interface SessionHistory {
  _entries: { url: UrlRecord; stateObject?: unknown }[];
  _currentIndex: number;
  traverseByDelta(delta: number): void;
}

interface LocationInside {
  _locationObjectNavigate(url: UrlRecord, flags?: { replacement?: boolean }): void;
  reload(): void;
}

const historyOf = (window: TabWindow): SessionHistory => Reflect.get(window, "_sessionHistory");

function serialise({ scheme, host, port, path, query, fragment }: UrlRecord): string {
  const place = typeof path === "string" ? path : `//${host}${port === null ? "" : `:${port}`}/${path.join("/")}`;
  return `${scheme}:${place}${query === null ? "" : `?${query}`}${fragment === null ? "" : `#${fragment}`}`;
}

export function entriesOf(window: TabWindow): Visit {
  const { _entries, _currentIndex } = historyOf(window);
  return _entries
    .slice(0, _currentIndex + 1)
    .map(({ url, stateObject }) => ({ url: serialise(url), state: stateObject }));
}

export function restoreEntries({ history }: TabWindow, visit: Visit): void {
  visit.forEach(({ url, state }, index) => history[index === 0 ? "replaceState" : "pushState"](state ?? null, "", url));
}

/** A move to a fragment stays in the document, and another scheme is another program's. */
function leavesDocument(url: string, { location }: TabWindow): boolean {
  return url.startsWith("http") && !(url.includes("#") && url.split("#")[0] === location.href.split("#")[0]);
}

export function watchNavigation(page: Page): void {
  const { window, tab } = page;
  const [location, history] = [inside<LocationInside>(window.location), historyOf(window)];
  const [navigate, traverse] = [location._locationObjectNavigate.bind(location), history.traverseByDelta.bind(history)];
  location._locationObjectNavigate = (record, flags) => {
    const url = serialise(record);
    if (!leavesDocument(url, window)) {
      navigate(record, flags);
      scrollToFragment(page, url);
    } else if (!page.isClosed) tab.follow({ url }, flags?.replacement ? "replace" : "push");
  };
  location.reload = () => tab.reload();
  history.traverseByDelta = (delta) => {
    if (delta === 0) tab.reload();
    else if (history._currentIndex + delta >= 0 || !tab.goBack()) traverse(delta);
  };
  define(window.HTMLFormElement.prototype, {
    submit(this: HTMLFormElement) {
      submitForm(page, this, null);
    },
  });
  byDefault(page, "submit", (event) => submitForm(page, event.target as HTMLFormElement, event.submitter ?? null));
  byDefault(page, "click", (_, path) => {
    const link = path.find((target) => target instanceof window.HTMLAnchorElement) as HTMLAnchorElement | undefined;
    if (!link || link.hasAttribute("download") || !["", "_self", "_top", "_parent"].includes(link.target)) return;
    if (leavesDocument(link.href, window)) tab.follow({ url: link.href }, "push");
    else scrollToFragment(page, link.href);
  });
}

function scrollToFragment({ window, scrolling }: Page, url: string): void {
  const id = url.startsWith("http") && unescape(new URL(url).hash.slice(1));
  const target = id && window.document.getElementById(id);
  if (target) scrolling.reveal(target, "start");
}

/** Does what a browser does after an event that no listener has prevented. */
export function byDefault<Type extends keyof WindowEventMap>(
  page: Page,
  type: Type,
  action: (event: WindowEventMap[Type], path: EventTarget[]) => void,
): void {
  const listener = (event: WindowEventMap[Type]): void => {
    const path = event.composedPath();
    void Promise.resolve().then(() => event.defaultPrevented || page.run(() => action(event, path)));
  };
  page.window.addEventListener(type, listener, true);
}

function submitForm({ window, tab }: Page, form: HTMLFormElement, submitter: HTMLElement | null): void {
  const setting = (name: string): string => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
  const method = setting("method").toLowerCase();
  if (method === "dialog") return form.closest("dialog")?.close((submitter as HTMLButtonElement | null)?.value);
  const url = URL.parse(setting("action"), window.document.baseURI);
  if (!url) throw errorOf({ message: `the form's action, ${setting("action")}, is not an address` });
  if (!url.protocol.startsWith("http")) return;
  const data = new window.FormData(form, submitter);
  const pairs = new URLSearchParams([...data].map(([name, value]) => [name, (value as File).name ?? value]));
  if (method !== "post") url.search = String(pairs);
  const body = method !== "post" ? undefined : setting("enctype") === "multipart/form-data" ? data : pairs;
  tab.follow({ url: url.href, body }, "push");
}
