// What a window has in a browser and lacks in jsdom, and what it shares with the test: the clock, stubs and defines.
import { define, defineLazily, emit, kit } from "../kit";
import { DECLARING, INERT, withoutDeclaring } from "../modules";
import { Event, EventTarget } from "../node-classes";
import type { Page } from "../page";
import { callerOf } from "../places";

/** Read from the worker's global object each time, so that fake timers and spies reach the page. */
const SHARED = `Date Intl performance console crypto structuredClone TextEncoder TextDecoder TextEncoderStream
  TextDecoderStream ReadableStream WritableStream TransformStream CompressionStream DecompressionStream`.split(/\s+/);

export function addGlobals(page: Page): void {
  const { window, tab } = page;
  const { settings } = tab.stage.unit;
  for (const name of [...SHARED, ...Object.keys(settings.defines)]) {
    const set = (value: unknown): void => define(window, { [name]: value });
    Object.defineProperty(window, name, { get: () => Reflect.get(globalThis, name), set, configurable: true });
  }
  define(window, {
    globalThis: window,
    isSecureContext: true,
    get innerWidth() {
      return tab.size.width;
    },
    get innerHeight() {
      return tab.size.height;
    },
    // Nobody is there to answer, and a guess would send the test down a path that it did not choose.
    confirm: (question: string) => unanswered("confirm", question),
    prompt: (question: string) => unanswered("prompt", question),
    alert: (message: string) => tab.stage.step(`${tab.name} was alerted: ${message}`),
    focus() {},
    blur() {},
  });
  define(window.screen, {
    get width() {
      return tab.size.width;
    },
    get height() {
      return tab.size.height;
    },
  });
  // The engine reads a font when it needs one, so there is never one to wait for.
  defineLazily(window.document, {
    fonts: () => {
      const fonts = { status: "loaded", check: () => true, load: async () => [] };
      return Object.assign(new window.EventTarget(), fonts, { ready: Promise.resolve(fonts) });
    },
  });
  define(window.document, {
    get visibilityState() {
      return tab.isHidden ? "hidden" : "visible";
    },
    get hidden() {
      return tab.isHidden;
    },
    hasFocus: () => !tab.isHidden,
  });
  defineLazily(window.navigator, {
    clipboard: () => (
      Reflect.deleteProperty(window.navigator, "clipboard"),
      page.hands.user,
      window.navigator.clipboard
    ),
  });
  defineLazily(window, {
    MessageChannel: () => channelFor(page),
    BroadcastChannel: () => broadcastFor(page),
    CSS: () => ({
      supports: (name: string, value?: string) =>
        page.layout.supports(value === undefined ? `(${name})` : `(${name}: ${value})`),
      escape: (text: string) => text.replace(/^\d|[^\w\u0080-\uffff-]/g, escape),
    }),
  });
  if (settings.globals) hideTestGlobals(page);
  for (const target of [window, window.document]) watchListeners(page, target);
}

/** What the test has given to `vi.stubGlobal`. A stub of `fetch` is reached through the page's own. */
export function addStubs({ window, tab }: Page): void {
  for (const name of tab.stage.unit.stubs.globalNames) {
    const isFixed = Object.getOwnPropertyDescriptor(window, name)?.configurable === false;
    if (name !== "fetch" && !isFixed) define(window, { [name]: Reflect.get(globalThis, name) });
  }
  const { twin } = tab;
  for (const name of twin ? (["confirm", "prompt"] as const) : []) {
    const ask = window[name];
    define(window, { [name]: (...values: string[]) => twin?.answers[twin.answers.push(ask(...values)) - 1] });
  }
}

const escape = (sign: string): string => (/\d/.test(sign) ? `\\3${sign} ` : `\\${sign}`);

function unanswered(name: string, question: string): never {
  throw kit.errorOf({
    message: `the page called ${name}(${JSON.stringify(question)}), and the test has given no answer`,
    hint: `before app(), write vi.stubGlobal("${name}", () => answer)`,
  });
}

function hideTestGlobals({ window }: Page): void {
  for (const name of Object.keys(globalThis)) {
    if (name === "vi" || name === "jest") define(window, { [name]: withoutDeclaring(Reflect.get(globalThis, name)) });
    else if (name !== "app" && DECLARING.test(name)) define(window, { [name]: INERT });
  }
}

/** Node's own ports would keep it from ever being idle, and its broadcasts would reach other people's tabs. */
class Port extends EventTarget {
  constructor(
    private readonly page: Page,
    private readonly peers: Set<Port>,
  ) {
    super();
    peers.add(this);
  }

  postMessage(message: unknown): void {
    for (const peer of this.peers) {
      const data = structuredClone(message);
      if (peer !== this) this.page.soon("a message", () => emit(peer, Object.assign(new Event("message"), { data })));
    }
  }

  start(): void {}

  close(): void {
    this.peers.delete(this);
  }
}

const channelFor = (page: Page): unknown =>
  class MessageChannel {
    private readonly ports = new Set<Port>();
    readonly port1 = new Port(page, this.ports);
    readonly port2 = new Port(page, this.ports);
  };

function broadcastFor(page: Page): unknown {
  const channels = new Map<string, Set<Port>>();
  return class BroadcastChannel extends Port {
    constructor(readonly name: string) {
      super(page, channels.get(name) ?? (channels.set(name, new Set()).get(name) as Set<Port>));
    }
  };
}

/** A listener that the project's code puts on the window or the document outlives the component that put it there. */
function watchListeners(page: Page, target: EventTarget): void {
  type Values = [type: string, listener: EventListener, options?: boolean | AddEventListenerOptions];
  const { addEventListener: add, removeEventListener: remove } = page.window.EventTarget.prototype;
  const kept = new Map<unknown, Map<string, () => void>>();
  const keyOf = ([type, , options]: Values): string =>
    `${type} ${Boolean(Object(options).capture ?? options === true)}`;
  function addEventListener(...values: Values): void {
    page.window.EventTarget.prototype.addEventListener.apply(target, values);
    const file = callerOf(addEventListener);
    const [type, listener, options] = values;
    // What a module adds as it loads is meant to last as long as the page.
    if (!file.endsWith("#page") || file.includes("/node_modules/") || page.modules.isLoading(file)) return;
    const ends = kept.get(listener) ?? new Map<string, () => void>();
    const what = `a "${type}" listener on ${target === page.window ? "window" : "document"}`;
    ends.get(keyOf(values))?.();
    const end = page.keep({ kind: "subscription", what, origin: new Error() });
    kept.set(listener, ends.set(keyOf(values), end));
    const { once, signal } = Object(options) as AddEventListenerOptions;
    signal?.addEventListener("abort", end);
    if (once) add.call(target, type, end, { once });
  }
  function removeEventListener(...values: Values): void {
    remove.apply(target, values);
    kept.get(values[1])?.get(keyOf(values))?.();
  }
  define(target, { addEventListener, removeEventListener });
}
