// Source lines for messages. They are looked up only when one is written.
import { relative } from "node:path";
import type { Frame } from "../protocol";
import { kit } from "./kit";

const BUILDS = "/.greenroom/cache/builds/";
/** The source file behind each position in a bundle that has been asked about. */
const sources = new Map<string, string>();

/** The innermost line of the project's own code in a stack, as `file:line`. */
export function placeOf(origin: Error | undefined, root: string): string | undefined {
  for (const { file, line, column } of kit.framesOf(origin?.stack ?? "")) {
    const code = file.startsWith("#") ? kit.compile(Number(file.slice(1))) : undefined;
    if (!code || "failure" in code || !(code.probes || code.id.includes(BUILDS))) continue;
    const frame = kit.ask<Frame | null>({ kind: "locate", module: code.handle, line, column });
    if (!frame || frame.file.includes("/node_modules/")) continue;
    // A result that quotes a line is out of date once a comment has moved it.
    kit.reading("content", frame.file);
    return `${relative(root, frame.file)}:${frame.line}`;
  }
  return undefined;
}

/** The file of the code that called `callee`. */
export function callerOf(callee: Function): string {
  const [site] = kit.callSites(callee, 1);
  const file = site?.getFileName() ?? "";
  if (!file.includes(BUILDS)) return file;
  const [line, column] = [site.getLineNumber() ?? 1, site.getColumnNumber() ?? 1];
  const key = `${file}:${line}:${column}`;
  if (!sources.has(key)) {
    const frame = kit.ask<Frame | null>({ kind: "locate", module: kit.handlesByFile.get(file) ?? 0, line, column });
    sources.set(key, frame ? `${frame.file}#page` : file);
  }
  return sources.get(key) as string;
}
