// A `MessagePort` or `BroadcastChannel` that listens would hold the event loop open for ever, and the worker would
// never be seen to be idle. Until a thread starts, only this one can send to it, so it holds the loop just after that.
import type { MessagePort as Port } from "node:worker_threads";
import { real } from "./schedule";
import { precede } from "./seen";

const prototype = MessagePort.prototype as unknown as Port;
const { close, ref } = prototype;
/** Each port that has listened in this unit, and whether it still wants to hold the loop. */
const ports = new Map<Port, boolean>();
let hasThreads = false;

/** Messages are delivered as the loop polls, which it does between one immediate and the next. */
const holdForDelivery = (): void => void real.setImmediate(() => real.setImmediate(() => {}));

export function watchPorts(): void {
  prototype.ref = function (this: Port) {
    ports.set(this, true);
    if (hasThreads) ref.call(this);
    else holdForDelivery();
  };
  precede(prototype, "unref", function () {
    if (ports.has(this)) ports.set(this, false);
  });
  for (const method of ["postMessage", "close"]) precede(prototype, method, holdForDelivery);
}

export function expectThreads(): void {
  hasThreads = true;
  for (const [port, holds] of ports) if (holds) ref.call(port);
}

export function closePorts(): void {
  for (const port of ports.keys()) close.call(port);
  ports.clear();
  hasThreads = false;
}
