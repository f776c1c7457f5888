// One document in a tab: a window, and a copy of the client's modules that sees only that window.
import type * as api from "greenroom";
import type { Built } from "../protocol";
import type { Unit } from "../worker/unit";
import { holdLoadEvents } from "./document";
import { addAnimations } from "./dom/animations";
import { addGlobals, addStubs } from "./dom/globals";
import { watchImages } from "./dom/images";
import { addPointerCapture } from "./dom/pointer";
import { addText } from "./dom/text";
import { Timers } from "./dom/timers";
import { TopLayer } from "./dom/top-layer";
import type { Framework } from "./frameworks";
import { watchNavigation } from "./history";
import { Hands } from "./input";
import { define, kit, type TabWindow } from "./kit";
import { Layout } from "./layout";
import { computedStyle } from "./layout/computed";
import { addCssom } from "./layout/cssom";
import { Endings } from "./layout/endings";
import { addGeometry } from "./layout/geometry";
import { Measures } from "./layout/measures";
import { addMedia } from "./layout/media";
import { Observers } from "./layout/observers";
import { Scrolling } from "./layout/scrolling";
import { Sheets } from "./layout/sheets";
import { Modules } from "./modules";
import { Marks } from "./names/marks";
import { State } from "./names/state";
import { addNetwork } from "./net";
import { URL } from "./node-classes";
import { ORIGIN, type Tab } from "./tab";

type Jsdom = typeof import("jsdom");

/** Something that a page has started, and that goes on until it is stopped. */
export interface Alive {
  kind: api.Leak["kind"];
  what: string;
  origin?: Error;
  stop?(): void;
}

export function loadJsdom({ registry }: Unit): Jsdom {
  const [[, handle]] = registry.lookUp({
    resolve: { from: kit.main, importer: null, specifier: "jsdom", how: "require" },
  });
  return kit.offTheClock(() => kit.startResident(handle)).exports as Jsdom;
}

/** Navigation is done here, and the rest of what jsdom complains of is the app's to hear about. */
const HANDLED = /^Not implemented: (navigation|HTMLFormElement)|^Could not parse CSS/;

const pages = new WeakMap<Document, Page>();

export const pageOf = (element: Element): Page => pages.get(element.ownerDocument) as Page;

export class Page {
  window!: TabWindow;
  timers!: Timers;
  observers!: Observers;
  topLayer!: TopLayer;
  sheets!: Sheets;
  scrolling!: Scrolling;
  readonly layout = new Layout(this);
  readonly measures = new Measures(this);
  readonly endings = new Endings(this);
  readonly modules: Modules;
  readonly frameworks: Framework[] = [];
  readonly state = new State(this);
  readonly marks = new Marks(this);
  readonly hands = new Hands(this);
  readonly alive = new Set<Alive>();
  /** Called when the window's size has changed. */
  readonly onResize: (() => void)[] = [];
  /** The production build that it runs, if it does not run from source. */
  built?: Built;
  isClosed = false;

  constructor(
    readonly tab: Tab,
    url: string,
    html: string,
    readonly base?: string,
    built?: Built,
  ) {
    this.built = built;
    const { JSDOM, VirtualConsole } = loadJsdom(tab.stage.unit);
    const virtualConsole = new VirtualConsole().on("jsdomError", (error) => {
      if (error.type === "unhandled exception") this.fail(error.detail);
      else if (!HANDLED.test(error.message)) console.error(error.message);
    });
    const options = { url: new URL(url, ORIGIN).href, cookieJar: tab.cookies, runScripts: "dangerously" };
    this.modules = new Modules(this);
    const beforeParse = (window: TabWindow): void => this.equip(window);
    this.enter(() => new JSDOM(html, { ...options, virtualConsole, beforeParse }));
    tab.stage.trace?.watch(this);
  }

  get path(): string {
    return this.window.location.pathname + this.window.location.search;
  }

  enter<T>(work: () => T): T {
    return this.tab.stage.acting.run(this, work);
  }

  /** Runs a callback of the page's, whose error is the page's too. */
  run(callback: () => void): void {
    if (this.isClosed) return;
    try {
      this.enter(callback);
    } catch (error) {
      this.uncaught(error, false);
    }
  }

  soon(what: string, callback: () => void): void {
    this.tab.stage.activity.soon(what, () => this.run(callback));
  }

  /** Returns the function to call once it has ended. */
  keep(alive: Alive): () => void {
    this.alive.add(alive);
    return () => void this.alive.delete(alive);
  }

  /** The page's own listeners hear of it first, and may deal with it. */
  uncaught(error: unknown, isRejection: boolean): void {
    if (this.isClosed) return;
    const { window } = this;
    const event = isRejection
      ? Object.assign(new window.Event("unhandledrejection", { cancelable: true }), { reason: error })
      : new window.ErrorEvent("error", { cancelable: true, error, message: String((error as Error)?.message) });
    if (window.dispatchEvent(event)) this.fail(error);
  }

  /** Called when all else has settled. Returns whether the page has more to do. */
  runFrame(): boolean {
    if (this.timers.runFrame()) return true;
    let hasMore = false;
    if (!this.tab.isHidden) this.run(() => (hasMore = this.observers.look() || this.endings.announce()));
    return hasMore;
  }

  leave(): void {
    for (const type of ["beforeunload", "pagehide", "unload"])
      this.run(() => this.window.dispatchEvent(new this.window.Event(type)));
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    for (const alive of this.alive) alive.stop?.();
    this.alive.clear();
    this.layout.close();
  }

  private fail(error: unknown): void {
    if (!this.isClosed && !isFirstEcho(error)) this.tab.fail(error);
  }

  private equip(window: TabWindow): void {
    this.window = window;
    pages.set(window.document, this);
    this.tab.fillStorage(window);
    this.timers = new Timers(this);
    addGlobals(this);
    addNetwork(this);
    addMedia(this);
    addAnimations(this);
    addPointerCapture(this);
    addText(this);
    watchImages(this);
    addGeometry(this);
    addCssom(this);
    this.sheets = new Sheets(this);
    this.scrolling = new Scrolling(this);
    this.hands.watch();
    watchNavigation(this);
    holdLoadEvents(this);
    this.observers = new Observers(this);
    this.topLayer = new TopLayer(this);
    define(window, {
      reportError: (error: unknown) => this.uncaught(error, false),
      getComputedStyle: (element: Element, pseudo?: string) => computedStyle(this, element, pseudo),
    });
    addStubs(this);
  }
}

const echoed = new WeakSet<object>();

/** React 18 reports all that it catches through the window first, and throws again what no boundary takes. */
function isFirstEcho(error: unknown): boolean {
  if (!(error instanceof Error) || echoed.has(error) || !error.stack?.includes("invokeGuardedCallbackDev"))
    return false;
  echoed.add(error);
  return true;
}
