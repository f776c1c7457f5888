// Throwaway projects. Every measurement runs in one, so an installed suite is never edited and no cache is shared.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { stopServer } from "./runners.mjs";

const CACHES = new Set([".vite", ".vite-temp", ".cache"]);
const NOT_SOURCES = new Set(["node_modules", ".greenroom", ".git"]);

const existing = new Set();
process.on("exit", () => existing.forEach(remove));

/** Gives `use` the folder of an empty project that has the suite's dependencies, and removes it afterwards. */
export async function withProject(suite, use) {
  // The report lies beside the project, where no watcher sees it.
  const parent = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "greenroom-project-")));
  const cwd = path.join(parent, suite.name);
  fs.mkdirSync(cwd);
  existing.add(cwd);
  try {
    linkTree(path.join(suite.folder, "node_modules"), path.join(cwd, "node_modules"));
    return await use(cwd);
  } finally {
    remove(cwd);
  }
}

/** Likewise, for a copy of the suite in a git repository of its own. */
export function withCopy(suite, use) {
  return withProject(suite, (cwd) => {
    for (const name of fs.readdirSync(suite.folder).filter((entry) => !NOT_SOURCES.has(entry))) {
      fs.cpSync(path.join(suite.folder, name), path.join(cwd, name), { recursive: true });
    }
    commit(cwd);
    return use(cwd);
  });
}

export const reportFile = (cwd) => path.join(cwd, "../report.json");

/** The peers' `--changed` compares with the last commit. */
export function commit(cwd) {
  const settings = ["user.name=bench", "user.email=bench@example.com", "commit.gpgsign=false", "gc.auto=0"];
  const git = (...args) =>
    execFileSync("git", [...settings.flatMap((each) => ["-c", each]), ...args], { cwd, stdio: "pipe" });
  fs.writeFileSync(path.join(cwd, ".gitignore"), "node_modules\n.greenroom\n");
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--allow-empty", "--no-verify", "--message=Unchanged");
}

function remove(cwd) {
  existing.delete(cwd);
  stopServer(cwd);
  fs.rmSync(path.dirname(cwd), { recursive: true, force: true, maxRetries: 3 });
}

/** Hard links, because runners resolve a symbolic link and would then treat the packages as outside the project. */
function linkTree(from, to) {
  fs.mkdirSync(to);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    if (CACHES.has(entry.name)) continue;
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.isDirectory()) linkTree(source, target);
    else if (entry.isSymbolicLink()) fs.symlinkSync(destination(source), target);
    else linkOrCopy(source, target);
  }
}

/** A link that leaves node_modules, as an example's does to greenroom itself, must lead there from the copy too. */
function destination(link) {
  const resolved = path.resolve(path.dirname(link), fs.readlinkSync(link));
  return resolved.includes("/node_modules/") ? fs.readlinkSync(link) : resolved;
}

function linkOrCopy(source, target) {
  try {
    fs.linkSync(source, target);
  } catch (error) {
    if (error.code !== "EXDEV" && error.code !== "EPERM") throw error;
    fs.copyFileSync(source, target);
  }
}
