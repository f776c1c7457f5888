// Snapshot matchers, and the files behind them, in Vitest's format or in Jest's.
import { basename, dirname, join, resolve } from "node:path";
import {
  chai,
  type ChaiPlugin,
  createAssertionMessage,
  equals,
  iterableEquality,
  recordAsyncExpect,
  subsetEquality,
  wrapAssertion,
} from "@vitest/expect";
import type { Test } from "@vitest/runner";
import { getNames } from "@vitest/runner/utils";
import {
  addSerializer,
  getSerializers,
  SnapshotClient,
  type SnapshotEnvironment,
  SnapshotState,
  stripSnapshotIndentation,
} from "@vitest/snapshot";
import { currentNode } from "../api/node";
import { ask } from "../engine";
import { errorOf, framesOf, handlesByFile } from "../failure";
import { jestPrinter } from "../jest/snapshots";
import type { Frame, SnapshotCounts } from "../protocol";
import { unit } from "../worker/unit";
import { ownFs, reading } from "../world/files";

const client = new SnapshotClient({
  isEqual: (received, expected) => equals(received, expected, [iterableEquality, subsetEquality]),
});
const builtInSerializers = getSerializers().length;

function read(file: string): string | null {
  reading("content", file);
  return ownFs.existsSync(file) ? ownFs.readFileSync(file, "utf8").replace(/^\uFEFF/, "") : null;
}

function environment(header: string): SnapshotEnvironment {
  return {
    getVersion: () => "1",
    getHeader: () => header,
    resolvePath: async (file) => file,
    resolveRawPath: async (file, raw) => resolve(dirname(file), raw),
    // An inline snapshot is written into a source file, which must keep its byte order mark.
    readSnapshotFile: async (file) => (ownFs.existsSync(file) ? ownFs.readFileSync(file, "utf8") : null),
    removeSnapshotFile: async (file) => ownFs.rmSync(file, { force: true }),
    async saveSnapshotFile(file, text) {
      ownFs.mkdirSync(dirname(file), { recursive: true });
      // A run that is stopped half-way must not leave half a file.
      const draft = `${file}.${process.pid}.tmp`;
      ownFs.writeFileSync(draft, text, { mode: ownFs.statSync(file, { throwIfNoEntry: false })?.mode });
      ownFs.renameSync(draft, file);
    },
  };
}

export function openSnapshots(): SnapshotState {
  const { job, context, settings } = unit;
  const file = join(dirname(job.path), "__snapshots__", `${basename(job.path)}.snap`);
  const text = read(file);
  const link = settings.major >= 30 ? "https://jestjs.io/docs/snapshot-testing" : "https://goo.gl/fbAQLP";
  const header =
    settings.dialect === "jest"
      ? `// Jest Snapshot v1, ${link}`
      : "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html";
  const options = {
    updateSnapshot: context.updateSnapshots ? "all" : context.ci ? "none" : "new",
    snapshotFormat: settings.snapshotFormat ?? undefined,
    snapshotEnvironment: environment(header),
  };
  const state: SnapshotState = Reflect.construct(SnapshotState, [job.path, file, text, options]);
  client.snapshotStateMap.set(job.path, state);
  if (settings.dialect === "jest") addSerializer(jestPrinter);
  return state;
}

/** `isWhole` says that all the file's tests ran, without which a snapshot that none asked for may not be obsolete. */
export async function closeSnapshots(unfinished: Test[], isWhole: boolean): Promise<SnapshotCounts> {
  const { path } = unit.job;
  if (!isWhole) client.skipTest(path, "");
  else for (const test of unfinished) keepSnapshotsOf(client.getSnapshotState(path), nameOf(test));
  const { added, updated, unchecked, uncheckedKeys } = await client.finish(path);
  getSerializers().splice(0, getSerializers().length - builtInSerializers);
  if (
    unchecked > 0 &&
    unit.context.ci &&
    !unit.context.updateSnapshots &&
    unit.settings.dialect === "vitest" &&
    unit.settings.major >= 4
  ) {
    const message = `these snapshots belong to no test:\n${uncheckedKeys.join("\n")}`;
    unit.failures.push({
      name: "SnapshotError",
      message,
      hint: "remove them with `greenroom test -u`",
      diff: null,
      frames: [],
    });
  }
  return { written: added, updated, obsolete: unit.context.updateSnapshots ? 0 : unchecked };
}

function keepSnapshotsOf(state: SnapshotState, name: string): void {
  const unchecked: Set<string> = Reflect.get(state, "_uncheckedKeys");
  for (const key of unchecked)
    if (key.startsWith(name) && /^( \d+$| > |: )/.test(key.slice(name.length))) unchecked.delete(key);
}

export function restartSnapshots(test: Test): void {
  client.clearTest(unit.job.path, test.id);
}

function nameOf(test: Test, hint?: string): string {
  const [node, isJest] = [currentNode(), unit.settings.dialect === "jest"];
  const titles = node?.key.includes("/") ? [...node.ancestors, node.title] : getNames(test).slice(1);
  const name = titles.join(isJest ? " " : " > ") + (hint ? `${isJest ? ":" : " >"} ${hint}` : "");
  return isJest && unit.settings.major >= 30 ? name.replaceAll("\r", "\\r").replaceAll("\n", "\\n") : name;
}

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
  const result = client.match({
    received,
    properties,
    filepath: path,
    name: nameOf(test, hint),
    testId: test.id,
    assertionName: name,
    isInline: Boolean(inline),
    inlineSnapshot: inline?.text && stripSnapshotIndentation(inline.text),
    error: inline && callSite(origin ?? new Error(), inline.text === undefined || unit.context.updateSnapshots),
    rawSnapshot: raw ? { file: raw, content: read(raw) ?? undefined } : undefined,
  });
  if (result.pass) return undefined;
  const isMissing = result.expected === undefined;
  const hintToUpdate = isMissing
    ? "CI writes no snapshots: run the test elsewhere, and commit what it writes"
    : "if the change is meant, run `greenroom test -u`";
  const error = errorOf({
    name: "SnapshotError",
    message: result.message(),
    hint: hintToUpdate,
  });
  return Object.assign(error, { actual: result.actual, expected: result.expected ?? "" });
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
      const properties = typeof values[0] === "object" ? (values.shift() as object) : undefined;
      const inline = isInline ? { text: values.shift() as string | undefined } : undefined;
      match(this, name, { received: receive(this), properties, inline, hint: values[0] as string | undefined });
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
