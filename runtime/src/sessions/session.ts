// The object that `app` gives a test.
import { inspect } from "node:util";
import type * as api from "greenroom";
import { recordOf } from "./describe";
import { errorOf, inside } from "./kit";
import { checkSize } from "./layout/measures";
import { URL } from "./node-classes";
import { outcomeOf, snapshot } from "./outcome";
import type { Page } from "./page";
import { findAll, findOne } from "./query";
import { ORIGIN, type Tab } from "./tab";
import { CONTAINER } from "./view";

const show = (value: unknown): string => inspect(value, { breakLength: Infinity, depth: 3, maxStringLength: 80 });

export class Session implements api.Session {
  // Truly private, so that a failed assertion on a session does not print a whole window.
  readonly #tab: Tab;
  #leaks?: api.Leak[];

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  async start(who: unknown): Promise<void> {
    const tab = this.#tab;
    const url = new URL(tab.view.path, ORIGIN).href;
    tab.stage.step(`${tab.name}: app(${tab.view.label})${who ? ` as ${show(who)}` : ""}`);
    if (who !== undefined && who !== null) await tab.signIn(who);
    tab.twin?.noteCookies();
    tab.twin?.note({ kind: "visit", url });
    // The app may await the clock as it loads, so the session is open once it has settled, loaded or not.
    const failures: unknown[] = [];
    let report = (error: unknown): void => void failures.push(error);
    tab.load({ url, isStart: true }, "replace").catch((error) => report(error));
    await tab.stage.activity.settle();
    report = (error) => tab.fail(error);
    if (failures.length > 0) throw failures[0];
    if (!tab.page) throw errorOf({ message: `the server gave no page for ${tab.view.path}` });
    await tab.stage.compare(`app(${tab.view.label})`);
  }

  click(query: api.Query): Promise<api.Result> {
    return this.#on("click", query, [], (page, element) => page.hands.click(element));
  }

  hover(query: api.Query): Promise<api.Result> {
    return this.#on("hover", query, [], (page, element) => page.hands.hover(element));
  }

  change(query: api.Query, value: api.FieldValue): Promise<api.Result> {
    return this.#on("change", query, [value], (page, element) => page.hands.change(element, value));
  }

  blur(query: api.Query): Promise<api.Result> {
    return this.#on("blur", query, [], (page, element) => page.hands.blur(element));
  }

  submit(query: api.Query): Promise<api.Result> {
    return this.#on("submit", query, [], (page, element) => page.hands.submit(element));
  }

  press(keys: string): Promise<api.Result> {
    return this.#act("press", [keys], (page) => page.hands.press(keys));
  }

  /** A page with a router of its own keeps its state, as it would for a link. Any other is loaded afresh. */
  navigate(path: string): Promise<api.Result> {
    return this.#act("navigate", [path], ({ window, tab }) => {
      const url = new URL(path, window.location.href);
      const { popstate = [] } = inside<{ _eventListeners: Record<string, unknown[]> }>(window)._eventListeners;
      const isRouted = popstate.length > 0 && url.origin === window.location.origin;
      tab.twin?.note({ kind: isRouted ? "route" : "visit", url: url.href });
      if (!isRouted) return window.location.assign(url);
      window.history.pushState(null, "", url);
      window.dispatchEvent(new window.PopStateEvent("popstate", { state: window.history.state }));
    });
  }

  back(): Promise<api.Result> {
    return this.#act("back", [], ({ window, tab }) => {
      if (!tab.canGoBack) throw errorOf({ message: `there is no page before ${this.path} to go back to` });
      tab.twin?.note({ kind: "back" });
      window.history.back();
    });
  }

  reload(): Promise<api.Result> {
    return this.#act("reload", [], ({ tab }) => (tab.twin?.note({ kind: "reload" }), tab.reload()));
  }

  resize(width: number, height = this.#tab.size.height): Promise<api.Result> {
    return this.#act("resize", [width], ({ window, tab, onResize }) => {
      checkSize(width, height);
      Object.assign(tab.size, { width, height });
      tab.twin?.note({ kind: "resize", width, height });
      window.dispatchEvent(new window.Event("resize"));
      for (const listener of onResize) listener();
    });
  }

  hide(): Promise<api.Result> {
    return this.#act("hide", [], (page) => setHidden(page, true));
  }

  show(): Promise<api.Result> {
    return this.#act("show", [], (page) => setHidden(page, false));
  }

  login(who: unknown): Promise<api.Result> {
    return this.#act("login", [who], ({ tab }) => tab.signIn(who ?? null).then(() => tab.twin?.noteCookies()));
  }

  logout(): Promise<api.Result> {
    return this.#act("logout", [], ({ tab }) => tab.signIn(null).then(() => tab.twin?.noteCookies()));
  }

  call(handler: string, ...args: unknown[]): Promise<api.Result> {
    return this.#act("call", [handler, ...args], (page) => {
      const callback = page.state.handler(handler);
      page.tab.twin?.note({ kind: "call", handler, args });
      // It is not awaited, since it may be waiting for the clock. A rejection goes uncaught, as after a click.
      page.run(() => void callback(...args));
    });
  }

  async import<Module>(path: string): Promise<Module> {
    const page = this.#page;
    const importer = page.tab.stage.unit.mocks.caller(this.import).code?.id ?? null;
    return (await page.enter(() => page.modules.import(path, importer))) as Module;
  }

  html(): string {
    if (this.#tab.isClosed) return "";
    const body = this.#page.window.document.body.innerHTML;
    return body.replace(new RegExp(`</?${CONTAINER}\\b[^>]*>|<script\\b[^]*?</script>`, "g"), "");
  }

  elements(query: api.Query): api.ElementRecord[] {
    return findAll(this.#page, query).map(recordOf);
  }

  box(query: api.Query): api.Box {
    const page = this.#page;
    return page.measures.box(findOne(page, query, "read the box of"));
  }

  style(query: api.Query): Record<string, string> {
    const page = this.#page;
    return page.measures.style(findOne(page, query, "read the style of"));
  }

  fits(width?: number): boolean {
    return this.overflow(width).length === 0;
  }

  overflow(width?: number): api.Overflow[] {
    return this.#page.measures.overflow(width);
  }

  get state(): Record<string, unknown> {
    return this.#page.state.reader(undefined, () => this.#page);
  }

  stateOf<State>(component: string): State {
    return this.#page.state.reader(component, () => this.#page) as State;
  }

  get path(): string {
    return (this.#tab.page as Page).path;
  }

  errors(): api.ViewError[] {
    return this.#tab.errors.map((entry) => ((entry.isSeen = true), { id: entry.id, error: entry.error }));
  }

  async dispose(): Promise<void> {
    const tab = this.#tab;
    if (tab.isClosed) return;
    const page = this.#page;
    tab.stage.step(`${tab.name}: dispose()`);
    page.leave();
    for (const framework of page.frameworks) page.run(() => framework.unmount());
    await tab.stage.activity.settle();
    this.#leaks = this.leaks();
    tab.close();
    // The server hears that its requests were abandoned.
    await tab.stage.activity.settle();
  }

  leaks(): api.Leak[] {
    if (this.#leaks) return this.#leaks;
    return [...this.#page.alive].map(({ kind, what, origin }) => {
      const at = this.#tab.stage.place(origin);
      return at ? { kind, what, at } : { kind, what };
    });
  }

  get #page(): Page {
    const tab = this.#tab;
    if (!tab.isClosed) return tab.page as Page;
    const hint = "a session lasts until dispose(), or the end of the test that opened it";
    throw errorOf({ message: `${tab.name} has been closed`, hint });
  }

  #on(
    verb: string,
    query: api.Query,
    rest: unknown[],
    action: (page: Page, element: HTMLElement) => unknown,
  ): Promise<api.Result> {
    return this.#act(verb, [query, ...rest], (page) => {
      const element = findOne(page, query, verb);
      page.tab.stage.trace?.act(verb, query, element);
      return action(page, element);
    });
  }

  /** What `action` throws is the test's mistake, and is thrown. What the app throws is the result. */
  async #act(verb: string, values: unknown[], action: (page: Page) => unknown): Promise<api.Result> {
    const [tab, page, origin] = [this.#tab, this.#page, new Error()];
    const step = `${verb}(${values.map(show).join(", ")})`;
    if (tab.failures) {
      const hint = "await each action before the next one in the same session";
      throw errorOf({ message: `${step} began while ${tab.name} was in the middle of another action`, hint });
    }
    tab.stage.step(`${tab.name}: ${step}`);
    page.measures.subject = undefined;
    const [before, failures] = [snapshot(page), (tab.failures = [])];
    const tablesLeft = tab.stage.unit.database?.watch();
    let isOver = false;
    tab.stage.atEnd(() =>
      isOver || tab.stage.unit.timedOut
        ? undefined
        : Object.assign(errorOf({ message: `the test ended during ${step}`, hint: "await it" }), {
            stack: origin.stack,
          }),
    );
    try {
      page.timers.allowFrames();
      await page.enter(() => action(page));
      await tab.stage.activity.settle();
    } finally {
      [tab.failures, isOver] = [undefined, true];
    }
    const outcome = outcomeOf(tab, { step, origin, failures, before, tables: tablesLeft?.(failures.length > 0) ?? [] });
    await tab.stage.compare(step);
    return outcome;
  }
}

function setHidden({ window, tab }: Page, isHidden: boolean): void {
  if (tab.isHidden === isHidden) return;
  tab.isHidden = isHidden;
  tab.twin?.note({ kind: "visibility", isHidden });
  if (isHidden) window.dispatchEvent(new window.FocusEvent("blur"));
  window.document.dispatchEvent(new window.Event("visibilitychange", { bubbles: true }));
  if (!isHidden) window.dispatchEvent(new window.FocusEvent("focus"));
}
