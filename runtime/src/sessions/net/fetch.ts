// A browser's part in a request: cookies, redirects, and giving up when the page does.
import { kit } from "../kit";
import { AbortController, Headers, Request, Response, URL } from "../node-classes";
import type { Page } from "../page";
import { ORIGIN, type Tab } from "../tab";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const REDIRECT_LIMIT = 20;
const NEVER = new Promise<never>(() => {});

export const nameOf = (method: string, url: string): string => `${method} ${url.replace(ORIGIN, "")}`;

/** Sends a request as the tab's person, and follows where the answer leads. */
export async function exchange(tab: Tab, request: Request, signal = request.signal): Promise<Response> {
  let { url, method } = request;
  let body = request.body ? await request.arrayBuffer() : undefined;
  const given = new Headers(request.headers);
  for (let hops = 0; hops <= REDIRECT_LIMIT; hops++) {
    const [headers, { origin, host }] = [new Headers(given), new URL(url)];
    const isOwn = origin === ORIGIN;
    const hasCookies = request.credentials === "include" || (isOwn && request.credentials !== "omit");
    const cookie = hasCookies ? tab.cookies.getCookieStringSync(url) : "";
    if (cookie) headers.set("cookie", cookie);
    else headers.delete("cookie");
    if (isOwn) for (const [name, value] of tab.credentials) if (!headers.has(name)) headers.set(name, value);
    if (!isOwn || (method !== "GET" && method !== "HEAD")) headers.set("origin", ORIGIN);
    if (body) headers.set("content-length", String(body.byteLength));
    headers.set("host", host);
    headers.set("sec-fetch-site", isOwn ? "same-origin" : "cross-site");
    if (tab.page && isOwn) headers.set("referer", tab.page.window.location.href);
    const hop = new Request(url, { method, headers, body, signal, redirect: "manual" });
    const send = (): Promise<Response> => tab.stage.server.send(hop, tab, hasCookies ? tab.who : null);
    const response = await kit.network.note(
      method,
      url.replace(ORIGIN, ""),
      tab.twin?.recording.record(hop, body, send) ?? send(),
    );
    if (hasCookies)
      for (const line of response.headers.getSetCookie()) tab.cookies.setCookieSync(line, url, { ignoreError: true });
    const location = REDIRECTS.has(response.status) && response.headers.get("location");
    if (!location || request.redirect === "manual") return arrived(response, url, hops > 0);
    if (request.redirect === "error") break;
    url = new URL(location, url).href;
    if (response.status === 303 || (response.status < 303 && method === "POST")) {
      [method, body] = ["GET", undefined];
      given.delete("content-type");
    }
  }
  throw new TypeError(`Failed to fetch: ${nameOf(request.method, request.url)} was redirected too often`);
}

function arrived(response: Response, url: string, redirected: boolean): Response {
  const properties = { url: { value: url, configurable: true }, redirected: { value: redirected, configurable: true } };
  return Object.defineProperties(response, properties);
}

/** A stream goes on after its headers, so it must still hear of an abort and count as open. */
function whileOpen(response: Response, signal: AbortSignal, end: () => void): Response {
  if (!response.body || !/event-stream|ndjson/.test(response.headers.get("content-type") ?? ""))
    return (end(), response);
  const { readable, writable } = new TransformStream();
  void response.body.pipeTo(writable, { signal }).then(end, end);
  return arrived(new Response(readable, response), response.url, response.redirected);
}

export function fetchFor(page: Page): typeof fetch {
  const { tab, window } = page;
  return async function fetch(input, init) {
    // A test that has replaced `fetch` with a spy expects to see the app's own arguments.
    if (Reflect.get(Object(globalThis.fetch), "_isMockFunction")) return globalThis.fetch(input, init);
    const request = new window.Request(input, init && { ...init, signal: undefined });
    if (request.url.startsWith("data:") || request.url.startsWith("blob:")) return kit.network.fetch(request);
    const what = nameOf(request.method, request.url);
    if (page.isClosed || !tab.stage.activity.admit(what)) return NEVER;
    const [controller, wanted] = [new AbortController(), init?.signal ?? (input as Request).signal];
    wanted?.throwIfAborted();
    const stop = (): void => void (request.keepalive || controller.abort());
    const kind = request.headers.get("accept") === "text/event-stream" ? "subscription" : "request";
    const end = page.keep({ kind, what, origin: new Error(), stop });
    return new Promise((resolve, reject) => {
      // Code in a page that has been closed never runs again, whatever becomes of its requests.
      const fail = (error: unknown): void => void (end(), page.isClosed || reject(error));
      wanted?.addEventListener("abort", () => (controller.abort(wanted.reason), fail(wanted.reason)));
      const succeed = (response: Response): void =>
        void (page.isClosed
          ? response.body?.cancel().catch(() => {})
          : resolve(whileOpen(response, controller.signal, end)));
      exchange(tab, request, controller.signal).then(succeed, fail);
    });
  };
}

export function sendBeacon(fetch: typeof globalThis.fetch, url: string, body?: BodyInit): boolean {
  // A beacon has nobody to tell of a failure.
  fetch(url, { method: "POST", body, keepalive: true }).catch(() => {});
  return true;
}
