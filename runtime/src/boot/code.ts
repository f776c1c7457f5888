// Each module's compiled function, which lasts as long as the process or until the module is edited.
import vm from "node:vm";
import type { Answer, Failure, Loaded } from "../protocol";
import { receive, send } from "./channel";

const { Script } = vm;

export interface Code extends Loaded {
  handle: number;
  /** Given a module's scope, makes the function that evaluates it. Absent for a native module. */
  make?: (scope: object) => Function;
  script?: vm.Script;
  /** Where its functions mark that they ran. */
  hits?: Uint8Array;
  /** Where its coverage is measured, how often each statement, function and branch was reached. */
  counts?: Float64Array;
}

const compiled = new Map<number, Code | { failure: Failure }>();

export function compile(handle: number): Code | { failure: Failure } {
  return compiled.get(handle) ?? fetchCode(handle);
}

function fetchCode(asked: number): Code | { failure: Failure } {
  send({ kind: "load", module: asked });
  const [batch, raw] = receive<[handle: number, answer: Answer<Loaded>, length: number][]>();
  let end = 0;
  for (const [handle, answer, length] of batch)
    compiled.set(handle, codeOf(handle, answer, raw.subarray(end, (end += length))));
  return compile(asked);
}

function codeOf(handle: number, answer: Answer<Loaded>, raw: Buffer): Code | { failure: Failure } {
  if ("failure" in answer) return answer;
  const code: Code = {
    ...answer.value,
    handle,
    make: undefined,
    script: undefined,
    hits: undefined,
    counts: undefined,
  };
  if (code.format === "native") return code;
  const cachedData = raw.length > code.codeLength ? raw.subarray(code.codeLength) : undefined;
  const { filename } = code;
  try {
    // The first line is the engine's own.
    const lineOffset = code.isMapped ? 0 : -1;
    code.script = new Script(raw.toString("utf8", 0, code.codeLength), { filename, lineOffset, cachedData });
  } catch (error) {
    const line = Number(/:(\d+)\n/.exec(String((error as Error).stack))?.[1] ?? 1);
    const frames = [{ function: null, file: `#${handle}`, line, column: 1 }];
    return { failure: { name: "SyntaxError", message: (error as Error).message, diff: null, hint: null, frames } };
  }
  code.make = code.script.runInThisContext();
  if (code.probes) code.hits = new Uint8Array(code.probes[1]);
  if (code.counters !== null) code.counts = new Float64Array(code.counters);
  return code;
}

export function forget(handles: number[]): void {
  for (const handle of handles) compiled.delete(handle);
}

export function saveCode(handles: number[]): void {
  for (const handle of handles) {
    const code = compiled.get(handle);
    if (code && "script" in code && code.script)
      send({ kind: "code", module: handle }, [code.script.createCachedData()]);
  }
  send({ kind: "done", retire: false });
}
