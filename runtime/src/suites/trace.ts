// What happened in a test's sessions, for `expect_trace` and for `--report`. No other test keeps one.
import { inspect } from "node:util";
import type * as api from "greenroom";
import { brief } from "../mocks/values";
import { roleTree } from "../sessions/describe";
import { isDisabled } from "../sessions/dom/visibility";
import type { Page } from "../sessions/page";
import type { Stage } from "../sessions/stage";
import type { Tab } from "../sessions/tab";
import type { TraceKind } from "./format";

/** A report shows this many events of one test. Counts take in all of them. */
const EVENT_LIMIT = 2000;

const empty = (): Record<TraceKind, string[]> => ({ render: [], action: [], request: [], timer: [], navigation: [] });

export class Trace {
  byKind = empty();
  cleanChecks = 0;
  /** The targets of a case that none of them lets run. */
  unsupported?: string[];
  /** What each test that has ended showed, by its key. */
  readonly evidence = new Map<string, object>();
  private events: { kind: TraceKind; what: string }[] = [];
  private readonly sessions = new Map<Tab, api.Session>();
  private readonly addresses = new WeakMap<Tab, string>();
  private readonly trees = new WeakMap<Tab, string[]>();

  constructor(private readonly stage: Stage) {}

  add(kind: TraceKind, what: string): void {
    this.byKind[kind].push(what);
    if (this.events.length < EVENT_LIMIT) this.events.push({ kind, what });
  }

  /** What is done to a disabled control never reaches the app. */
  act(verb: string, query: api.Query, element: Element): void {
    if (!isDisabled(element)) this.add("action", `${verb} ${inspect(query, { breakLength: Infinity })}`);
  }

  opened(tab: Tab, session: api.Session): void {
    this.sessions.set(tab, session);
  }

  /** A render is a change of the page, which unlike a component's call is the same in every framework and build. */
  watch(page: Page): void {
    const { window, tab } = page;
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    new window.MutationObserver(() => page.isClosed || this.add("render", page.path)).observe(
      window.document.body,
      everything,
    );
    const look = (): void => {
      const [last, address] = [this.addresses.get(tab), page.path + window.location.hash];
      if (last !== undefined && last !== address) this.add("navigation", address);
      this.addresses.set(tab, address);
    };
    // A listener for `popstate` would pass for the app's router.
    const history = Reflect.get(window, "_sessionHistory") as Record<string, (...values: unknown[]) => void>;
    const movers = [
      [window.history, "pushState"],
      [window.history, "replaceState"],
      [history, "traverseHistory"],
    ] as const;
    for (const [holder, name] of movers) {
      const move = (Reflect.get(holder, name) as (...values: unknown[]) => void).bind(holder);
      Reflect.set(holder, name, (...values: unknown[]) => (move(...values), look()));
    }
    look();
    if (this.stage.unit.context.evidence)
      window.addEventListener("pagehide", () => this.trees.set(tab, roleTree(window.document.body)));
  }

  /** Sums up the test, before its sessions close, and starts afresh for the next. */
  endTest(key: string): void {
    if (this.stage.unit.context.evidence) this.evidence.set(key, this.summary());
    for (const tab of this.sessions.keys()) if (tab.isClosed || tab.owner !== undefined) this.sessions.delete(tab);
    [this.byKind, this.events, this.cleanChecks, this.unsupported] = [empty(), [], 0, undefined];
  }

  private summary(): object {
    const sessions = [...this.sessions].filter(([tab]) => tab.page);
    const disposed = sessions.filter(([tab]) => tab.isClosed);
    const left = disposed.flatMap(([, session]) => session.leaks());
    const roleTrees = sessions.map(([tab]) => {
      const { path, window } = tab.page as Page;
      const lines = tab.isClosed ? (this.trees.get(tab) ?? []) : roleTree(window.document.body);
      return { session: tab.name, path, tree: lines.map((line) => line.slice(2)) };
    });
    const calls = this.stage.mocks?.script.calls.splice(0) ?? [];
    const counts = Object.fromEntries(Object.entries(this.byKind).map(([kind, all]) => [kind, all.length]));
    return {
      unsupported: this.unsupported,
      cleanup: { sessions: sessions.length, disposed: disposed.length, checks: this.cleanChecks, left },
      roleTrees,
      requests: this.byKind.request.slice(0, EVENT_LIMIT),
      operations: calls.slice(0, EVENT_LIMIT).map(({ operation, args, mock, isAnswered, isCancelled }) => ({
        operation: operation.name,
        args: brief(args),
        mocked: mock !== undefined,
        answered: mock && isAnswered,
        cancelled: isCancelled,
      })),
      trace: { counts, events: this.events },
    };
  }
}
