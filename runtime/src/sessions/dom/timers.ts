// A page's timers and animation frames. Those with no delay run as it settles, and the rest wait for the clock.
import { define } from "../kit";
import type { Page } from "../page";
import { callerOf } from "../places";
import { FRAME_MS, FREE_FRAMES } from "./frames";

type Callback = (...values: unknown[]) => void;

/** React holds back content that is ready, so that a fallback does not flicker. That is no delay of the app's. */
const PACING = /\/node_modules\/react-dom\//;

export class Timers {
  private readonly cancellers = new Map<number, () => void>();
  private readonly frames = new Map<number, { callback: FrameRequestCallback; end(): void }>();
  private lastId = 0;
  private framesLeft = FREE_FRAMES;
  private isWaitingForFrame = false;

  constructor(private readonly page: Page) {
    const cancel = (id: unknown): void => this.cancellers.get(Number(id))?.();
    const idle = { didTimeout: false, timeRemaining: () => 50 };
    const setTimeout = (callback: Callback, delay: unknown, ...values: unknown[]): number => {
      const isPaced = Boolean(delay) && PACING.test(callerOf(setTimeout));
      if (isPaced) page.tab.twin?.paced.add(Number(delay) | 0);
      return this.start(callback, isPaced ? 0 : delay, values);
    };
    define(page.window, {
      setTimeout,
      setInterval: (callback: Callback, delay: unknown, ...values: unknown[]) =>
        this.start(callback, delay, values, true),
      // Browsers have none, but React's scheduler would find Node's, whose work no page could be blamed for.
      setImmediate: (callback: Callback, ...values: unknown[]) => this.soon("rendering", () => callback(...values)),
      requestIdleCallback: (callback: Callback) => this.soon("an idle callback", () => callback(idle)),
      requestAnimationFrame: (callback: FrameRequestCallback) => this.requestFrame(callback),
      queueMicrotask: (callback: Callback) => void Promise.resolve().then(() => page.run(callback)),
      clearTimeout: cancel,
      clearInterval: cancel,
      clearImmediate: cancel,
      cancelIdleCallback: cancel,
      cancelAnimationFrame: cancel,
    });
  }

  allowFrames(): void {
    this.framesLeft = FREE_FRAMES;
  }

  /** Called when all else has settled. Returns whether a frame ran. */
  runFrame(): boolean {
    const { page } = this;
    if (this.frames.size === 0) this.allowFrames();
    if (this.frames.size === 0 || page.isClosed || page.tab.isHidden) return false;
    if (this.framesLeft > 0) return (this.framesLeft--, this.paint(), true);
    if (this.isWaitingForFrame) return false;
    this.isWaitingForFrame = true;
    page.tab.stage.clock.after(FRAME_MS, () => {
      this.isWaitingForFrame = false;
      if (!page.tab.isHidden) this.paint();
    });
    return false;
  }

  private paint(): void {
    for (const [id, { callback, end }] of Array.from(this.frames)) {
      if (!this.frames.has(id)) continue;
      end();
      this.page.run(() => callback(this.page.window.performance.now()));
    }
  }

  private requestFrame(callback: FrameRequestCallback): number {
    const id = ++this.lastId;
    const forget = this.page.keep({ kind: "timer", what: "requestAnimationFrame", origin: new Error() });
    const end = (): void => void (forget(), this.frames.delete(id), this.cancellers.delete(id));
    this.frames.set(id, { callback, end });
    this.cancellers.set(id, end);
    return id;
  }

  private soon(what: string, callback: () => void): number {
    const id = ++this.lastId;
    this.cancellers.set(id, () => this.cancellers.delete(id));
    this.page.soon(what, () => this.cancellers.delete(id) && callback());
    return id;
  }

  private start(callback: Callback, given: unknown, values: unknown[], repeats = false): number {
    const { page } = this;
    const run = (): void => void (typeof callback === "function" && callback.apply(page.window, values));
    // A browser keeps a delay in 32 bits.
    const delay = Math.max(Number(given) | 0, repeats ? 1 : 0);
    if (delay === 0 || page.isClosed) return this.soon("a timer with no delay", run);
    const [id, { clock }] = [++this.lastId, page.tab.stage];
    const stop = (): void => void (clock.cancel(timer), forget(), this.cancellers.delete(id));
    const ring = (): void => {
      if (repeats) timer = clock.after(delay, ring);
      else stop();
      page.tab.stage.trace?.add("timer", what);
      page.run(run);
    };
    let timer = clock.after(delay, ring);
    const what = `${repeats ? "setInterval" : "setTimeout"} of ${delay} ms`;
    const forget = page.keep({ kind: "timer", what, origin: new Error(), stop });
    this.cancellers.set(id, stop);
    return id;
  }
}
