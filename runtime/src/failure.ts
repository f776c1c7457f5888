// From whatever was thrown to a failure. Frames stay in compiled code; the engine moves them to the source.
import { stripVTControlCharacters } from "node:util";
import type { Failure, Frame } from "./protocol";

/** The handle of the module that was last evaluated under each file name. */
export const handlesByFile = new Map<string, number>();
const RUNTIME = `${__dirname}/`;
const FRAME_LIMIT = 12;
const DIFF_LINES = 800;

interface Thrown {
  name?: unknown;
  message?: unknown;
  stack?: unknown;
  diff?: unknown;
  cause?: unknown;
  /** Set on errors that the engine described. It survives the copy that the test runner makes of each error. */
  greenroomFailure?: Partial<Failure>;
}

/** An error that carries more than a message, such as a hint or a place. */
export function errorOf(failure: Partial<Failure> & { message: string }): Error {
  const error = new (failure.name === "SyntaxError" ? SyntaxError : Error)(failure.message);
  return Object.defineProperty(error, "greenroomFailure", { value: failure });
}

export function failureOf(thrown: unknown): Failure {
  const error: Thrown = typeof thrown === "object" && thrown !== null ? thrown : { message: String(thrown) };
  const { name, hint, frames } = error.greenroomFailure ?? {};
  let message = typeof error.message === "string" ? error.message : describe(thrown);
  for (let [cause, depth] = [error.cause as Thrown | undefined, 0]; cause?.message && depth < 5; depth++) {
    message += `\ncaused by ${String(cause.name ?? "Error")}: ${String(cause.message)}`;
    cause = cause.cause as Thrown | undefined;
  }
  return {
    name: name ?? (typeof error.name === "string" ? error.name : "Error"),
    // V8 quotes compiled code, in which an import is a property.
    message: message.replace(/\(0 , (__gr_\w+\.[\w$]+)\)/g, "$1").replace(/__gr_[nds]\d+\./g, ""),
    diff: typeof error.diff === "string" ? shorten(stripVTControlCharacters(error.diff)) : null,
    hint: hint ?? null,
    frames: frames?.length ? frames : framesOf(String(error.stack ?? "")),
  };
}

function shorten(diff: string): string {
  const lines = diff.split("\n");
  return lines.length > DIFF_LINES
    ? `${lines.slice(0, DIFF_LINES).join("\n")}\n@@ ${lines.length - DIFF_LINES} more lines @@`
    : diff;
}

function describe(value: unknown): string {
  try {
    return `a value that is not an error was thrown: ${JSON.stringify(value)}`;
  } catch {
    return "a value that is not an error was thrown";
  }
}

export function framesOf(stack: string): Frame[] {
  const frames: Frame[] = [];
  for (const [, name, path, line, column] of stack.matchAll(
    /^\s+at (?:async )?(?:([^/\n]*?) \()?(?:file:\/\/)?(\/.*?):(\d+):(\d+)\)?$/gm,
  )) {
    // Line 0 is the engine's own first line.
    if (path.startsWith(RUNTIME) || line === "0") continue;
    const handle = handlesByFile.get(path);
    const label = name && !name.includes("__gr_") ? name : null;
    frames.push({
      function: label,
      file: handle === undefined ? path : `#${handle}`,
      line: Number(line),
      column: Number(column),
    });
    // A library can be many frames deep, and must not crowd out the project's own.
    if (frames.length > FRAME_LIMIT / 2 && path.includes("/node_modules/")) frames.pop();
  }
  return frames.slice(0, FRAME_LIMIT);
}

const NativeError = Error;
const { captureStackTrace } = Error;

/** The call sites above `callee`, innermost first. */
export function callSites(callee: Function, limit: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = NativeError;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  NativeError.stackTraceLimit = limit;
  NativeError.prepareStackTrace = (_, sites) => sites;
  captureStackTrace(holder, callee);
  const sites = holder.stack ?? [];
  NativeError.stackTraceLimit = stackTraceLimit;
  NativeError.prepareStackTrace = prepareStackTrace;
  return sites;
}

export const isRuntimeFile = (file: string): boolean => file.startsWith(RUNTIME);
