// Tells the engine how long the running code may keep the event loop, so that it can stop code that never yields.
// Code that yields is timed out here, by the limit of its own test or hook.
import { send } from "../engine";
import { real } from "../world/schedule";

/** The engine allows well over this on top of each limit, so most calls need not wake it. */
const SLACK_MS = 250;
const PULSE_MS = 500;
let [limit, promised] = [0, 0];
let pulse: NodeJS.Timeout | undefined;

/** `always` also sends a limit that is earlier than the last, and with it whatever has been posted. */
export function allow(ms: number, always = false): void {
  const until = ms > 0 ? real.now() + ms : Infinity;
  // As long as the loop turns, the limit starts again. Importing a file has no pulse, since nothing else limits it.
  pulse ??= real.setTimeout(() => (allow(limit, true), pulse?.refresh()), PULSE_MS).unref();
  if (!always && until <= promised + SLACK_MS) return;
  [limit, promised] = [ms, until];
  send({ kind: "deadline", ms: until === Infinity ? null : ms });
}

export function forgetDeadline(): void {
  real.clearTimeout(pulse);
  [pulse, promised] = [undefined, 0];
}
