// `expect.poll`: an assertion whose matcher is applied to each new value until it passes.
import { unit } from "../worker/unit";
import { clearTimeout, setTimeout } from "../world/timers";

export interface PollOptions {
  timeout?: number;
  interval?: number;
  message?: string;
}

type Read = (context?: { signal: AbortSignal }) => unknown;

const UNSUPPORTED = /Snapshot$|^(toThrow|toThrowError|throws?|resolves|rejects)$/;

/** In Vitest 3 and 4 an attempt may take any time, and one more follows the limit. In others the limit ends it. */
async function untilItHolds(check: Read, { timeout = 1000, interval = 50 }: PollOptions): Promise<unknown> {
  const controller = [3, 4].includes(unit.settings.major) ? undefined : new AbortController();
  let [isLate, latest, limit]: [boolean, unknown, unknown] = [
    false,
    new Error("expect.poll() function didn't resolve in time."),
    undefined,
  ];
  const overdue = new Promise((_, reject) => {
    limit = setTimeout(() => ((isLate = true), controller && (controller.abort(), reject(latest))), timeout);
  });
  async function attempts(): Promise<unknown> {
    for (let isLast = false; !isLast && !controller?.signal.aborted;) {
      isLast = isLate;
      try {
        return await check(controller && { signal: controller.signal });
      } catch (error) {
        latest = error;
      }
      await new Promise((resolve) => setTimeout(resolve, interval));
      if (unit.timers.isFake && !isLast) unit.timers.running.tick(interval);
    }
    throw latest;
  }
  return Promise.race([attempts(), overdue]).finally(() => clearTimeout(limit));
}

export function poll(
  assert: (value: unknown) => object,
  read: Read,
  options: PollOptions,
  onFinished: (check: () => void) => void,
): unknown {
  function start(path: string[], values: unknown[]): object {
    const origin = new Error(`expect.poll(…).${path.join(".")}() was not awaited, so it never ran`);
    const check: Read = async (context) => {
      const assertion = assert(await (context ? read(context) : read()));
      const holder = path.slice(0, -1).reduce<object>((value, key) => Reflect.get(value, key), assertion);
      return Reflect.apply(Reflect.get(holder, path[path.length - 1]), holder, values);
    };
    let outcome: Promise<unknown> | undefined;
    const run = (): Promise<unknown> =>
      (outcome ??= untilItHolds(check, options).catch((error: Error) => {
        const cause = error.cause ?? new Error("Matcher did not succeed in time.");
        throw Object.assign(error, { stack: origin.stack?.replace(origin.message, () => error.message), cause });
      }));
    onFinished(() => {
      if (!outcome) throw origin;
    });
    const method =
      (name: "then" | "catch" | "finally") =>
      (...all: unknown[]) =>
        Reflect.apply(Promise.prototype[name], run(), all);
    return Object.fromEntries((["then", "catch", "finally"] as const).map((name) => [name, method(name)]));
  }
  const chain = (path: string[]): unknown =>
    new Proxy(() => {}, {
      get(_, name) {
        if (!UNSUPPORTED.test(String(name))) return chain([...path, String(name)]);
        throw new SyntaxError(
          `expect.poll() is not supported in combination with .${String(name)}(). Use vi.waitFor() instead.`,
        );
      },
      apply: (_, __, values) => start(path, values),
    });
  return chain([]);
}
