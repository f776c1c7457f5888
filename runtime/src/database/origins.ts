// The line of the project's that led to the running code. A query builder or a pool sends a query some promises
// after it was asked to, by when that line is on no stack.
import { createHook, executionAsyncResource } from "node:async_hooks";
import { isPromise } from "node:util/types";
import type { TestNode } from "../api/node";
import { isRuntimeFile } from "../failure";

/** Where a promise or a task was made, and the step that led there. */
interface Step {
  origin: Error;
  before?: Step;
  depth: number;
}

type Resource = { [STEP]?: Step };

const STEP = Symbol("greenroom.step");
const DEPTH_LIMIT = 500;
/** Stacks are costly, so only this many are taken between one query and the next. */
const BUDGET = 1000;
/** Enough for the hook itself, a driver's method and its caller. */
const FRAMES = 8;
const NativeError = Error;

export class Origins {
  readonly hook = createHook({ init: (_, type, __, resource) => this.note(type, resource) });
  private budget = BUDGET;

  constructor(private readonly owner: () => TestNode | undefined) {}

  refill(): void {
    this.budget = BUDGET;
  }

  find(): Error | undefined {
    return ownOrigin({ origin: new NativeError(), before: running()[STEP], depth: 0 });
  }

  private note(type: string, resource: Resource): void {
    const [owner, maker] = [this.owner(), running()];
    if (!owner) return;
    // node-postgres's pool starts a tick, even for a query that is given a callback.
    const mayAsk = owner.hasEnded || type === "PROMISE" || (type === "TickObject" && isPromise(maker));
    if (mayAsk && this.budget-- > 0) maker[STEP] = after(maker[STEP]);
    resource[STEP] = maker[STEP];
  }
}

const running = (): Resource => executionAsyncResource();

function after(before?: Step): Step {
  if (before && before.depth > DEPTH_LIMIT)
    Object.assign(before, { origin: ownOrigin(before) ?? before.origin, before: undefined, depth: 0 });
  const [origin, { stackTraceLimit }] = [{}, NativeError];
  NativeError.stackTraceLimit = FRAMES;
  NativeError.captureStackTrace(origin, Origins.prototype["note"]);
  NativeError.stackTraceLimit = stackTraceLimit;
  return { origin: origin as Error, before, depth: (before?.depth ?? 0) + 1 };
}

function ownOrigin(last: Step): Error | undefined {
  for (let step: Step | undefined = last; step; step = step.before) {
    const files = step.origin.stack?.match(/(?<=^\s+at (.*\()?)\/.*/gm) ?? [];
    if (files.some((file) => !file.includes("/node_modules/") && !isRuntimeFile(file))) return step.origin;
  }
  return undefined;
}
