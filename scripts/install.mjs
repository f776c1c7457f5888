// Installs the packages of each folder named, unless they are newer than its lockfile.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

for (const cwd of process.argv.slice(2)) {
  if (changedAt(`${cwd}/node_modules/.package-lock.json`) > changedAt(`${cwd}/package-lock.json`)) continue;
  execFileSync("npm", ["ci", "--no-audit", "--no-fund", "--loglevel=error"], { cwd, stdio: "inherit" });
}
