// A page's ways to the network, and the classes that go with them.
import { define, defineLazily, emit } from "../kit";
import { Event, EventTarget } from "../node-classes";
import type { Page } from "../page";
import { eventSourceFor } from "./event-source";
import { addFamily } from "./family";
import { fetchFor, sendBeacon } from "./fetch";
import { requestClassFor } from "./xhr";

export function addNetwork(page: Page): void {
  const { window } = page;
  const fetch = fetchFor(page);
  addFamily(page);
  define(window, { fetch });
  define(window.navigator, { sendBeacon: (url: string, body?: BodyInit) => sendBeacon(fetch, url, body) });
  defineLazily(window, {
    XMLHttpRequest: () => requestClassFor(page, fetch),
    EventSource: () => eventSourceFor(page, fetch),
    WebSocket: () => socketFor(page),
  });
}

/** jsdom's would open a real connection. This one fails as a connection does that nobody accepts. */
function socketFor(page: Page): unknown {
  return class WebSocket extends EventTarget {
    static readonly CONNECTING = 0;
    static readonly OPEN = 1;
    static readonly CLOSING = 2;
    static readonly CLOSED = 3;
    readyState = 0;

    constructor(readonly url: string) {
      super();
      const message = `${page.tab.name} could not open the WebSocket ${url}: sessions have none`;
      page.tab.stage.step(message);
      console.error(
        `${message}\nhint: before app(), give the page a class of your own with vi.stubGlobal("WebSocket", …)`,
      );
      page.tab.stage.mocks?.unanswered(`the WebSocket ${url}`);
      page.soon(`the WebSocket ${url}`, () => {
        this.readyState = WebSocket.CLOSED;
        emit(this, new Event("error"));
        emit(this, Object.assign(new Event("close"), { code: 1006, reason: "", wasClean: false }));
      });
    }

    send(): void {
      throw new DOMException(`the WebSocket ${this.url} is not open, since sessions have none`, "InvalidStateError");
    }

    close(): void {
      this.readyState = WebSocket.CLOSED;
    }
  };
}
