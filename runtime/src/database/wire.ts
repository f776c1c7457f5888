// A driver's socket with nothing behind it but the channel to the engine.
import { AsyncResource } from "node:async_hooks";
import type net from "node:net";
import { connected, hollow, hungUp } from "../world/hollow";
import type { TestDatabase } from "./index";

const { Buffer } = globalThis;
let opened = 0;

export class Wire {
  private readonly id = ++opened;
  private readonly origin = new Error();
  /** An answer belongs to the code that asked, and not to whichever test opened the connection. */
  private asker = new AsyncResource("DatabaseQuery");

  constructor(
    private readonly database: TestDatabase,
    private readonly socket: net.Socket,
    private readonly onread?: net.OnReadOpts,
  ) {
    database.wires.set(this.id, this);
    const write = (bytes: Uint8Array[]): void => {
      this.asker = new AsyncResource("DatabaseQuery");
      if (this.isOpen) database.send(this.id, bytes, this.origin);
    };
    hollow(socket, write, () => this.hangUp());
    this.later(() => connected(socket));
  }

  private get isOpen(): boolean {
    return !this.database.isClosed && this.database.wires.has(this.id);
  }

  deliver(borrowed: Uint8Array, isClosed: boolean): void {
    const bytes = Buffer.from(borrowed);
    if (isClosed) this.database.wires.delete(this.id);
    this.later(() => {
      if (this.onread) this.fill(this.onread, bytes);
      else if (bytes.length > 0) this.socket.push(bytes);
      if (isClosed) hungUp(this.socket);
    });
  }

  private fill({ buffer, callback }: net.OnReadOpts, bytes: Buffer): void {
    for (let start = 0; start < bytes.length;) {
      const target = typeof buffer === "function" ? buffer() : buffer;
      const length = bytes.copy(target, 0, start);
      start += length;
      callback.call(this.socket, length, target);
    }
  }

  private hangUp(): void {
    if (!this.isOpen) return;
    this.database.call({ close: { connection: this.id } });
    if (this.database.wires.delete(this.id)) this.later(() => hungUp(this.socket));
  }

  private later(work: () => void): void {
    const { asker } = this;
    this.database.soon(() => this.socket.destroyed || asker.runInAsyncScope(work));
  }
}
