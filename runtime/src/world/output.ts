// Sends what tests print to the engine, under the name of the test that printed it.
import { Console } from "node:console";
import { send } from "../engine";
import type { Stream } from "../protocol";

let streams: Partial<Record<Stream, NodeJS.WritableStream>> = {};

export function captureOutput(currentKey: () => string | null): void {
  const print = (stream: Stream, text: string): void =>
    send({ kind: "printed", key: currentKey(), output: { stream, text } });
  const sink = (stream: Stream): NodeJS.WritableStream => ({ write: (text: string) => print(stream, text) }) as never;
  globalThis.console = Object.assign(
    new Console({ stdout: sink("stdout"), stderr: sink("stderr"), ignoreErrors: false, colorMode: false }),
    { Console },
  );

  function open(stream: Stream): NodeJS.WritableStream {
    const { Writable } = require("node:stream") as typeof import("node:stream");
    const writable = new Writable({ write: (chunk, _, done) => (print(stream, String(chunk)), done()) });
    return Object.assign(writable, { fd: stream === "stdout" ? 1 : 2, _isStdio: true });
  }
  for (const stream of ["stdout", "stderr"] as const) {
    Object.defineProperty(process, stream, {
      get: () => (streams[stream] ??= open(stream)),
      enumerable: true,
      configurable: true,
    });
  }
}

/** The next unit gets streams that no test has patched. */
export function forgetStreams(): void {
  streams = {};
}
