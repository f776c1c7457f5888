// All the sessions of one unit, and what they share: the clock, the server and the account of what was done.
import { AsyncLocalStorage } from "node:async_hooks";
import type * as api from "greenroom";
import type { TestNode } from "../api/node";
import type { Instance } from "../loader/instance";
import type { Mocks } from "../mocks";
import { Trace } from "../suites/trace";
import type { Unit } from "../worker/unit";
import { Activity } from "./activity";
import { adapt, type TestClock } from "./clock";
import { roleTree } from "./describe";
import { kit } from "./kit";
import { Server } from "./net/server";
import { Page } from "./page";
import { placeOf } from "./places";
import type { Twin } from "./served";
import { Reel } from "./reel";
import { Session } from "./session";
import { Tab } from "./tab";
import { describeView } from "./view";

/** A long test shows only its latest steps. */
const STEP_LIMIT = 40;

export class Stage {
  readonly activity: Activity;
  readonly server: Server;
  /** The page whose code started the work that is running, which is where an uncaught error belongs. */
  readonly acting = new AsyncLocalStorage<Page>();
  readonly root: string;
  /** Present from the first typed mock. */
  mocks?: Mocks;
  /** Kept for a JSON suite, and for `--report`. */
  trace?: Trace;
  tabs: Tab[] = [];
  private readonly reel?: Reel;
  private steps: string[] = [];
  private readonly reported = new Set<string>();
  private browsing = Promise.resolve();
  private opened = 0;
  private errors = 0;
  private backstage?: Page;

  constructor(readonly unit: Unit) {
    this.root = unit.settings.root;
    this.activity = new Activity(this.root, () => this.tabs.filter((tab) => tab.page?.runFrame()).length > 0);
    this.server = new Server(this);
    this.reel = unit.context.replays ? new Reel() : undefined;
    if (unit.context.evidence) this.trace = new Trace(this);
    kit.time.onTestClock = (callback, delay) => {
      if (!this.hasOpenSessions || !unit.timers.isFake) return undefined;
      const timer = setTimeout(callback, delay);
      return { close: () => clearTimeout(timer) };
    };
    // With this among the unit's modules, the engine knows that the result rests on jsdom too.
    unit.registry.instance(unit.context.page);
  }

  get clock(): TestClock {
    return adapt(this.unit.timers.forTest(), this.activity);
  }

  /** Whether a dependency is being evaluated, whose use of chance does not reach a verdict. */
  get isLoadingDependency(): boolean {
    return (this.acting.getStore()?.modules.registry.dependencyDepth ?? 0) > 0;
  }

  /** Sessions that a `beforeAll` opened outlive each test, and need their clock to. */
  get hasOpenSessions(): boolean {
    return this.tabs.some((tab) => !tab.isClosed);
  }

  async open(view: unknown, options: api.AppOptions): Promise<api.Session> {
    const tab = new Tab(this, describeView(this.unit, view, options), options, ++this.opened);
    this.tabs.push(tab);
    const who = "as" in options ? options.as : (kit.seats.storage.getStore() ?? kit.seats.fallback())?.who;
    void this.clock;
    const session = new Session(tab);
    this.trace?.opened(tab, session);
    await session.start(who);
    return session;
  }

  async advance(ms: number): Promise<void> {
    const { clock } = this;
    const end = clock.now + ms;
    this.step(`clock.advance(${ms})`);
    do {
      await this.activity.settle();
      // A browser must get each answer at the moment when its session did.
      if (this.unit.context.level === "served") await this.inBrowsers((twin) => twin.follow());
    } while (clock.runNext(end));
    clock.moveTo(end);
    await this.compare(`clock.advance(${ms})`);
  }

  /** Under `--served`, has the browsers take the last step too. A step of one session can change another's page. */
  compare(step: string): Promise<void> | undefined {
    return this.unit.context.level === "served" ? this.inBrowsers((twin) => twin.compare(step)) : undefined;
  }

  /** Actions may overlap, but the worker's browser does one thing at a time. */
  private inBrowsers(work: (twin: Twin) => Promise<unknown>): Promise<void> {
    const all = async (): Promise<void> => {
      for (const { twin } of this.tabs) if (twin) await work(twin);
    };
    return (this.browsing = this.browsing.then(all, all));
  }

  step(text: string): void {
    this.steps.push(text);
    this.reel?.add(text, this.tabs);
  }

  place(origin: Error | undefined): string | undefined {
    return placeOf(origin, this.root);
  }

  /** The same in every run, so that it makes no result volatile. */
  nextErrorId(): string {
    return `e${String(++this.errors).padStart(5, "0")}`;
  }

  /** Fails the running test with what `check` returns when that test ends. */
  atEnd(check: () => Error | undefined): void {
    const node = kit.currentNode();
    if (node && !node.hasEnded) node.lastChecks.push(check);
    else this.unit.lastChecks.push(check);
  }

  /** Fails the running test with an error that may be caught. */
  failAtEnd(error: Error): void {
    const failures = kit.currentNode()?.failures ?? this.unit.failures;
    this.atEnd(() => {
      const isReported = this.reported.has(error.message) || failures.some((it) => it.message.includes(error.message));
      return isReported ? undefined : (this.reported.add(error.message), error);
    });
    this.reported.clear();
  }

  /** Returns whether the error was a page's. */
  claim(error: unknown, isRejection: boolean): boolean {
    const page = this.acting.getStore();
    if (page) page.uncaught(error, isRejection);
    return page !== undefined;
  }

  /** The steps so far and each page as it stands, for a test that has failed. */
  account(): string | undefined {
    if (this.tabs.length === 0) return undefined;
    const steps = this.steps.map((step, index) => `  ${index + 1}. ${step}`).slice(-STEP_LIMIT);
    const waiting = [...this.activity.unanswered].map(({ what }) => `still waiting for ${what}`);
    const pages = this.tabs.flatMap(({ page, name }) =>
      page && !page.isClosed ? [`${name} at ${page.path}:`, ...portray(page)] : [],
    );
    return ["the steps that led here", ...steps, ...waiting, ...pages].join("\n");
  }

  endTest(node: TestNode): void {
    this.trace?.endTest(node.key);
    this.reel?.flush();
    const isOwn = ({ owner }: Tab): boolean => owner !== undefined && `${owner}/`.startsWith(`${node.key}/`);
    for (const tab of this.tabs.filter(isOwn)) tab.close();
    this.tabs = this.tabs.filter((tab) => !isOwn(tab));
    if (this.tabs.length === 0) [this.steps, this.opened] = [[], 0];
  }

  /** Evaluates one of the test's own modules in a window that no session shows. */
  evaluateBackstage(instance: Instance): Instance {
    const tab = (): Tab => new Tab(this, { kind: "site", path: "/", label: "" }, {}, 0);
    const { modules } = (this.backstage ??= new Page(tab(), "/", ""));
    return this.backstage.enter(() => modules.registry.expose(modules.instanceOf(instance.code?.id ?? "")));
  }

  close(): void {
    this.reel?.flush();
    for (const tab of this.tabs) tab.close();
    this.backstage?.close();
    this.activity.holdHandles();
    this.server.close();
    this.acting.disable();
    kit.time.onIdle = kit.time.onTestClock = undefined;
  }
}

function portray({ window, layout, measures }: Page): string[] {
  try {
    return layout.hold(() => [...roleTree(window.document.body), ...measures.picture()]);
  } catch {
    return ["  cannot be shown without its styles"];
  }
}
