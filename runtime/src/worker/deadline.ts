// Tells the engine how long the running code may take, so that it can stop code that never yields.
import { send } from "../engine";
import { real } from "../world/schedule";

/** The engine allows well over this on top of each limit, so most calls need not wake it. */
const SLACK_MS = 250;
let promised = 0;

/** `always` also sends a limit that is earlier than the last, and with it whatever has been posted. */
export function allow(ms: number, always = false): void {
  const until = ms > 0 ? real.now() + ms : Infinity;
  if (!always && until <= promised + SLACK_MS) return;
  promised = until;
  send({ kind: "deadline", ms: until === Infinity ? null : ms });
}
