// Settling: waits until Node itself finds nothing left to do, and stops an app that would never let it.
import { errorOf, kit } from "./kit";
import { placeOf } from "./places";

/** How many tasks and requests one action may lead to. */
const LIMIT = 2000;
/** The last of them keep their stacks, which are too costly to take for all. */
const WITNESSES = 12;

interface Handle {
  ref(): void;
  unref(): void;
  listening?: boolean;
}

const activeHandles = (Reflect.get(process, "_getActiveHandles") as () => Handle[]).bind(process);

export class Activity {
  /** Tells one settling from the next. */
  round = 0;
  /** Set once the app has been found never to settle. What it starts from then on is dropped. */
  runaway?: Error;
  /** Requests that the app's server has not answered yet. */
  readonly unanswered = new Set<{ what: string }>();
  private settling?: Promise<void>;
  private turns = 0;
  private witnesses: [what: string, origin: Error][] = [];
  private readonly released = new Set<Handle>();

  /** `runFrames` runs the animation frames that are due, and says whether there were any. */
  constructor(
    private readonly root: string,
    private readonly runFrames: () => boolean,
  ) {}

  /** Actions that overlap share one wait. */
  settle(): Promise<void> {
    return (this.settling ??= this.wait());
  }

  /** Counts a piece of work that keeps the app from settling. Returns whether it may go ahead. */
  admit(what: string): boolean {
    if (!this.settling || ++this.turns <= LIMIT - WITNESSES) return true;
    if (this.turns <= LIMIT) this.witnesses.push([what, new Error()]);
    else this.giveUp(`after ${LIMIT} turns it was still busy with`, this.witnesses);
    return !this.runaway;
  }

  giveUp(reason: string, witnesses: [what: string, origin: Error][]): Error {
    if (this.runaway) return this.runaway;
    const lines = witnesses.map(([what, origin]) => [what, placeOf(origin, this.root)].filter(Boolean).join(", "));
    return (this.runaway = errorOf({
      message: `the app never settles: ${reason}\n  ${[...new Set(lines)].join("\n  ")}`,
      hint: "look for an effect that sets what it depends on; work that is meant to go on for ever needs a delay",
    }));
  }

  /** Runs `work` in a task of its own, before the app counts as settled. */
  soon(what: string, work: () => void): void {
    const { era } = kit.time;
    if (this.admit(what)) kit.real.setImmediate(() => era === kit.time.era && work());
  }

  /**
   * A listening server or a pooled connection would keep Node from ever being idle. Connections count only
   * while a request may be waiting on one.
   */
  releaseHandles(): void {
    if (!this.settling) return;
    for (const handle of activeHandles()) {
      if (typeof handle.unref !== "function" || (this.unanswered.size > 0 && !handle.listening)) continue;
      handle.unref();
      this.released.add(handle);
    }
  }

  holdHandles(): void {
    for (const handle of this.released) handle.ref();
    this.released.clear();
  }

  private async wait(): Promise<void> {
    // The caller must have stored this promise before anything below asks for it.
    await undefined;
    do {
      this.releaseHandles();
      await new Promise<void>((resolve) => (kit.time.onIdle = resolve));
    } while (this.runFrames());
    this.holdHandles();
    const { runaway } = this;
    [this.settling, this.runaway, this.turns, this.witnesses] = [undefined, undefined, 0, []];
    this.round += 1;
    if (runaway) throw runaway;
  }
}
