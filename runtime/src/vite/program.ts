// The program, as the Vite plugin runs it.
import { type ChildProcess, spawn, type StdioOptions } from "node:child_process";
import { fileURLToPath } from "node:url";

/** From runtime/dist, where this is bundled. It finds the program in a checkout and in a package alike. */
const PROGRAM = fileURLToPath(new URL("../../bin/greenroom", import.meta.url));

export function start(args: string[], cwd: string, stdio: StdioOptions): ChildProcess {
  // Vite has set these for itself. Tests that saw them would run React's production build.
  const { NODE_ENV: _, VITE_USER_NODE_ENV: __, ...env } = process.env;
  return spawn(PROGRAM, args, { cwd, env, stdio });
}
