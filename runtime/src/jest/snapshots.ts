// Jest's snapshot matchers and its way of printing values, over the store that Vitest's matchers use.
import { getCurrentTest } from "@vitest/runner";
import type { MatcherContext } from "expect";
import type { NewPlugin } from "pretty-format";
import { currentNode } from "../api/node";
import { errorOf } from "../failure";
import { compareSnapshot, type Match } from "../vitest/snapshot-matchers";
import { unit } from "../worker/unit";
import { state, tools } from "./state";

const mockFunctions: NewPlugin = {
  test: (value) => Boolean(value?._isMockFunction),
  serialize(value, config, indentation, depth, refs, printer) {
    const [name, { calls, results }] = [value.getMockName(), value.mock];
    const label = name === "jest.fn()" ? "[MockFunction]" : `[MockFunction ${name}]`;
    const part = (key: string, list: unknown): string =>
      `${indentation}${config.indent}"${key}": ${printer(list, config, indentation + config.indent, depth, refs)},\n`;
    return calls.length === 0 ? label : `${label} {\n${part("calls", calls)}${part("results", results)}${indentation}}`;
  },
};

/** Takes every value from the store's own printer, whose output differs from Jest's in many small ways. */
export const jestPrinter = {
  test: (): boolean => true,
  serialize(value: unknown): string {
    const { format, plugins } = tools();
    const { major, snapshotFormat } = unit.settings;
    const { ReactTestComponent, ReactElement, DOMElement, DOMCollection, Immutable, AsymmetricMatcher } = plugins;
    const own = [ReactTestComponent, ReactElement, DOMElement, DOMCollection, Immutable, mockFunctions];
    return format(value, {
      escapeRegex: true,
      printFunctionName: false,
      escapeString: major < 29,
      printBasicPrototype: major < 29,
      plugins: [...state().serializers, ...own, AsymmetricMatcher],
      ...(snapshotFormat as object),
    });
  },
};

function match(context: MatcherContext, name: string, values: unknown[], received: unknown) {
  const test = getCurrentTest();
  if (context.isNot) throw errorOf({ message: `${name} cannot be used with \`not\`` });
  if (!test) throw errorOf({ message: `${name} can be used only while a test runs` });
  const properties = typeof values[0] === "object" ? (values.shift() as object) : undefined;
  const text = values[0] as string | undefined;
  const request: Match = name.includes("Inline") ? { received, inline: { text } } : { received, hint: text };
  const mismatch = compareSnapshot(test, name, { ...request, properties }, context.error);
  if (mismatch) {
    // After `resolves` or `rejects`, only this knows where the matcher was called.
    if (context.error?.stack) mismatch.stack = context.error.stack;
    // The test goes on, so that its later snapshots are compared too, unless it is one that should fail.
    if (state().expectsFailure && unit.settings.major >= 30) throw mismatch;
    currentNode()?.record(mismatch);
  }
  return { pass: true, message: () => "" };
}

function messageOf(context: MatcherContext, received: unknown): string {
  let error = received as Error | undefined;
  if (!context.promise) {
    if (typeof received !== "function")
      throw errorOf({ name: "TypeError", message: "expect() must be given a function" });
    try {
      error = void received();
    } catch (thrown) {
      error = thrown as Error;
    }
  }
  if (error === undefined) throw errorOf({ message: "the function did not throw" });
  let { message, cause } = error;
  for (; unit.settings.major >= 30 && (cause instanceof Error || typeof cause === "string");) {
    message += `\nCause: ${typeof cause === "string" ? cause : cause.message}`;
    cause = (cause as Error).cause;
  }
  return message;
}

function matcher(name: string) {
  return function (this: MatcherContext, received: unknown, ...values: unknown[]) {
    if (!name.startsWith("toThrow")) return match(this, name, values, received);
    return match(this, name, values.slice(0, 1), messageOf(this, received));
  };
}

export const snapshotMatchers = Object.fromEntries(
  [
    "toMatchSnapshot",
    "toMatchInlineSnapshot",
    "toThrowErrorMatchingSnapshot",
    "toThrowErrorMatchingInlineSnapshot",
  ].map((name) => [name, matcher(name)]),
);
