// What the running code has been seen to read and do outside itself.
import type { Guard } from "../database/children";
import { errorOf } from "../failure";
import type { Effect, Seen } from "../protocol";
import { time } from "./schedule";

export const watchers = {
  /** Called before code starts that nothing in this process can hook. */
  onOutsider: undefined as (() => void) | undefined,
  /** What keeps such code from the developer's own database. */
  guard: undefined as (() => Guard | undefined) | undefined,
};

class Observation {
  readonly env = new Set<string>();
  envNames = false;
  readonly effects = new Map<string, Effect>();
  /** Each path that has been announced to the engine, with its aspect. */
  readonly reads = new Set<string>();
  /** The temporary files and folders that the code made itself. */
  readonly made = new Set<string>();
  isOn = true;
  /** Whether files may have changed under it, by its own hand or a child's. */
  mayHaveWritten = false;
  volatile = false;
  isPlaced = false;
  blocked = false;

  /** `sandbox` lists the hosts that may be reached, in a run that a save started. */
  constructor(
    readonly root: string,
    private readonly sandbox: string[] | null,
  ) {}

  /** Throws, before the effect has happened, if the sandbox forbids it. */
  effect(effect: Effect): void {
    time.maySkip = false;
    this.mayHaveWritten ||= "process" in effect || "thread" in effect;
    if (this.blocked) throw refusal();
    if ("process" in effect || "thread" in effect || "addon" in effect) watchers.onOutsider?.();
    if (this.effects.size < 20 || this.sandbox) this.effects.set(JSON.stringify(effect), effect);
    if (!this.sandbox || "addon" in effect) return;
    if (
      "network" in effect &&
      this.sandbox.some((host) => effect.network === host || effect.network.replace(/:\d+$/, "") === host)
    )
      return;
    this.blocked = true;
    throw refusal();
  }

  report(): Seen {
    return { env: [...this.env], envNames: this.envNames, effects: [...this.effects.values()] };
  }
}

const refusal = (): Error => errorOf({ message: "a test that a save started may not leave the sandbox" });

export let seen = new Observation("/", null);

export function observeAfresh(root: string, sandbox: string[] | null): void {
  seen = new Observation(root, sandbox);
}

/** Calls `before` with the receiver and arguments ahead of each call of a method. */
export function precede<T extends object>(
  holder: T,
  name: string,
  before: (this: T, ...values: never[]) => void,
): void {
  const original: unknown = Reflect.get(holder, name);
  if (typeof original !== "function") return;
  function hooked(this: T, ...values: never[]): unknown {
    before.apply(this, values);
    return Reflect.apply(original as Function, this, values);
  }
  // Such properties as `native` and `promisify.custom` come along.
  const { prototype: _, ...properties } = Object.getOwnPropertyDescriptors(original);
  Reflect.set(holder, name, Object.defineProperties(hooked, properties as PropertyDescriptorMap));
}
