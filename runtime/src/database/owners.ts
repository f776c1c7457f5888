// Which test a query belongs to, so that one which comes after its test cannot land in the next.
import { AsyncLocalStorage } from "node:async_hooks";
import type { TestNode } from "../api/node";
import { failureOf } from "../failure";
import type { Unit } from "../worker/unit";
import { isPool } from "../world/drivers";
import { seen } from "../world/seen";
import { Origins } from "./origins";

export class Owners {
  private readonly storage = new AsyncLocalStorage<TestNode | undefined>();
  private readonly reported = new Set<TestNode>();
  readonly origins = new Origins(() => this.storage.getStore());
  /** Following asynchronous work slows every promise, so it starts only once something could connect. */
  private isOn = false;
  private modulesSeen = 0;

  constructor(private readonly unit: Unit) {}

  /** Tracing costs a tenth of a test's time, so only a unit that has already sent a late query pays for it. */
  private get isTraced(): boolean {
    return this.unit.job.database?.reruns.includes("traced") ?? false;
  }

  /** node-postgres imports `net` only as it connects. */
  get isFollowing(): boolean {
    const { used } = this.unit.registry;
    if (!this.isOn && used.size > this.modulesSeen && [...used.values()].some((code) => isPool(code?.id ?? "")))
      this.follow();
    this.modulesSeen = used.size;
    return this.isOn;
  }

  follow(): void {
    if (this.unit.database?.isClosed) return;
    this.isOn = true;
    if (this.isTraced) this.origins.hook.enable();
  }

  /** With no node the work is nobody's, like that of a server which any test may call. */
  run<T>(node: TestNode | undefined, work: () => T): T {
    return this.isFollowing ? this.storage.run(node, work) : work();
  }

  /** The test that started the running code, if it has ended. A session's code is whichever test's acts on it. */
  ended(): TestNode | undefined {
    const node = this.storage.getStore();
    return node?.hasEnded && !this.unit.stage?.acting.getStore() ? node : undefined;
  }

  /** Where the project's code sent the query that is being written. */
  origin(connectedAt: Error): Error {
    return this.origins.find() ?? connectedAt;
  }

  report(node: TestNode, message: string, connectedAt: Error): void {
    if (this.reported.has(node)) return;
    this.reported.add(node);
    const [origin, { database }] = [this.origins.find(), this.unit];
    // What the unit did outside the sandbox must not be done twice.
    if (database && !origin && !this.isTraced && seen.effects.size === 0) database.rerun ??= "traced";
    this.fail(message, origin ?? connectedAt);
  }

  close(): void {
    if (this.isTraced && this.reported.size === 0)
      this.fail("a query arrived after its test had ended, in one of two runs");
    this.origins.hook.disable();
    this.storage.disable();
  }

  private fail(message: string, origin?: Error): void {
    const hint = "await the work that sends it; it was refused, so that no other test could see it";
    this.unit.failures.push({ ...failureOf({ name: "DatabaseError", message, stack: origin?.stack }), hint });
  }
}
