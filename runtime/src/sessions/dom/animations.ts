// `element.animate`, as far as its timing: an animation ends when the clock says so, and changes no style.
import { define, emit } from "../kit";
import { Event, EventTarget } from "../node-classes";
import type { Page } from "../page";

class Animation extends EventTarget {
  playState: AnimationPlayState = "idle";
  finished!: Promise<Animation>;
  readonly ready = Promise.resolve(this);
  private settle!: { resolve(animation: Animation): void; reject(reason: unknown): void };
  private timer?: number;
  private elapsed = 0;
  private startedAt = 0;

  constructor(
    private readonly window: Window,
    readonly target: Element,
    private readonly length: number,
    private readonly running: Set<Animation>,
  ) {
    super();
    this.play();
  }

  get currentTime(): number {
    return this.elapsed + (this.playState === "running" ? performance.now() - this.startedAt : 0);
  }

  play(): void {
    if (this.playState === "running") return;
    if (this.playState !== "paused") {
      this.elapsed = 0;
      this.finished = new Promise((resolve, reject) => (this.settle = { resolve, reject }));
      // A browser does not report this promise as unhandled either.
      this.finished.catch(() => {});
    }
    [this.playState, this.startedAt] = ["running", performance.now()];
    this.running.add(this);
    if (this.length !== Infinity) this.timer = this.window.setTimeout(() => this.finish(), this.length - this.elapsed);
  }

  pause(): void {
    this.stop("paused", this.currentTime);
  }

  finish(): void {
    this.stop("finished", this.length);
    this.settle.resolve(this);
    emit(this, new Event("finish"));
  }

  cancel(): void {
    this.stop("idle", 0);
    this.settle.reject(new DOMException("The animation was cancelled.", "AbortError"));
    emit(this, new Event("cancel"));
  }

  commitStyles(): void {}

  private stop(state: AnimationPlayState, elapsed: number): void {
    this.window.clearTimeout(this.timer);
    [this.playState, this.elapsed] = [state, elapsed];
    if (state !== "paused") this.running.delete(this);
  }
}

export function addAnimations({ window }: Page): void {
  const running = new Set<Animation>();
  define(window.Element.prototype, {
    animate(this: Element, _: unknown, options: number | KeyframeAnimationOptions = 0) {
      const { duration = 0, delay = 0, iterations = 1 } = typeof options === "number" ? { duration: options } : options;
      return new Animation(window, this, delay + (Number(duration) * iterations || 0), running);
    },
    getAnimations(this: Element, options?: GetAnimationsOptions) {
      return [...running].filter(({ target }) => (options?.subtree ? this.contains(target) : target === this));
    },
  });
  define(window.document, { getAnimations: () => [...running] });
}
