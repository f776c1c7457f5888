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

/** Stands for an assertion whose matcher is applied to each new value until it passes. */
export function poll(
  assert: (value: unknown) => object,
  read: () => unknown,
  options: WaitOptions,
  onUnawaited: (check: () => void) => void,
): unknown {
  function chain(path: PropertyKey[]): unknown {
    return new Proxy(() => {}, {
      get: (_, name) => chain([...path, name]),
      apply(_, __, values) {
        const name = String(path.at(-1));
        if (/Snapshot|^(toThrow|throws?$|Throw)/.test(name) || path.includes("resolves") || path.includes("rejects")) {
          throw new SyntaxError(
            `expect.poll() is not supported in combination with .${path.join(".")}(). Use vi.waitFor() instead.`,
          );
        }
        const origin = new Error(`expect.poll(…).${path.join(".")}() was not awaited, so it never ran`);
        let outcome: Promise<unknown> | undefined;
        const check = async (): Promise<unknown> => {
          const holder = path
            .slice(0, -1)
            .reduce<object>((value, key) => Reflect.get(value, key), assert(await read()));
          return Reflect.apply(Reflect.get(holder, name), holder, values);
        };
        const start = (): Promise<unknown> =>
          (outcome ??= waitFor(check, options).catch((error: Error) => {
            throw Object.assign(error, {
              stack: origin.stack,
              cause: error.cause ?? new Error("Matcher did not succeed in time."),
            });
          }));
        onUnawaited(() => {
          if (!outcome) throw origin;
        });
        return Object.fromEntries(
          (["then", "catch", "finally"] as const).map((method) => [
            method,
            (...all: unknown[]) => Reflect.apply(Promise.prototype[method], start(), all),
          ]),
        );
      },
    });
  }
  return chain([]);
}
