// What outlasts a page: who the person is, their cookies and storage, their history, and the size of their window.
import type * as api from "greenroom";
import type { CookieJar } from "jsdom";
import { type Address, findDocument } from "./document";
import { entriesOf, restoreEntries, type Visit } from "./history";
import { errorOf, kit } from "./kit";
import { checkSize } from "./layout/measures";
import { loadJsdom, Page } from "./page";
import { Twin } from "./served";
import type { Stage } from "./stage";
import type { View } from "./view";

export const ORIGIN = "http://localhost:3000";
const STORES = ["localStorage", "sessionStorage"] as const;

export class Tab {
  readonly name: string;
  /** The key of the test that opened it. */
  readonly owner = kit.currentNode()?.key;
  readonly cookies: CookieJar;
  readonly size: { width: number; height: number };
  /** Under `--served`, the tab in a real browser that follows this one. */
  readonly twin?: Twin;
  page?: Page;
  who: unknown = null;
  /** What the `session` hook gave besides cookies. */
  credentials: [string, string][] = [];
  isHidden = false;
  isClosed = false;
  /** Present during an action: what has gone uncaught in it. */
  failures?: unknown[];
  readonly errors: (api.ViewError & { isSeen: boolean })[] = [];
  private stored: Record<string, string>[] = [{}, {}];
  /** The documents before this one. */
  private readonly earlier: Visit[] = [];
  private loads = 0;
  /** Whether the server rendered the page. */
  private isServed = false;

  constructor(
    readonly stage: Stage,
    readonly view: View,
    options: api.AppOptions,
    number: number,
  ) {
    this.name = `session ${number}`;
    this.cookies = new (loadJsdom(stage.unit).CookieJar)();
    this.size = { width: options.width ?? 1280, height: options.height ?? 800 };
    checkSize(this.size.width, this.size.height);
    if (stage.unit.context.level === "served") this.twin = new Twin(this);
  }

  async signIn(who: unknown): Promise<void> {
    // Whatever signed the last person in goes, be it from the hook or from the app's own sign-in page.
    for (const { key, path, httpOnly } of this.cookies.getCookiesSync(ORIGIN, { allPaths: true }))
      if (httpOnly || who === null) this.cookies.setCookieSync(`${key}=; Max-Age=0; Path=${path}`, ORIGIN);
    [this.who, this.credentials] = [who, []];
    if (who === null) return;
    for (const [name, value] of await this.stage.server.credentialsFor(who)) {
      if (name === "set-cookie") this.cookies.setCookieSync(value, ORIGIN);
      else if (name !== "cookie") this.credentials.push([name, value]);
      else for (const pair of value.split(/;\s*/)) this.cookies.setCookieSync(`${pair}; Path=/; HttpOnly`, ORIGIN);
    }
  }

  /** Something went uncaught. In an action it is the action's result. */
  fail(error: unknown): void {
    this.twin?.noteFailure();
    if (this.failures) this.failures.push(error);
    else this.conceal(error, "an error went uncaught outside any action");
  }

  /** Keeps an error for `errors()`, and returns what a page may show of it. */
  conceal(thrown: unknown, what = "a view threw"): string {
    this.twin?.noteFailure();
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    if (error === this.stage.activity.runaway) return "";
    const known = this.errors.find((entry) => entry.error === error);
    if (known) return `error ${known.id}`;
    const entry = { id: this.stage.nextErrorId(), error, isSeen: false };
    this.errors.push(entry);
    console.error(`error ${entry.id}: ${error.name}: ${error.message}`);
    this.stage.atEnd(() => {
      if (entry.isSeen) return undefined;
      const message = `${what}, and the test never looked at errors(): ${error.message}`;
      const hint = "mend the app or, if this is meant to happen, check the session's errors()";
      return Object.assign(errorOf({ message, hint }), { stack: error.stack });
    });
    return `error ${entry.id}`;
  }

  /** Replaces the page. `visit` is the history to come back to, for a document that was here before. */
  async load(address: Address, how: "push" | "replace" | Visit): Promise<void> {
    const load = ++this.loads;
    const found = await findDocument(this, address);
    if (!found || load !== this.loads || this.isClosed) return;
    if (this.page) {
      const { window } = this.page;
      this.page.leave();
      this.stored = STORES.map((store) => ({ ...window[store] }));
      if (how === "push") this.earlier.push(entriesOf(window));
      this.page.close();
    }
    this.isServed = found.isServed ?? false;
    if (this.twin) this.twin.document = this.isServed ? undefined : found;
    const page = (this.page = new Page(this, found.url, found.html, found.base, found.built));
    if (typeof how === "object" && found.url === address.url) restoreEntries(page.window, how);
    await page.enter(() => found.start(page));
  }

  /** A navigation that the page's own code or a click began. */
  follow(address: Address, how: "push" | "replace" | Visit): void {
    this.load(address, how).catch((error) => this.fail(error));
  }

  reload(): void {
    const { window } = this.page as Page;
    this.follow({ url: window.location.href, isStart: !this.isServed }, entriesOf(window));
  }

  /** Goes back to the document before this one, and says whether there was one. */
  goBack(): boolean {
    const visit = this.earlier.pop();
    if (visit) this.follow({ url: visit[visit.length - 1].url }, visit);
    return visit !== undefined;
  }

  get canGoBack(): boolean {
    return this.earlier.length > 0 || entriesOf((this.page as Page).window).length > 1;
  }

  fillStorage(window: Window): void {
    STORES.forEach((store, index) => Object.assign(window[store], this.stored[index]));
  }

  close(): void {
    this.isClosed = true;
    this.page?.close();
    this.twin?.close();
  }
}
