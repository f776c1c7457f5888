// Makes what the npm package holds and git does not: the bundled runtime, the program and the licences.
//
// GREENROOM_PROGRAM names a program that is already built for this machine. Other platforms' programs go into the
// package as they lie in prebuilt/.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { notices } from "./licences.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const [PREBUILT, NOTICES] = ["prebuilt", "THIRD-PARTY-LICENSES.txt"].map((name) => path.join(ROOT, name));

/** Cargo says where it has put the program, which its configuration may change. */
function buildProgram() {
  const options = { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", "inherit"] };
  const flags = ["build", "--release", "--locked", "--message-format=json-render-diagnostics"];
  const messages = execFileSync("cargo", flags, options).trim().split("\n");
  return messages.map((line) => JSON.parse(line)).find(({ executable }) => executable).executable;
}

async function stage() {
  if (spawnSync("cargo", ["--version"]).status !== 0) {
    console.error("error: building greenroom from its source needs Rust 1.95, and `cargo` does not run here");
    console.error("hint: get it from https://rustup.rs, or install a package that `npm pack` has made");
    process.exit(2);
  }
  const { bundled } = await import("../runtime/build.mjs");
  // As `uname -sm` names it, which is how bin/greenroom finds it.
  const folder = path.join(PREBUILT, `${os.type()}-${os.machine()}`);
  const program = process.env.GREENROOM_PROGRAM ?? buildProgram();
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(program, path.join(folder, "greenroom"));
  for (const platform of fs.readdirSync(PREBUILT)) fs.chmodSync(path.join(PREBUILT, platform, "greenroom"), 0o755);
  fs.writeFileSync(NOTICES, notices(ROOT, bundled));
}

const event = process.env.npm_lifecycle_event;
// `prepare` is all that npm runs for a git dependency, but it also runs on each install in a checkout.
const isOwnInstall = event === "prepare" && `${process.env.INIT_CWD}/`.startsWith(ROOT);
if (event === "postpack") for (const made of [PREBUILT, NOTICES]) fs.rmSync(made, { recursive: true, force: true });
else if (!isOwnInstall) await stage();
