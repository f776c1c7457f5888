/// <reference lib="es2018" />
// The start of each text that tsc is given, to check mocks against the signatures of functions.

type Callable = (...args: any[]) => any;
/** What a call may carry that is not data, and so is left out of a mock's `args`. */
type Plumbing = Function | { aborted: boolean; addEventListener: Function };
type IsPlumbing<T> = unknown extends T ? false : [NonNullable<T>] extends [Plumbing] ? true : false;

/** The type as JSON can write it, with no brands and no enums of strings. `Sent` is for arguments. */
type Plain<T, Sent> = unknown extends T
  ? T
  : T extends string
    ? T extends object
      ? string
      : `${T}`
    : T extends number
      ? T extends object
        ? number
        : T
      : T extends Date
        ? Sent extends true
          ? string
          : T
        : T extends Function | ReadonlyMap<any, any> | ReadonlySet<any>
          ? Sent extends true
            ? unknown
            : T
          : T extends readonly (infer Item)[]
            ? Item[] extends T
              ? Plain<Item, Sent>[]
              : { [Index in keyof T]: Plain<T[Index], Sent> }
            : T extends object
              ? {
                  [Key in keyof T as [Sent, IsPlumbing<T[Key]>] extends [true, true] ? never : Key]: Plain<
                    T[Key],
                    Sent
                  >;
                }
              : T;

type Data<List extends readonly unknown[]> = List extends readonly []
  ? []
  : List[number][] extends List
    ? Plain<List[number], true>[]
    : List extends readonly [infer First, ...infer Rest]
      ? IsPlumbing<First> extends true
        ? Data<Rest>
        : undefined extends First
          ? [(Plain<First, true> | null)?, ...Data<Rest>]
          : [Plain<First, true>, ...Data<Rest>]
      : List extends readonly [(infer First)?, ...infer Rest]
        ? IsPlumbing<First> extends true
          ? Data<Rest>
          : [(Plain<First, true> | null)?, ...Data<Rest>]
        : unknown[];

type Args<F> = F extends (...args: infer List) => any ? Data<List> : unknown;

type Listener<List> = List extends readonly [infer First, ...infer Rest]
  ? First extends Callable
    ? First
    : Listener<Rest>
  : never;

type Returns<F> = F extends (...args: infer List) => infer R
  ? unknown extends R
    ? "promise"
    : [R] extends [never]
      ? "value"
      : [R] extends [AsyncIterable<unknown>]
        ? "iterable"
        : [Extract<R, PromiseLike<unknown>>] extends [never]
          ? [R, Listener<List>] extends [Callable, Callable]
            ? [Listener<List>] extends [never]
              ? "value"
              : "unsubscribe"
            : "value"
          : [Extract<Awaited<R>, AsyncIterable<unknown>>] extends [never]
            ? "promise"
            : unknown extends Awaited<R>
              ? "promise"
              : "promised-iterable"
  : "nothing";

type Gives<F> = F extends (...args: infer List) => infer R
  ? Returns<F> extends "unsubscribe"
    ? Parameters<Extract<Listener<List>, Callable>>[0]
    : Returns<F> extends "iterable" | "promised-iterable"
      ? Awaited<R> extends AsyncIterable<infer Item>
        ? Item
        : never
      : Awaited<R>
  : unknown;

type Result<F> = Plain<Gives<F>, false> | (undefined extends Gives<F> ? null : never);

/** Includes `true` if the type has an `any` in its first few levels, which is what tsc makes of a type that it cannot find. */
type Loose<T, Depth extends 0[] = []> = 0 extends 1 & T
  ? true
  : Depth["length"] extends 8
    ? false
    : T extends Function | string | number
      ? false
      : T extends readonly (infer Item)[]
        ? Loose<Item, [...Depth, 0]>
        : T extends object
          ? { [Key in keyof T]-?: Loose<T[Key], [...Depth, 0]> }[keyof T]
          : false;

/** tsc prints types only in its errors, so this is assigned something that it cannot be. */
type Shape<F> =
  `returns ${Returns<F>} ${null extends Gives<F> ? "null" : "no-null"} ${true extends Loose<Gives<F>> ? "loose" : "tight"}`;
