// One document in a tab: a window, and a copy of the client's modules that sees only that window.
import type * as api from "greenroom";
import type { Unit } from "../worker/unit";
import { holdLoadEvents } from "./document";
import { addAnimations } from "./dom/animations";
import { addGlobals, addStubs } from "./dom/globals";
import { addMedia } from "./dom/media";
import { Observers } from "./dom/observers";
import { addPointerAndScrolling } from "./dom/pointer";
import { Timers } from "./dom/timers";
import { TopLayer } from "./dom/top-layer";
import type { Framework } from "./frameworks";
import { watchNavigation } from "./history";
import { Hands } from "./input";
import { define, kit, type TabWindow } from "./kit";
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
  return kit.startResident(handle).exports as Jsdom;
}

/** Navigation is done here, and the rest of what jsdom complains of is the app's to hear about. */
const HANDLED = /^Not implemented: (navigation|HTMLFormElement)|^Could not parse CSS/;

export class Page {
  window!: TabWindow;
  timers!: Timers;
  observers!: Observers;
  topLayer!: TopLayer;
  readonly modules: Modules;
  readonly frameworks: Framework[] = [];
  readonly state = new State(this);
  readonly marks = new Marks(this);
  readonly hands = new Hands(this);
  readonly alive = new Set<Alive>();
  /** Called when the window's size has changed. */
  readonly onResize: (() => void)[] = [];
  isClosed = false;

  constructor(
    readonly tab: Tab,
    url: string,
    html: string,
  ) {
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

  leave(): void {
    for (const type of ["beforeunload", "pagehide", "unload"])
      this.run(() => this.window.dispatchEvent(new this.window.Event(type)));
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    for (const alive of this.alive) alive.stop?.();
    this.alive.clear();
  }

  private fail(error: unknown): void {
    if (!this.isClosed && !isFirstEcho(error)) this.tab.fail(error);
  }

  private equip(window: TabWindow): void {
    this.window = window;
    this.tab.fillStorage(window);
    this.timers = new Timers(this);
    addGlobals(this);
    addNetwork(this);
    addMedia(this);
    addAnimations(this);
    addPointerAndScrolling(this);
    watchNavigation(this);
    holdLoadEvents(this);
    this.observers = new Observers(this);
    this.topLayer = new TopLayer(this);
    define(window, { reportError: (error: unknown) => this.uncaught(error, false) });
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
