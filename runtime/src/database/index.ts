// A unit's database, which the engine holds. Here is only what must touch live code: sockets, the clock, and whose
// each query is.
import { currentNode, type TestNode } from "../api/node";
import { post, receive, send } from "../engine";
import { errorOf, failureOf } from "../failure";
import type { Clock, DatabaseAccess, DatabaseCall, DatabaseReply, Rerun, Rows, Traffic } from "../protocol";
import type { Unit } from "../worker/unit";
import { real, time } from "../world/schedule";
import { clearTimeout, setTimeout } from "../world/timers";
import { Owners } from "./owners";
import type { Wire } from "./wire";

/** How long a transaction may wait for another in which nothing happens. Idle time is skipped, so it costs none. */
const QUEUED_MS = 250;
/** A statement waits only while the open transaction's own promises run out. */
const BLOCKED_TURNS = 20;
/** How long work that a unit's last test did not await may take to show itself. */
const LAST_TURNS = 50;

const NativePromise = Promise;

export class TestDatabase {
  readonly wires = new Map<number, Wire>();
  readonly owners: Owners;
  /** Set once the unit is lost, and must run again. */
  rerun?: Rerun;
  /** Whether the runner will start tests while others are still running. */
  private hasOverlaps = false;
  private isUsed = false;
  isClosed = false;
  /** How many tasks are on their way to a socket. */
  private tasks = 0;
  private traffic: Traffic = "none";
  private isListening = false;
  private actions = 0;
  private callOff?: () => void;

  constructor(
    private readonly unit: Unit,
    readonly access: DatabaseAccess,
  ) {
    this.owners = new Owners(unit);
  }

  open(): void {
    if (this.access.reruns.includes("commits")) this.askForCommits();
  }

  /** Tests that share one transaction cannot overlap. Those of a file that never connects may. */
  arrange(tasks: { concurrent?: boolean }[]): void {
    const takesTurns = this.isUsed || this.owners.isFollowing || this.access.reruns.includes("inTurn");
    if (takesTurns) for (const task of tasks) task.concurrent = false;
    this.hasOverlaps = tasks.some((task) => task.concurrent);
  }

  askForCommits(): void {
    this.call("commits");
  }

  /** For what cannot be diverted in this process, such as a child. */
  listen(): void {
    this.isListening = true;
    this.use();
    this.call({ listen: { clock: this.clock } });
  }

  /** `origin` is where the connection was opened. */
  send(connection: number, bytes: Uint8Array[], origin: Error): void {
    this.use();
    const owner = this.owners.ended();
    this.refuse(
      owner,
      this.call({ send: { connection, clock: this.clock, late: lateness(owner) } }, origin, bytes),
      origin,
    );
  }

  /** Returns with the answer, since nothing else can run meanwhile. */
  query(text: string, values: (string | null)[], origin: Error): Rows {
    this.use();
    const node = currentNode();
    const owner = node?.hasEnded ? node : this.owners.ended();
    let reply = this.call({ sql: { text, values, clock: this.clock, late: lateness(owner) } }, origin);
    this.refuse(owner, reply, origin);
    while (!reply.rows && reply.traffic !== "none") reply = this.call(reply.traffic === "busy" ? "poll" : "giveUp");
    return reply.rows ?? { columns: [], rows: [], error: { message: "the test's database was lost" } };
  }

  /** Call what this returns when the action is over. For one that failed, it gives the tables left changed. */
  watch(): (hasFailed: boolean) => string[] {
    const action = ++this.actions;
    post({ kind: "databaseNews", news: { watch: { action } } });
    return (hasFailed) => {
      if (hasFailed && !this.isClosed) return this.call({ changes: { action } }).tables;
      if (!this.isClosed) post({ kind: "databaseNews", news: { unwatch: { action } } });
      return [];
    };
  }

  /** Before a test ends, while a failure can still be its own. */
  check(): void {
    if (this.isClosed) return;
    if (this.isListening || this.traffic === "queued" || this.traffic === "blocked") this.call("giveUp");
  }

  /** Lets a query that nobody awaited arrive, so that it is reported and not just dropped. */
  async finish(): Promise<void> {
    for (let turn = 0; turn < LAST_TURNS && this.wires.size > 0 && (turn === 0 || this.tasks > 0); turn++)
      await new NativePromise((resolve) => real.setImmediate(resolve));
    this.check();
    this.isClosed = true;
    this.callOff?.();
    this.owners.close();
  }

  /** Runs `work` in a task of its own, as an event of a real socket's would. Until then Node is not idle. */
  soon(work: () => void): void {
    this.tasks += 1;
    real.setImmediate(() => {
      this.tasks -= 1;
      if (!this.isClosed) work();
    });
  }

  call(call: DatabaseCall, origin?: Error, bytes?: Uint8Array[]): DatabaseReply {
    send({ kind: "database", call }, bytes);
    const [reply, raw] = receive<DatabaseReply>();
    let start = 0;
    for (const [connection, length, isClosed] of reply.deliveries)
      this.wires.get(connection)?.deliver(raw.subarray(start, (start += length)), isClosed);
    time.skipped -= reply.pausedMs;
    if (reply.needsCommits) this.rerun ??= "commits";
    for (const failure of reply.failures) {
      if (origin && failure.frames.length === 0) failure.frames = failureOf(this.owners.origin(origin)).frames;
      this.unit.blame(failure);
    }
    this.await(reply.traffic);
    return reply;
  }

  private get clock(): Clock {
    const moment = this.unit.timers.mockedTime;
    return moment === undefined ? { ahead: time.skipped } : { standing: moment };
  }

  private use(): void {
    this.isUsed = true;
    this.owners.origins.refill();
    if (this.hasOverlaps) this.rerun ??= "inTurn";
  }

  private refuse(owner: TestNode | undefined, { refused }: DatabaseReply, origin: Error): void {
    if (owner && refused !== null) this.owners.report(owner, `${lateness(owner)}: ${refused.slice(0, 200)}`, origin);
  }

  /** A connection is work exactly while Postgres owes it an answer. */
  private await(traffic: Traffic): void {
    this.traffic = traffic;
    this.callOff?.();
    let isWanted = traffic !== "none";
    const timer = traffic === "queued" ? setTimeout(() => this.call("giveUp"), QUEUED_MS) : undefined;
    this.callOff = () => ((isWanted = false), clearTimeout(timer));
    const after = (turns: number, call: DatabaseCall): void =>
      this.soon(() => isWanted && (turns > 0 ? after(turns - 1, call) : this.call(call)));
    if (traffic === "busy") after(0, "poll");
    if (traffic === "blocked") after(BLOCKED_TURNS, "giveUp");
  }
}

const lateness = (owner?: TestNode): string | null =>
  owner ? `a query arrived after "${owner.title}" had ended` : null;

export const noDatabase = (): Error =>
  errorOf({
    message: "this test file has no database",
    hint: 'import "greenroom" in the file itself, or add `database` to greenroom.config.ts',
  });
