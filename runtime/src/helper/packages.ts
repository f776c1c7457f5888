// The project's own build tools, wherever its package manager has put them.
import fs from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";

export const requireFrom = (folder: string): NodeJS.Require => createRequire(`${folder}/index.js`);

/** The folder of the last of `names`. pnpm keeps a package where only the one before it can find it. */
export function packageFolder(root: string, ...names: string[]): string | undefined {
  let [folder, found]: [string, string | undefined] = [root, undefined];
  for (const name of names) {
    try {
      found = folder = dirname(requireFrom(folder).resolve(`${name}/package.json`));
    } catch {
      found = undefined;
    }
  }
  return found;
}

export function vitestMajor(root: string): number {
  const folder = packageFolder(root, "vitest");
  return folder ? Number.parseInt(JSON.parse(fs.readFileSync(`${folder}/package.json`, "utf8")).version) : 4;
}
