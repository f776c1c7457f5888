// The unit that is running, and all the state that ends with it.
import type { Declaration } from "../api/declare";
import { currentNode } from "../api/node";
import { TestDatabase } from "../database";
import { Scopes } from "../database/scopes";
import { Fixtures } from "../fixtures";
import type { JestState } from "../jest/state";
import { type Host, Registry } from "../loader/registry";
import { Mocks } from "../loader/mocks";
import type { Context, Failure, Job, Settings } from "../protocol";
import type { Stage } from "../sessions/stage";
import { FakeTimers } from "../vitest/fake-timers";
import type { Spies } from "../vitest/spies";
import { Stubs } from "../vitest/stubs";

export class Unit {
  /** A copy, since tests can change it. */
  readonly settings: Settings;
  readonly registry: Registry;
  readonly mocks: Mocks;
  readonly timers: FakeTimers;
  readonly stubs = new Stubs();
  readonly scopes = new Scopes(this);
  readonly database?: TestDatabase;
  readonly fixtures?: Fixtures;
  /** The file's top-level greenroom tests. */
  readonly declarations: Declaration[] = [];
  /** Failures that belong to no test. */
  readonly failures: Failure[] = [];
  private readonly blamed = new WeakSet<Failure>();
  /** Each gives a failure, if it has one by the end of the unit. */
  readonly lastChecks: (() => Error | undefined)[] = [];
  /** Present from the first UI session. */
  stage?: Stage;
  /** The global `fetch` as the environment left it. Any other is a mock. */
  environmentFetch?: unknown;
  /** Who is signed in outside any test, as in a `beforeAll`. */
  readonly seat = { who: null as unknown };
  spies?: Spies;
  jest?: JestState;
  isCollecting = true;
  timedOut = false;
  filtered = false;

  constructor(
    readonly job: Job,
    readonly context: Context,
    host: (unit: Unit) => Host,
  ) {
    this.settings = { ...context.settings };
    this.registry = new Registry(host(this));
    this.mocks = new Mocks(this.registry, this.settings.dialect);
    // Vite must find each import of code for a page, and Vitest since version 4 each relative one.
    if (this.settings.dialect === "vitest")
      this.mocks.mayInvent = (specifier) => !this.hasPage && (this.settings.major < 4 || !specifier.startsWith("."));
    this.database = job.database ? new TestDatabase(this, job.database) : undefined;
    if (context.fixtures !== "off") this.fixtures = new Fixtures(this, context.fixtures === "replay");
    this.timers = new FakeTimers(this.settings, this.database !== undefined);
  }

  /** Fails the running test, or else the file, once for each reason. */
  blame(failure: Failure): void {
    const node = currentNode();
    const failures = node && !node.hasEnded ? node.failures : this.failures;
    if (!failures.some(({ message }) => message === failure.message)) failures.push(failure);
    this.blamed.add(failure);
  }

  /** Code that is refused may throw what it was told, and then its test has the same failure twice. */
  withoutEchoes(failures: Failure[]): Failure[] {
    const told = failures.filter((failure) => this.blamed.has(failure));
    return failures.filter((failure) => told.every((it) => it === failure || it.message !== failure.message));
  }

  get hasPage(): boolean {
    return this.job.environment !== null && this.job.environment.kind !== "custom";
  }

  get allowsOnly(): boolean {
    return this.settings.allowOnly ?? !this.context.ci;
  }
}

export let unit: Unit;

export function beginUnit(next: Unit): Unit {
  return (unit = next);
}
