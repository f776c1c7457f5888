// Drives Vitest's runner through one unit.
import { setState } from "@vitest/expect";
import {
  type File,
  getCurrentSuite,
  getFn,
  type Suite,
  type Test,
  type TestContext,
  type VitestRunner,
  type VitestRunnerConfig,
} from "@vitest/runner";
import { getNames, getSuites, getTasks, getTests } from "@vitest/runner/utils";
import type { SnapshotState } from "@vitest/snapshot";
import { declareFunctions, register } from "../api/declare";
import { nodes, STOP, TestNode } from "../api/node";
import { post } from "../engine";
import { beginJestTest, endJestTest } from "../jest/expect";
import { prepareJestTest } from "../jest/setup";
import { checkDynamicImports } from "../loader/vitest-semantics";
import { DIFF_OPTIONS } from "../vitest/diff";
import { checkCounts, createExpect, expect, FRESH_COUNTS } from "../vitest/expect";
import { restartSnapshots } from "../vitest/snapshots";
import { vi } from "../vitest/vi";
import { seen } from "../world/seen";
import { allow } from "./deadline";
import { runSetupFiles } from "./prepare";
import { declareScripted } from "./scripted";
import type { Unit } from "./unit";

/** Vitest's runner reads its configuration as it goes, so what tests change takes effect. */
function configOf(unit: Unit, onChoosing: () => void): VitestRunnerConfig {
  const { settings, context } = unit;
  const tags = settings.tags as VitestRunnerConfig["tags"] | { lenient: VitestRunnerConfig["tags"] | null } | null;
  // The runner joins titles with a space, and Vitest 5 with an arrow.
  const joined = (pattern: string): string => (settings.major === 5 ? pattern.replaceAll(" > ", " ") : pattern);
  const order = { hooks: settings.major < 2 ? "parallel" : "stack" };
  const own = {
    setupFiles: [],
    // Jest lets a `describe` be empty. An empty file is caught where results are gathered.
    passWithNoTests: settings.passWithNoTests || settings.dialect === "jest",
    testNamePattern: context.namePattern === null ? undefined : new RegExp(joined(context.namePattern)),
    // The runner reads this last thing before it turns `.only` into skips.
    get allowOnly() {
      onChoosing();
      return unit.allowsOnly;
    },
    get sequence() {
      return { ...order, ...(settings.sequence as object) };
    },
    diffOptions: DIFF_OPTIONS,
    tags: (tags && "lenient" in tags ? tags.lenient : tags) ?? [],
    strictTags: !(tags && "lenient" in tags),
  };
  return Object.setPrototypeOf(own, settings);
}

export class Runner implements VitestRunner {
  readonly config: VitestRunnerConfig;
  readonly pool = "forks";
  /** The unit that this evaluation of the file is for, once the file has shown which it has. */
  chosen?: number;
  units = [0];
  file?: File;
  /** The tests that were to run, before any hook could fail. */
  planned = new Set<Test>();
  /** Whether a `.only` keeps the other tests from running. */
  hasOnly = false;
  cleanUp?: () => unknown;
  private readonly ownExpects = new WeakMap<Test, typeof expect>();

  constructor(
    private readonly unit: Unit,
    private readonly skipped: Set<number>,
    private readonly snapshots: SnapshotState,
  ) {
    this.config = configOf(
      unit,
      () => (this.hasOnly ||= getTasks(this.file ?? []).some(({ mode }) => mode === "only")),
    );
  }

  /** The build makes the runner ask this, since a test or hook may state a time-out of its own. */
  get isUntimed(): boolean {
    return this.unit.context.inspect !== null;
  }

  set _currentTaskTimeout(ms: number | undefined) {
    if (ms !== undefined) allow(ms);
  }

  onCollectStart(file: File): void {
    this.file = file;
  }

  async importFile(): Promise<void> {
    const { unit } = this;
    const { registry, job } = unit;
    await runSetupFiles(unit);
    if (job.scripted) declareScripted(unit, job.scripted);
    else if (job.functionTests) declareFunctions(await registry.import(registry.instance(job.file)));
    else await registry.start(registry.instance(job.file)).pending;
    if (unit.hasPage && unit.settings.dialect === "vitest") checkDynamicImports(registry);
    for (const entry of unit.jest?.file.entries ?? []) entry();
    unit.isCollecting = false;
    this.choose();
  }

  /** Leaves the runner with the tests of the first unit that is still wanted. */
  private choose(): void {
    const { declarations } = this.unit;
    const shared = getCurrentSuite().tasks;
    const own = declarations.map(({ unit }, index) => unit ?? index + 1);
    const hasShared = (shared.length > 0 && !this.unit.job.scripted) || declarations.length === 0;
    this.units = [...(hasShared ? [0] : []), ...own];
    this.chosen = this.units.find((id) => !this.skipped.has(id));
    this.announce();
    if (this.chosen === 0) return;
    shared.length = 0;
    const declaration = declarations[own.indexOf(this.chosen ?? 0)];
    for (const [index, { title }] of declarations.entries()) this.unit.scopes.nameOf(`${own[index]}_0`, [title]);
    const isPassedOver = declaration?.mode === "run" && declarations.some(({ mode }) => mode === "only");
    this.hasOnly = isPassedOver;
    if (declaration) register(isPassedOver ? { ...declaration, mode: "skip" } : declaration);
  }

  announce(): void {
    post({ kind: "collected", units: this.units });
    if (this.chosen !== undefined) post({ kind: "unitStarted", unit: this.chosen });
  }

  onCollected([file]: File[]): void {
    for (const test of getTests(file)) {
      nodes.set(test, this.nodeFor(test));
      if (this.unit.database || this.unit.fixtures) this.nameOf(test);
      test.repeats ??= this.unit.settings.repeats || undefined;
      if (test.mode === "run" || test.mode === "queued") this.planned.add(test);
    }
    if (this.unit.context.isSeedDrawn && getSuites(file).some(({ shuffle }) => shuffle)) seen.volatile = true;
    this.unit.filtered = this.config.testNamePattern !== undefined;
    this.unit.database?.arrange(getTasks(file));
  }

  private nameOf(test: Test): string {
    const { key, ancestors, title } = nodes.get(test) as TestNode;
    return this.unit.scopes.nameOf(key, [...ancestors, title]);
  }

  private enter(test: Test): void {
    const { key, ancestors } = nodes.get(test) as TestNode;
    this.unit.scopes.enter(ancestors.length + 1, key, this.nameOf(test), true);
  }

  onBeforeRunSuite(suite: Suite): void {
    const titles = getNames(suite).slice(1);
    this.unit.scopes.enter(titles.length, null, this.unit.scopes.nameOf(suite.id, [...titles, "(hooks)"]), true);
  }

  onAfterRunSuite(suite: Suite): void {
    this.unit.scopes.leave(getNames(suite).length - 1);
  }

  runTask(test: Test): Promise<void> {
    const run = getFn(test) as () => Promise<void>;
    return this.unit.database ? this.unit.database.owners.run(nodes.get(test), run) : run();
  }

  private nodeFor(test: Test): TestNode {
    return new TestNode(`${this.chosen}${test.id.slice(test.file.id.length)}`, getNames(test).slice(1, -1), test.name);
  }

  onBeforeRunTask(test: Test): void {
    const node = nodes.get(test) as TestNode;
    if (!this.planned.has(test) || test.result?.state === "fail") return;
    if (node.isCondemned()) return void (test.result = { state: "fail" });
    if (this.unit.database?.rerun) return void (test.mode = "skip");
    post({ kind: "testStarted", key: node.key, title: test.name });
    this.enter(test);
    allow(test.timeout || this.unit.settings.testTimeout * Number(this.chosen !== 0), true);
  }

  onBeforeTryTask(test: Test, { retry, repeats }: { retry: number; repeats: number }): void {
    const { settings } = this.unit;
    if (retry + repeats > 0) this.enter(test);
    if (settings.dialect === "jest") prepareJestTest();
    else {
      if (settings.restoreMocks) vi.restoreAllMocks();
      if (settings.resetMocks) vi.resetAllMocks();
      if (settings.clearMocks) vi.clearAllMocks();
    }
    if (settings.unstubEnvs) vi.unstubAllEnvs();
    if (settings.unstubGlobals) vi.unstubAllGlobals();
    restartSnapshots(test);
    nodes.set(test, this.nodeFor(test));
    const currentTestName = getNames(test)
      .slice(1)
      .join(settings.dialect === "jest" ? " " : " > ");
    const state = { ...FRESH_COUNTS, currentTestName, snapshotState: this.snapshots };
    setState(state, expect);
    beginJestTest(currentTestName);
  }

  onAfterTryTask(test: Test): void {
    checkCounts(this.ownExpects.get(test) ?? expect);
  }

  async onTaskFinished(test: Test): Promise<void> {
    await nodes.get(test)?.waitForChildren();
  }

  /** What was recorded, in the test or in its hooks, fails it as a throw would, so that it is tried again. */
  onAfterRetryTask(test: Test): void {
    const node = nodes.get(test) as TestNode;
    endJestTest(node);
    node.end(test.result?.state === "fail");
    this.unit.stage?.endTest(node);
    if (!this.unit.stage?.hasOpenSessions) this.unit.timers.endTest();
    if (node.failed) throw { ...STOP };
  }

  onAfterRunTask(test: Test): void {
    const { key, ancestors } = nodes.get(test) as TestNode;
    this.unit.scopes.leave(ancestors.length + 1);
    post({ kind: "testEnded", key });
  }

  extendTaskContext(context: TestContext): TestContext {
    const test = context.task as Test;
    const get = (): typeof expect =>
      this.ownExpects.get(test) ?? (this.ownExpects.set(test, createExpect(test)), get());
    return Object.defineProperty(context, "expect", { get });
  }

  /** No report shows annotations and artifacts, but a test may still make them. */
  async onTestAnnotate<Annotation>(_: Test, annotation: Annotation): Promise<Annotation> {
    return annotation;
  }

  readonly onTestArtifactRecord = this.onTestAnnotate;

  injectValue(key: string): unknown {
    return this.unit.settings.provided[key];
  }

  onCleanupWorkerContext(cleanUp: () => unknown): void {
    this.cleanUp = cleanUp;
  }
}
