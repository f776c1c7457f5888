// Trying again until something holds: `vi.waitFor`, `vi.waitUntil` and `expect.poll`.
import { unit } from "../worker/unit";
import { clearTimeout, setTimeout } from "../world/timers";

export type WaitOptions = number | { timeout?: number; interval?: number };

/** Resolves with the first answer that is not `again`. `giveUp` makes the error for running out of time. */
function repeat<T>(
  attempt: () => Promise<{ value: T } | undefined>,
  options: WaitOptions,
  giveUp: () => unknown,
): Promise<T> {
  const { timeout = 1000, interval = 50 } = typeof options === "number" ? { timeout: options } : options;
  return new Promise((resolve, reject) => {
    let [isBusy, next]: [boolean, unknown] = [false, undefined];
    const stop = (): void => [limit, next].forEach(clearTimeout);
    const limit = setTimeout(() => (stop(), reject(giveUp())), timeout);
    function turn(): void {
      next = setTimeout(turn, interval);
      if (unit.timers.isFake) unit.timers.running.tick(interval);
      if (isBusy) return;
      isBusy = true;
      attempt().then(
        (answer) => (answer ? (stop(), resolve(answer.value)) : (isBusy = false)),
        (error) => (stop(), reject(error)),
      );
    }
    turn();
  });
}

export function waitFor<T>(check: () => T | Promise<T>, options: WaitOptions = {}): Promise<T> {
  let latest: unknown = new Error("Timed out in waitFor!");
  const attempt = async (): Promise<{ value: T } | undefined> => {
    try {
      return { value: await check() };
    } catch (error) {
      return void (latest = error);
    }
  };
  return repeat(attempt, options, () => latest);
}

export function waitUntil<T>(check: () => T | Promise<T>, options: WaitOptions = {}): Promise<T> {
  const error = new Error("Timed out in waitUntil!");
  const attempt = async (): Promise<{ value: T } | undefined> => {
    const value = await check();
    return value ? { value } : undefined;
  };
  return repeat(attempt, options, () => error);
}
