// `EventSource`, on the page's `fetch`.
import { emit } from "../kit";
import { AbortController, Event, EventTarget, URL } from "../node-classes";
import type { Page } from "../page";

const STATES = { CONNECTING: 0, OPEN: 1, CLOSED: 2 };
const RETRY_MS = 3000;

export function eventSourceFor(page: Page, fetch: typeof globalThis.fetch): unknown {
  const { window } = page;
  class EventSource extends EventTarget {
    readyState = STATES.CONNECTING;
    readonly url: string;
    readonly withCredentials: boolean;
    readonly #controller = new AbortController();
    #lastId = "";
    #retry = RETRY_MS;
    #timer?: number;

    constructor(url: string | URL, options?: EventSourceInit) {
      super();
      this.url = new URL(url, window.document.baseURI).href;
      this.withCredentials = options?.withCredentials ?? false;
      void this.#connect();
    }

    close(): void {
      this.readyState = STATES.CLOSED;
      window.clearTimeout(this.#timer);
      this.#controller.abort();
    }

    async #connect(): Promise<void> {
      const headers = { accept: "text/event-stream", ...(this.#lastId && { "last-event-id": this.#lastId }) };
      const credentials = this.withCredentials ? "include" : "same-origin";
      let mayRetry = true;
      try {
        const response = await fetch(this.url, { headers, credentials, signal: this.#controller.signal });
        mayRetry =
          response.status === 200 && (response.headers.get("content-type") ?? "").startsWith("text/event-stream");
        if (mayRetry && response.body) await this.#read(response.body);
      } catch {
        // A connection that broke is tried again, like one that ended.
      }
      if (this.readyState === STATES.CLOSED || page.isClosed) return;
      this.readyState = mayRetry ? STATES.CONNECTING : STATES.CLOSED;
      if (mayRetry) this.#timer = window.setTimeout(() => void this.#connect(), this.#retry);
      emit(this, new Event("error"));
    }

    async #read(body: ReadableStream<Uint8Array>): Promise<void> {
      this.readyState = STATES.OPEN;
      emit(this, new Event("open"));
      const [reader, decoder] = [body.getReader(), new TextDecoder()];
      let [rest, type, data] = ["", "", [] as string[]];
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        if (!page.tab.stage.activity.admit(`events from ${this.url}`)) return this.close();
        // A carriage return at the very end may be half of a line ending.
        const lines = (rest + decoder.decode(chunk.value, { stream: true })).split(/\r\n|\n|\r(?!$)/);
        rest = lines.pop() as string;
        for (const line of lines) {
          const [, field, value] = /^([^:]*):? ?(.*)$/s.exec(line) as string[];
          if (field === "data") data.push(value);
          else if (field === "event") type = value;
          else if (field === "id") this.#lastId = value;
          else if (field === "retry" && /^\d+$/.test(value)) this.#retry = Number(value);
          if (line !== "") continue;
          const details = { data: data.join("\n"), lastEventId: this.#lastId, origin: new URL(this.url).origin };
          if (data.length > 0 && this.readyState === STATES.OPEN)
            page.run(() => emit(this, Object.assign(new Event(type || "message"), details)));
          [type, data] = ["", []];
        }
      }
    }
  }
  Object.assign(EventSource.prototype, STATES);
  return Object.assign(EventSource, STATES);
}
