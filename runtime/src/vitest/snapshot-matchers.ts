// The matchers that compare a value with its snapshot.
import { dirname, resolve } from "node:path";
import {
  chai,
  type ChaiPlugin,
  createAssertionMessage,
  type MatcherState,
  recordAsyncExpect,
  wrapAssertion,
} from "@vitest/expect";
import type { Test } from "@vitest/runner";
import { addSerializer, stripSnapshotIndentation } from "@vitest/snapshot";
import { ask } from "../engine";
import { errorOf, framesOf, handlesByFile } from "../failure";
import type { Frame } from "../protocol";
import { unit } from "../worker/unit";
import { client, forgetInlinePlaces, nameOf, read } from "./snapshots";

/** Stands for where an inline snapshot's matcher is called, in the form in which the library looks for it. */
function callSite(error: Error, willWrite: boolean): Error {
  const [frame] = framesOf(String(error.stack)).filter(({ file }) => file.startsWith("#"));
  if (!frame) throw errorOf({ message: "the place of this inline snapshot cannot be found" });
  const handle = Number(frame.file.slice(1));
  // Finding the place in the source takes a second compilation, which only writing to it needs.
  const source = willWrite
    ? ask<Frame | null>({ kind: "locate", module: handle, line: frame.line, column: frame.column })
    : null;
  const { file, line, column } = source ?? {
    ...frame,
    file: [...handlesByFile].find(([, known]) => known === handle)?.[0],
  };
  return { name: "", message: "", stack: `Error\n    at __INLINE_SNAPSHOT_OFFSET_0__ (${file}:${line}:${column})` };
}

export interface Match {
  received: unknown;
  properties?: object;
  hint?: string;
  inline?: { text?: string };
  file?: string;
}

function match(assertion: object, name: string, request: Match): void {
  const flag = (key: string) => chai.util.flag(assertion, key);
  const test: Test | undefined = flag("vitest-test");
  if (flag("negate")) throw new Error(`${name} cannot be used with "not"`);
  if (!test) throw new Error(`'${name}' cannot be used without test context`);
  const mismatch = compareSnapshot(test, name, request, flag("error"));
  if (mismatch && flag("message")) mismatch.message = `${flag("message")}: ${mismatch.message}`;
  if (mismatch) throw mismatch;
}

/** `origin` was made where the matcher is called. */
export function compareSnapshot(test: Test, name: string, request: Match, origin?: Error) {
  const { received, properties, hint, inline, file } = request;
  const { path } = unit.job;
  const raw = file && resolve(dirname(path), file);
  const willWrite = inline?.text === undefined || unit.context.updateSnapshots;
  if (inline && !willWrite && unit.settings.dialect === "jest") forgetInlinePlaces();
  const result = client.match({
    received,
    properties,
    filepath: path,
    name: nameOf(test, hint),
    testId: test.id,
    assertionName: name,
    isInline: Boolean(inline),
    inlineSnapshot: inline?.text && stripSnapshotIndentation(inline.text),
    error: inline && callSite(origin ?? new Error(), willWrite),
    rawSnapshot: raw ? { file: raw, content: read(raw) ?? undefined } : undefined,
  });
  if (result.pass) return undefined;
  const isMissing = result.expected === undefined;
  const hintToUpdate = isMissing
    ? "CI writes no snapshots: run the test elsewhere, and commit what it writes"
    : "if the change is meant, run `greenroom test -u`";
  const error = errorOf({
    name: "SnapshotError",
    message: isMissing ? result.message().replace(/mismatched$/, "is missing") : result.message(),
    hint: hintToUpdate,
  });
  return Object.assign(error, { actual: result.actual, expected: result.expected ?? "" });
}

function requestOf(received: unknown, values: unknown[], isInline: boolean): Match {
  const properties = typeof values[0] === "object" ? (values.shift() as object) : undefined;
  const inline = isInline ? { text: values.shift() as string | undefined } : undefined;
  return { received, properties, inline, hint: values[0] as string | undefined };
}

function thrownBy(assertion: object): unknown {
  let thrown = chai.util.flag(assertion, "object");
  if (typeof thrown === "function") thrown = catchError(thrown);
  else if (!chai.util.flag(assertion, "promise"))
    throw new Error(`expected must be a function, received ${typeof thrown}`);
  return unit.settings.dialect === "jest" ? thrown.message : thrown;
}

function catchError(work: () => unknown): unknown {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error("snapshot function didn't throw");
}

export const snapshotMatchers: ChaiPlugin = ({ Assertion, expect }, utils) => {
  const subject = (assertion: object): unknown => utils.flag(assertion, "object");
  function define(name: string, receive: (assertion: object) => unknown, isInline: boolean): void {
    function matcher(this: object, ...values: unknown[]): void {
      match(this, name, requestOf(receive(this), values, isInline));
    }
    utils.addMethod(Assertion.prototype, name, wrapAssertion(utils, name, matcher));
  }
  define("matchSnapshot", subject, false);
  define("toMatchSnapshot", subject, false);
  define("toMatchInlineSnapshot", subject, true);
  define("toThrowErrorMatchingSnapshot", thrownBy, false);
  define("toThrowErrorMatchingInlineSnapshot", thrownBy, true);
  utils.addMethod(Assertion.prototype, "toMatchFileSnapshot", function (this: never, file: string, hint?: string) {
    utils.flag(this, "_name", "toMatchFileSnapshot");
    const outcome = (async () => match(this, "toMatchFileSnapshot", { received: subject(this), file, hint }))();
    return recordAsyncExpect(
      utils.flag(this, "vitest-test"),
      outcome,
      createAssertionMessage(utils, this, true),
      new Error(),
      utils.flag(this, "soft"),
    );
  });
  utils.addMethod(expect, "addSnapshotSerializer", addSerializer);
};

type Context = MatcherState & { assertion?: object };

function composed(context: Context, request: Match): { pass: boolean; message(): string } {
  const flag = (key: string) => chai.util.flag(context.assertion as object, key);
  if (context.isNot) throw new Error(`${flag("_name")} cannot be used with "not"`);
  // The first frame of the project's is that of the matcher itself, and the snapshot belongs to its caller.
  const { stack = "" } = new Error();
  const origin = flag("error") ?? { stack: stack.slice(stack.indexOf("__VITEST_EXTEND_ASSERTION__")) };
  const mismatch = compareSnapshot(flag("vitest-test"), flag("_name"), request, origin);
  return { ...mismatch, pass: !mismatch, message: () => mismatch?.message ?? "" };
}

/** What a project's own snapshot matchers are made of. */
export const Snapshots = {
  toMatchSnapshot(this: Context, received: unknown, ...values: unknown[]) {
    return composed(this, requestOf(received, values, false));
  },
  toMatchInlineSnapshot(this: Context, received: unknown, ...values: unknown[]) {
    return composed(this, requestOf(received, values, true));
  },
  async toMatchFileSnapshot(this: Context, received: unknown, file: string, hint?: string) {
    return composed(this, { received, file, hint });
  },
};
