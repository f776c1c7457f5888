// Source lines for messages. They are looked up only when one is written.
import { relative } from "node:path";
import type { Frame } from "../protocol";
import { kit } from "./kit";

/** The innermost line of the project's own code in a stack, as `file:line`. */
export function placeOf(origin: Error | undefined, root: string): string | undefined {
  for (const { file, line, column } of kit.framesOf(origin?.stack ?? "")) {
    const code = file.startsWith("#") ? kit.compile(Number(file.slice(1))) : undefined;
    if (!code || "failure" in code || !code.probes) continue;
    const frame = kit.ask<Frame | null>({ kind: "locate", module: code.handle, line, column });
    if (!frame) continue;
    // A result that quotes a line is out of date once a comment has moved it.
    kit.reading("content", frame.file);
    return `${relative(root, frame.file)}:${frame.line}`;
  }
  return undefined;
}

/** The file of the code that called `callee`. */
export const callerOf = (callee: Function): string => kit.callSites(callee, 1)[0]?.getFileName() ?? "";
