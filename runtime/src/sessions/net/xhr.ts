// `XMLHttpRequest`, on the page's `fetch`. jsdom's own would open a real connection.
import { emit, errorOf } from "../kit";
import { AbortController, Event, EventTarget, Headers } from "../node-classes";
import type { Page } from "../page";

const STATES = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 };

function progress(target: EventTarget, type: string, loaded = 0): void {
  emit(target, Object.assign(new Event(type), { lengthComputable: loaded > 0, loaded, total: loaded }));
}

export function requestClassFor(page: Page, fetch: typeof globalThis.fetch): unknown {
  const { window } = page;
  class XMLHttpRequest extends EventTarget {
    readyState = STATES.UNSENT;
    status = 0;
    statusText = "";
    responseURL = "";
    responseType: XMLHttpRequestResponseType = "";
    response: unknown = "";
    responseText = "";
    timeout = 0;
    withCredentials = false;
    // Libraries look for this one to learn what kind of request object they have.
    onloadend = null;
    readonly upload = new EventTarget();
    #line = { method: "GET", url: "" };
    #sent = new Headers();
    #received = new Headers();
    /** Present while a request is under way. */
    #flight?: { controller: AbortController; timer?: number };

    open(method: string, url: string | URL, isAsync = true): void {
      if (!isAsync) throw errorOf({ message: `a session cannot make the synchronous request ${method} ${url}` });
      this.#land();
      [this.#line, this.#sent, this.status] = [{ method, url: String(url) }, new Headers(), 0];
      this.#reach(STATES.OPENED);
    }

    setRequestHeader(name: string, value: string): void {
      this.#sent.append(name, value);
    }

    getResponseHeader(name: string): string | null {
      return this.#received.get(name);
    }

    getAllResponseHeaders(): string {
      return [...this.#received].map(([name, value]) => `${name}: ${value}\r\n`).join("");
    }

    overrideMimeType(): void {}

    send(body: BodyInit | null = null): void {
      if (this.readyState !== STATES.OPENED || this.#flight)
        throw new DOMException("The request has not been opened.", "InvalidStateError");
      const timer = this.timeout > 0 ? window.setTimeout(() => this.#end("timeout"), this.timeout) : undefined;
      const flight = (this.#flight = { controller: new AbortController(), timer });
      progress(this, "loadstart");
      this.#exchange(/^(get|head)$/i.test(this.#line.method) ? null : body, flight.controller.signal).catch(
        () => this.#flight === flight && this.#end("error"),
      );
    }

    abort(): void {
      if (this.#flight) this.#end("abort");
      this.readyState = STATES.UNSENT;
    }

    async #exchange(body: BodyInit | null, signal: AbortSignal): Promise<void> {
      const credentials = this.withCredentials ? "include" : "same-origin";
      const { method, url } = this.#line;
      const response = await fetch(url, { method, body, headers: this.#sent, credentials, signal });
      if (body !== null) for (const type of ["progress", "load", "loadend"]) progress(this.upload, type);
      Object.assign(this, { status: response.status, statusText: response.statusText, responseURL: response.url });
      this.#received = response.headers;
      this.#reach(STATES.HEADERS_RECEIVED);
      const blob = await response.blob();
      const [text, bytes] = [await blob.text(), await blob.arrayBuffer()];
      signal.throwIfAborted();
      this.responseText = text;
      this.response = decode(this.responseType, text, bytes, blob);
      this.#reach(STATES.LOADING);
      progress(this, "progress", blob.size);
      this.#end("load", blob.size);
    }

    #reach(state: number): void {
      this.readyState = state;
      emit(this, new Event("readystatechange"));
    }

    #land(): void {
      window.clearTimeout(this.#flight?.timer);
      this.#flight?.controller.abort();
      this.#flight = undefined;
    }

    #end(type: string, loaded = 0): void {
      if (type === "load" && this.#flight) this.#flight.controller = new AbortController();
      else this.status = 0;
      this.#land();
      this.#reach(STATES.DONE);
      progress(this, type, loaded);
      progress(this, "loadend", loaded);
    }
  }
  function decode(type: XMLHttpRequestResponseType, text: string, bytes: ArrayBuffer, blob: Blob): unknown {
    if (type === "document") return new window.DOMParser().parseFromString(text, "text/html");
    if (type !== "json") return type === "blob" ? blob : type === "arraybuffer" ? bytes : text;
    try {
      return JSON.parse(text);
    } catch {
      return null;
    }
  }
  Object.assign(XMLHttpRequest.prototype, STATES);
  return Object.assign(XMLHttpRequest, STATES);
}
