// The line of the project's that led to the running code. A query builder or a pool sends a query some promises
// after it was asked to, by when that line is on no stack.
import { createHook, executionAsyncResource } from "node:async_hooks";
import { isRuntimeFile } from "../failure";

/** Where a promise or a task was made, and the same for the one that was then running. */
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
const NativeError = Error;

export class Origins {
  readonly hook = createHook({ init: (_, __, ___, resource) => this.note(resource) });
  private budget = BUDGET;

  constructor(private readonly isWanted: () => boolean) {}

  refill(): void {
    this.budget = BUDGET;
  }

  find(): Error | undefined {
    return ownOrigin({ origin: new NativeError(), before: running(), depth: 0 });
  }

  private note(resource: Resource): void {
    if (!this.isWanted()) return;
    let step = running();
    if (step && step.depth > DEPTH_LIMIT)
      Object.assign(step, { origin: ownOrigin(step) ?? step.origin, before: undefined, depth: 0 });
    if (this.budget-- > 0) step = { origin: new NativeError(), before: step, depth: (step?.depth ?? 0) + 1 };
    resource[STEP] = step;
  }
}

const running = (): Step | undefined => (executionAsyncResource() as Resource)[STEP];

function ownOrigin(last: Step): Error | undefined {
  for (let step: Step | undefined = last; step; step = step.before) {
    const files = step.origin.stack?.match(/(?<=^\s+at (.*\()?)\/.*/gm) ?? [];
    if (files.some((file) => !file.includes("/node_modules/") && !isRuntimeFile(file))) return step.origin;
  }
  return undefined;
}
