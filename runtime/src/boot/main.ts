// What Node is started with. It is kept small, because all else is loaded through the engine with V8's code cached.
import { writeSync } from "node:fs";
import * as channel from "./channel";
import * as code from "./code";
import { withDefaultFlags } from "./flags";

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  writeSync(2, `greenroom needs Node 20.19 or newer, but ${process.execPath} is ${process.version}\n`);
  process.exit(1);
}

const main = Number(process.argv.pop());
const boot = { ...channel, ...code, main, withDefaultFlags };
export type Boot = typeof boot;

const runtime = code.compile(main);
if ("failure" in runtime) throw new Error(runtime.failure.message);
withDefaultFlags(() => runtime.make?.(boot)({}, require, { exports: {} }, runtime.id, __dirname));
