// Opens the worker to a debugger.
import { send } from "../engine";
import { errorOf } from "../failure";
import type { Inspect } from "../protocol";

let isOpen = false;
let isStopDue = false;

export function openInspector({ host, port, waits }: Inspect): void {
  if (isOpen) return;
  const inspector = require("node:inspector") as typeof import("node:inspector");
  inspector.open(port, host);
  const url = inspector.url();
  if (!url) {
    const hint = "end the process that has the port, or choose another, as in `--inspect-brk=9230`";
    throw errorOf({ name: "UsageError", message: `the debugger cannot listen on ${host}:${port}`, hint });
  }
  [isOpen, isStopDue] = [true, waits];
  send({ kind: "inspectable", url });
  if (!waits) return;
  inspector.waitForDebugger();
  send({ kind: "inspectable", url: null });
}

/** True for the first test file to ask, under `--inspect-brk`. */
export function takeFirstStop(): boolean {
  const isDue = isStopDue;
  isStopDue = false;
  return isDue;
}
