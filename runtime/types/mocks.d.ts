type Callable = (...args: never[]) => unknown;

/** How a function hands over what it gives. `"unsubscribe"` calls a listener, and returns what stops that. */
export type Returns = "promise" | "value" | "iterable" | "promised-iterable" | "unsubscribe";

export interface Refusal {
  /** For the contract: a status that the operation declares, or a `code` that one of its errors lists. */
  code: string | number;
  message?: string;
  /** For the contract, the body of the response. */
  payload?: unknown;
}

export type Answer<Result> = { result: Result; error?: never } | { error: Refusal | Error; result?: never };

export type MockOptions<Args, Result> = {
  /** The exact arguments, compared as JSON would write them. Listeners and abort signals are left out. */
  args?: Args;
} & (
  | (Answer<Result> & { /** How long the answer takes, on the test's clock. */ delayMs?: number; manual?: false })
  | (Partial<Answer<Result>> & { /** Leaves the call waiting for `respond` or `publish`. */ manual: true })
);

/** The answer to one call. Its test fails if it is never called. */
export interface Mock<Result = unknown> {
  readonly called: boolean;
  /** Whether the caller aborted or unsubscribed before it was over. */
  readonly cancelled: boolean;
  /** Answers a manual mock's call, or ends a stream. Resolves when every session has settled. */
  respond(answer?: Answer<Result>): Promise<void>;
  /** Sends one value down a stream, likewise. */
  publish(value: Result): Promise<void>;
}

type Data<List> = List extends [infer First, ...infer Rest]
  ? [First] extends [Callable | AbortSignal]
    ? Data<Rest>
    : [First, ...Data<Rest>]
  : List;

type Heard<List> = List extends [infer First, ...infer Rest]
  ? First extends (value: infer Value, ...others: never[]) => unknown
    ? [Value]
    : Heard<Rest>
  : [];

/** How a function returns, and what it gives. */
type Shape<List, R> = [R] extends [PromiseLike<infer Value>]
  ? [Value] extends [AsyncIterable<infer Item>]
    ? unknown extends Value
      ? ["promise", Value]
      : ["promised-iterable", Item]
    : ["promise", Value]
  : [R] extends [AsyncIterable<infer Item>]
    ? ["iterable", Item]
    : [R, Heard<List>] extends [Callable, [infer Item]]
      ? ["unsubscribe", Item]
      : ["value", R];

/** Types are gone when a test runs, so a function that does not return a promise must say what it does. */
type Saying<How> = How extends "promise" ? { returns?: How } : { returns: How };

/**
 * Answers one call of an exported function, or of the contract's operation with this id, in the test and in its
 * sessions. While a function or an operation has mocks, a call that none of them takes fails the test.
 */
export function mock<List extends unknown[], R>(
  operation: (...args: List) => R,
  options: NoInfer<MockOptions<Data<List>, Shape<List, R>[1]> & Saying<Shape<List, R>[0]>>,
): Mock<Shape<List, R>[1]>;
export function mock(operationId: string, options: MockOptions<Record<string, unknown>, unknown>): Mock;
