// Hands a mock's answers to its caller in the way that the real function would.
import type { Returns } from "../protocol";
import type { Receiver } from "./model";

/** Makes the call, and gives the function that cancels it. */
type Open = (receiver: Receiver) => () => void;
type Listener = (value?: unknown) => void;

/** It names nothing outside itself, so that its text can run in a browser. `run` calls one of the app's listeners. */
export function present(returns: Returns, args: unknown[], open: Open, run: (callback: () => void) => void): unknown {
  const isSignal = (value: unknown): boolean => Object.prototype.toString.call(value) === "[object AbortSignal]";
  const options = args.flatMap((value) => [value, (value as { signal?: unknown } | null | undefined)?.signal]);
  const signal = options.find(isSignal) as AbortSignal | undefined;
  function start(receiver: Receiver, onAbort = receiver.fail): () => void {
    const cancel = open(receiver);
    const abort = (): void => (cancel(), onAbort(signal?.reason));
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
    return cancel;
  }
  function iterable(): AsyncIterableIterator<unknown> {
    const done: IteratorResult<unknown> = { done: true, value: undefined };
    const [ready, waiting]: [(() => unknown)[], ((take: () => unknown) => void)[]] = [[], []];
    let isOver = false;
    const put = (take: () => unknown): void => void (isOver || (waiting.shift() ?? ready.push.bind(ready))(take));
    const end = (): void => ((isOver = true), waiting.splice(0).forEach((wake) => wake(() => done)));
    const fail = (error: unknown): void => (put(() => Promise.reject(error)), end());
    const cancel = start({ give: (value) => put(() => ({ done: false, value })), fail, end });
    return {
      [Symbol.asyncIterator]() {
        return this;
      },
      async next() {
        const take =
          ready.shift() ?? (isOver ? () => done : await new Promise<() => unknown>((to) => waiting.push(to)));
        return take() as IteratorResult<unknown>;
      },
      return: async () => (cancel(), (ready.length = 0), end(), done),
    };
  }
  if (returns === "promise") return new Promise((give, fail) => start({ give, fail, end() {} }));
  if (returns === "iterable") return iterable();
  if (returns === "promised-iterable") return Promise.resolve(iterable());
  const raise = (error: unknown): never => {
    throw error;
  };
  if (returns === "value") {
    let result: unknown;
    open({ give: (value) => (result = value), fail: raise, end() {} });
    return result;
  }
  const [onValue, onError = raise] = args.filter((value) => typeof value === "function") as Listener[];
  let isListening = true;
  // A real subscription has returned before it says anything.
  const tell = (listener: Listener, value: unknown): void =>
    void Promise.resolve().then(() => isListening && run(() => listener(value)));
  const receiver: Receiver = { give: (value) => tell(onValue, value), fail: (error) => tell(onError, error), end() {} };
  const cancel = start(receiver, () => (isListening = false));
  return () => ((isListening = false), cancel());
}
