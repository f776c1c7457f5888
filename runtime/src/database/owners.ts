// Which test a query belongs to, so that one which comes after its test cannot land in the next.
import { AsyncLocalStorage, createHook, executionAsyncResource } from "node:async_hooks";
import { isPromise } from "node:util/types";
import type { TestNode } from "../api/node";
import { failureOf, isRuntimeFile } from "../failure";
import type { Unit } from "../worker/unit";
import { isPool } from "../world/drivers";

/** A pool passes a query on in a later tick, by when the line that sent it is on no stack. So the last few are kept. */
const ORIGINS = 12;
const plainPromises = Promise.prototype;

export class Owners {
  private readonly storage = new AsyncLocalStorage<{ node: TestNode; origins: Error[] } | undefined>();
  private readonly reported = new Set<TestNode>();
  private readonly hook = createHook({ init: (_, type, __, resource) => this.note(type, resource) });
  /** Following asynchronous work slows every promise, so it starts only once something could connect. */
  private isOn = false;
  private modulesSeen = 0;

  constructor(private readonly unit: Unit) {}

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
    this.hook.enable();
  }

  /** With no node the work is nobody's, like that of a server which any test may call. */
  run<T>(node: TestNode | undefined, work: () => T): T {
    return this.isFollowing ? this.storage.run(node && { node, origins: [] }, work) : work();
  }

  /** The test that started the running code, if it has ended. A session's code is whichever test's acts on it. */
  ended(): TestNode | undefined {
    const node = this.storage.getStore()?.node;
    return node?.hasEnded && !this.unit.stage?.acting.getStore() ? node : undefined;
  }

  /** Where the project's code sent the query that is being written. */
  origin(connectedAt: Error): Error {
    return [new Error(), ...(this.storage.getStore()?.origins.toReversed() ?? [])].find(hasOwnFrame) ?? connectedAt;
  }

  report(node: TestNode, message: string, connectedAt: Error): void {
    if (this.reported.has(node)) return;
    this.reported.add(node);
    const { stack } = this.origin(connectedAt);
    const hint = "await the work that sends it; it was refused, so that no other test could see it";
    this.unit.failures.push({ ...failureOf({ name: "DatabaseError", message, stack }), hint });
  }

  close(): void {
    this.hook.disable();
    this.storage.disable();
  }

  private note(type: string, resource: object): void {
    const store = this.storage.getStore();
    if (!store || !(store.node.hasEnded || mayBeQuery(type, resource))) return;
    const origin = new Error();
    if (store.node.hasEnded && !hasOwnFrame(origin)) return;
    if (store.origins.push(origin) > ORIGINS) store.origins.shift();
  }
}

/** A stack is too costly to take for all. node-postgres's pool starts a tick, and postgres.js has its own promises. */
function mayBeQuery(type: string, resource: object): boolean {
  if (type === "PROMISE") return Object.getPrototypeOf(resource) !== plainPromises;
  return type === "TickObject" && isPromise(executionAsyncResource());
}

function hasOwnFrame({ stack = "" }: Error): boolean {
  const files = stack.match(/(?<=^\s+at (.*\()?)\/.*/gm) ?? [];
  return files.some((file) => !file.includes("/node_modules/") && !isRuntimeFile(file));
}
