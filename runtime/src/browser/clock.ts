// The test's clock inside a browser, with a session's rules: no delay means no waiting, and all else waits for it.
import { install } from "@sinonjs/fake-timers";
import { FRAME_MS, FREE_FRAMES } from "../sessions/dom/frames";
import type { World } from "./orders";

type Callback = (...values: unknown[]) => void;

const { port1, port2 } = new MessageChannel();
const wakers: (() => void)[] = [];
port1.onmessage = () => wakers.shift()?.();
const requestRealFrame = requestAnimationFrame.bind(window);

export const nextTask = (): Promise<void> => new Promise((wake) => (wakers.push(wake), port2.postMessage(0)));
export const nextRealFrame = (): Promise<number> => new Promise(requestRealFrame);

export class Clock {
  private readonly clock = install({ toFake: ["Date", "performance"], loopLimit: 100_000 });
  private readonly cancellers = new Map<number, () => void>();
  private readonly frames = new Map<number, FrameRequestCallback>();
  private lastId = 0;
  private pending = 0;
  private framesLeft = FREE_FRAMES;
  private isWaitingForFrame = false;

  constructor(private world: World) {
    this.clock.tick(world.elapsed);
    this.clock.setSystemTime(world.date);
    const cancel = (id: unknown): void => void (this.cancellers.get(Number(id))?.(), this.frames.delete(Number(id)));
    const idle = { didTimeout: false, timeRemaining: () => 50 };
    Object.assign(window, {
      setTimeout: (callback: Callback, delay: unknown, ...values: unknown[]) => this.start(callback, delay, values),
      setInterval: (callback: Callback, delay: unknown, ...values: unknown[]) =>
        this.start(callback, delay, values, true),
      requestIdleCallback: (callback: Callback) => this.start(callback, 0, [idle]),
      requestAnimationFrame: (callback: FrameRequestCallback) => (
        this.frames.set(++this.lastId, callback),
        this.lastId
      ),
      clearTimeout: cancel,
      clearInterval: cancel,
      cancelIdleCallback: cancel,
      cancelAnimationFrame: cancel,
    });
  }

  async follow(world: World): Promise<void> {
    this.world = world;
    await this.clock.tickAsync(Math.max(0, world.elapsed - performance.now()));
    this.clock.setSystemTime(world.date);
  }

  allowFrames(): void {
    this.framesLeft = FREE_FRAMES;
  }

  /** Runs a frame if nothing else is due. Returns whether there is more to wait for. */
  isBusy(): boolean {
    if (this.pending > 0) return true;
    if (this.frames.size === 0) this.allowFrames();
    if (this.frames.size === 0 || this.world.isHidden) return false;
    if (this.framesLeft > 0) return (this.framesLeft--, this.paint(), true);
    if (!this.isWaitingForFrame)
      this.clock.setTimeout(() => ((this.isWaitingForFrame = false), this.paint()), FRAME_MS);
    return !(this.isWaitingForFrame = true);
  }

  private paint(): void {
    for (const [id, callback] of Array.from(this.frames))
      if (this.frames.delete(id)) run(callback, [performance.now()]);
  }

  private start(callback: Callback, given: unknown, values: unknown[], repeats = false): number {
    const [id, delay] = [++this.lastId, Math.max(Number(given) | 0, repeats ? 1 : 0)];
    // Nothing here tells React's timers from the app's but their length, and that React binds its callbacks.
    const isPaced = !repeats && this.world.paced.includes(delay) && String(callback?.name).startsWith("bound ");
    if (delay > 0 && !isPaced) {
      const ring = (): void => void (repeats || this.cancellers.delete(id), run(callback, values));
      const timer = repeats ? this.clock.setInterval(ring, delay) : this.clock.setTimeout(ring, delay);
      this.cancellers.set(id, () => this.clock.clearTimeout(timer));
    } else {
      this.cancellers.set(id, () => this.cancellers.delete(id));
      this.pending++;
      void nextTask().then(() => (this.pending--, this.cancellers.delete(id) && run(callback, values)));
    }
    return id;
  }
}

export function run(callback: Function, values: unknown[] = []): void {
  try {
    if (typeof callback === "function") callback.apply(window, values);
  } catch (error) {
    reportError(error);
  }
}
