// Assertions that record a failure and go on.
import { arrayBufferEquality, equals, iterableEquality, typeEquality } from "@vitest/expect";
import { printDiffOrStringify } from "@vitest/utils/diff";
import { inspect } from "@vitest/utils/display";
import { DIFF_OPTIONS } from "../vitest/diff";
import { customTesters } from "../vitest/expect";
import { currentNode, STOP } from "./node";
import { takeCondition } from "./operands";

export const show = (value: unknown, truncate = 400): string =>
  Object.is(value, 0) ? "0" : inspect(value, { truncate });

/** For a headline, below which the difference shows the rest. */
function brief(value: unknown): string {
  const text = show(value, 40);
  return text.length > 60 ? `${text.slice(0, 59)}…` : text;
}

/** Outside a test there is nothing to record on, so a failure is thrown. */
function check(failure: { message: string; diff?: string } | undefined): void {
  const node = currentNode();
  if (node) node.assertions += 1;
  if (!failure) return;
  const error = Object.assign(new Error(failure.message), { name: "AssertionError", diff: failure.diff });
  if (!node) throw error;
  node.record(error);
}

export function equal<T>(actual: T, expected: T, message?: string): void {
  if (equals(actual, expected, [...customTesters, iterableEquality, typeEquality, arrayBufferEquality]))
    return check(undefined);
  const diff = printDiffOrStringify(actual, expected, DIFF_OPTIONS) ?? `- ${show(expected)}\n+ ${show(actual)}`;
  const summary = `expected ${brief(actual)} to equal ${brief(expected)}`;
  check({ message: message ? `${message}: ${summary}` : summary, diff });
}

export function assert(condition: unknown, message?: string): void {
  const source = takeCondition();
  if (condition) return check(undefined);
  const claim = source ? `\`${source.text}\` is ${show(condition)}` : `the condition is ${show(condition)}`;
  const operands = (source?.operands ?? [])
    .filter(([text]) => text !== source?.text)
    .map(([text, value]) => `\n  ${text} is ${show(value)}`);
  check({ message: `${message ? `${message}: ` : ""}${claim}${operands.join("")}` });
}

export function errorf(format: string, ...values: unknown[]): void {
  const plain = (value: unknown): string => (typeof value === "string" ? value : show(value));
  const message = String(format).replace(/%[v%]/g, (verb) =>
    verb === "%%" ? "%" : values.length > 0 ? plain(values.shift()) : verb,
  );
  check({ message: [message, ...values.map(plain)].join(" ") });
}

export function fatalf(format: string, ...values: unknown[]): never {
  errorf(format, ...values);
  throw STOP;
}
