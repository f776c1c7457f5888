// The ways in which a function of Jest's says that it has ended: by returning, by a promise, by `done`, or as a generator.
import { currentNode } from "../api/node";
import { errorOf } from "../failure";
import { state } from "./state";
import { isPromise } from "./utilities";

export type Callback = (this: object, done: (error?: unknown) => void) => unknown;
/** The runner must see no parameters, which it would take for fixtures, and no result, which it would take for a clean-up. */
export type Adapted = () => Promise<void> | undefined;

const NativePromise = Promise;

export function adapt(body: Callback, isHook: boolean): Adapted {
  return () => {
    if (body.length > 0) return withDone(body);
    let result = (body as () => unknown).call(state().context);
    if (Reflect.get(body, Symbol.toStringTag) === "GeneratorFunction") result = drive(result as Generator);
    if (isPromise(result)) return NativePromise.resolve(result).then(() => {});
    if (isHook || result === undefined) return undefined;
    throw errorOf({ message: "a test may return only a promise, or nothing", hint: "put braces around its body" });
  };
}

async function drive(generator: Generator): Promise<void> {
  for (let step = generator.next(); !step.done;) {
    step = await NativePromise.resolve(step.value).then(
      (value) => generator.next(value),
      (error) => generator.throw(error),
    );
  }
}

function withDone(body: Callback): Promise<void> {
  const node = currentNode();
  return new NativePromise((resolve, reject) => {
    let calls = 0;
    function done(error?: unknown): void {
      if (++calls > 1) return node?.record(errorOf({ message: "`done` was called more than once" }));
      // What the function throws after calling `done` still fails the test.
      void NativePromise.resolve().then(() => (error ? reject(error) : resolve()));
    }
    if (body.call(state().context, done) === undefined) return;
    const message = "a function that takes `done` must not return anything, not even a promise";
    reject(errorOf({ message, hint: "use either `done` or `async`" }));
  });
}

/** For `test.failing`. Its hooks must still succeed. */
export function inverted(run: Adapted, origin: Error): Adapted {
  return async () => {
    const own = state();
    own.expectsFailure = true;
    try {
      await run();
    } catch {
      return;
    } finally {
      own.expectsFailure = false;
    }
    const error = errorOf({ message: "the test passed, but is marked as failing", hint: "remove `.failing`" });
    throw Object.assign(error, { stack: origin.stack });
  };
}

/** The runner stops at the first hook that fails, where Jest goes on to the rest. */
export function recording(run: Adapted, record: (error: unknown) => void): Adapted {
  return () => {
    try {
      return run()?.catch(record);
    } catch (error) {
      return void record(error);
    }
  };
}
