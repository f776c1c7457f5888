// Notes the code that learns where it runs, whose result would not hold at another path or for another user.
import os from "node:os";
import { callSites, isRuntimeFile } from "../failure";
import { precede, seen } from "./seen";

const DEPTH = 8;
let isExcused = (_file: string): boolean => true;

function callers(callee: Function): string[] {
  return callSites(callee, DEPTH)
    .map((site) => site.getFileName() ?? "node:")
    .filter((file) => !file.startsWith("node:"));
}

/** `excuses` names the libraries that keep what they learn to themselves. */
export function watchWorkingFolder(excuses: (file: string) => boolean): void {
  isExcused = excuses;
  const original = process.cwd;
  // `path.resolve` and `pathToFileURL` come through here too.
  process.cwd = function cwd(): string {
    if (!seen.isPlaced && seen.isOn) {
      const [file = ""] = callers(cwd);
      // A spy that calls through is the runtime's code too.
      seen.isPlaced = process.cwd !== cwd || (!isRuntimeFile(file) && !isExcused(file));
    }
    return original.call(process);
  };
}

/** A whole path may have come from a variable or a file, and then would not move with the project. */
export function noteWholePath(): void {
  if (seen.isPlaced || !seen.isOn) return;
  seen.isPlaced = !isExcused(callers(noteWholePath).find((file) => !isRuntimeFile(file)) ?? "");
}

/** The same, for what code gives to `import()` or `require`. */
export function noteSpecifier(specifier: string): void {
  if (/^(\/|file:)/.test(specifier)) seen.isPlaced = true;
}

/** Node reads these variables without going through `process.env`. */
export function watchUserFolders(): void {
  const read = (names: string[]) => (): void => names.forEach((name) => void process.env[name]);
  precede(os, "homedir", read(["HOME"]));
  precede(os, "userInfo", read(["HOME", "USER"]));
  precede(os, "tmpdir", read(["TMPDIR", "TMP", "TEMP"]));
}
