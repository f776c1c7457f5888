// One test in the tree, as greenroom's own API sees it. Vitest's and Jest's tests have one too.
import { AsyncLocalStorage } from "node:async_hooks";
import { getCurrentTest, type Test } from "@vitest/runner";
import { seats } from "../../server/seat.js";
import { post } from "../engine";
import { errorOf, failureOf } from "../failure";
import type { Failure, HttpCall, Status, TestResult } from "../protocol";
import { allow } from "../worker/deadline";
import { unit } from "../worker/unit";
import { now } from "../world/schedule";
import { clearTimeout, setTimeout } from "../world/timers";
import { diffOf, followExpect } from "./expectations";

/** Thrown to stop a test whose failure has been recorded already. */
export const STOP = Object.freeze({ name: "greenroom-stop", message: "the test was stopped by fatalf" });

export interface Body {
  run(): unknown;
  timeout?: number;
  commits?: boolean;
  /** Made where the test is written, which is where a time-out is reported. */
  origin: Error;
}

/** A parent's code and its child's can be under way at once, and each must record on its own test. */
const running = new AsyncLocalStorage<TestNode>();
export const nodes = new WeakMap<Test, TestNode>();

export class TestNode {
  failures: Failure[] = [];
  children: TestNode[] = [];
  readonly requests: HttpCall[] = [];
  assertions = 0;
  inputs: number | null = null;
  /** Set for a test that did not run. */
  idle?: { status: Status; note: string | null };
  hasEnded = false;
  /** Who `session.login` has signed in. A child starts with its parent's person. */
  who: unknown = null;
  /** Each gives a failure, if it has one by the end of the test. */
  readonly lastChecks: (() => Error | undefined)[] = [];
  /** What its UI sessions had done and showed when it first failed. */
  private account?: string;
  private durationMs = 0;
  private timeout = unit.settings.testTimeout;
  /** Present while a child is running, or waiting for its turn. */
  private queue?: Promise<void>;

  constructor(
    readonly key: string,
    readonly ancestors: string[],
    readonly title: string,
  ) {}

  get failed(): boolean {
    return this.failures.length > 0 || this.children.some((child) => child.failed);
  }

  /** `origin` gives a place to what has none, such as a thrown string. */
  record(error: unknown, origin?: Error): void {
    if (error === STOP) return;
    this.account ??= unit.stage?.account();
    const failure = failureOf(error);
    failure.diff ??= diffOf(error);
    if (origin && failure.frames.length === 0) failure.frames = failureOf(origin).frames;
    if (!this.hasEnded) return void this.failures.push(failure);
    unit.failures.push({
      ...failure,
      message: `after "${this.title}" had ended: ${failure.message}`,
      hint: "await the work that makes this check",
    });
  }

  /** `hasThrown` is for a failure that the runner holds, and not this node. */
  end(hasThrown = false): void {
    unit.database?.check();
    for (const error of this.lastChecks.splice(0).flatMap((check) => check() ?? [])) this.record(error);
    if (hasThrown) this.account ??= unit.stage?.account();
    this.hasEnded = true;
  }

  /** Makes this the test that code records on, for as long as the work and all that it starts go on. */
  enter<T>(work: () => T): T {
    return running.run(this, () => (unit.database ? unit.database.owners.run(this, work) : work()));
  }

  /** Runs at once, unless an earlier child is still running. */
  addChild(title: string, body: Body | TestNode["idle"]): Promise<void> {
    if (this.hasEnded)
      throw errorOf({
        message: `the test "${title}" was declared after its parent had ended`,
        hint: "await the work that declares it",
      });
    const child = new TestNode(`${this.key}/${this.children.length}`, [...this.ancestors, this.title], title);
    child.who = this.who;
    this.children.push(child);
    if (!body || "status" in body) child.idle = body;
    else {
      const turn = this.queue
        ? this.queue.then(() => child.runAsChild(body, this.timeout))
        : child.runAsChild(body, this.timeout);
      const queue: Promise<void> | undefined = turn?.then(
        () => void (this.queue === queue && (this.queue = undefined)),
      );
      this.queue = queue;
    }
    return this.queue ?? Promise.resolve();
  }

  /** Ends after its children. It returns no promise if all of that happened at once. */
  run(body: Body): Promise<void> | undefined {
    const timeout = (this.timeout = unit.context.inspect ? 0 : (body.timeout ?? unit.settings.testTimeout));
    allow(timeout, true);
    if (body.commits) unit.database?.askForCommits();
    if (unit.database?.rerun) return undefined;
    try {
      const result = this.enter(body.run) as PromiseLike<unknown> | undefined;
      if (typeof result?.then === "function")
        return this.waitFor(result, timeout, body.origin).then(() => this.waitForChildren());
    } catch (error) {
      this.record(error, body.origin);
    }
    return this.waitForChildren();
  }

  waitForChildren(): Promise<void> | undefined {
    return this.queue?.then(() => this.waitForChildren());
  }

  private runAsChild(body: Body, parentTimeout: number): Promise<void> | undefined {
    if (this.isCondemned()) return undefined;
    const [started, settleExpect, { scopes }] = [now(), followExpect(this), unit];
    const { depth } = scopes;
    scopes.enter(depth, this.key, scopes.nameOf(this.key, [scopes.name, this.title]), true);
    const end = (): void => {
      settleExpect();
      this.end();
      scopes.leave(depth);
      this.durationMs = now() - started;
      post({ kind: "testEnded", key: this.key });
      allow(parentTimeout, true);
    };
    post({ kind: "testStarted", key: this.key, title: this.title });
    return this.run(body)?.then(end) ?? void end();
  }

  /** Whether it took an earlier worker down, in which case it fails without running. */
  isCondemned(): boolean {
    const verdict = unit.job.condemned.find(([key]) => key === this.key);
    if (verdict) this.failures.push(verdict[1]);
    return verdict !== undefined;
  }

  private waitFor(result: PromiseLike<unknown>, timeout: number, origin: Error): Promise<void> {
    return new Promise((resolve) => {
      let isOver = false;
      const end = (error?: unknown): void => {
        clearTimeout(timer);
        if (!isOver && error !== undefined) this.record(error, origin);
        isOver = true;
        resolve();
      };
      const expire = (): void => {
        unit.timedOut = true;
        const hint = unit.timers.isFake
          ? "the test's clock stands still: move it with `await clock.advance(ms)`"
          : "await only what will happen, or pass a longer `timeout`";
        end(
          Object.assign(errorOf({ name: "TimeoutError", message: `Test timed out in ${timeout}ms.`, hint }), {
            stack: origin.stack,
          }),
        );
      };
      const timer = timeout > 0 && timeout !== Infinity ? setTimeout(expire, timeout) : undefined;
      result.then(
        () => end(),
        (error) => end(error ?? String(error)),
      );
    });
  }

  /** Its own result, then those of all that is below it. */
  results(
    status: Status = this.idle?.status ?? (this.failed ? "failed" : "passed"),
    durationMs = this.durationMs,
  ): [string, TestResult][] {
    const { key, ancestors, title, account, assertions, inputs, requests } = this;
    const failures = unit.withoutEchoes(this.failures);
    if (account && failures.length > 0)
      failures.push({ name: "Session", message: account, diff: null, hint: null, frames: [], role: "account" });
    const own = {
      ancestors,
      title,
      status,
      durationMs,
      failures,
      output: [],
      assertions,
      inputs,
      note: this.idle?.note ?? null,
      reused: false,
      flaky: false,
      evidence: null,
      requests,
    };
    return [[key, own], ...this.children.flatMap((child) => child.results())];
  }
}

export function currentNode(): TestNode | undefined {
  const task = getCurrentTest();
  return running.getStore() ?? (task && nodes.get(task));
}

/** Following asynchronous work slows every promise, so it stops with the unit that needed it. */
export function forgetNodes(): void {
  running.disable();
  seats.storage.disable();
}
