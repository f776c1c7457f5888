// The blocking channel to the engine. It is not on the event loop, so it never keeps the loop alive.
import fs from "node:fs";
import type { Command, Message } from "../protocol";

const DESCRIPTOR = 3;
// Tests replace these, and the channel must go on working.
const { read, readSync, writeSync } = fs;
const { parse, stringify } = JSON;
const { Buffer } = globalThis;
const exit = (process as NodeJS.Process & { reallyExit(code: number): never }).reallyExit.bind(process);

let inbox = Buffer.allocUnsafeSlow(1 << 20);
let [start, end] = [0, 0];
let outbox: Uint8Array[] = [];

/** Queues a message to go with the next that is sent, which spares the engine being woken for it. */
export function post(message: Message, raw: Uint8Array[] = []): void {
  // Half of a surrogate pair would not be JSON to the engine.
  const json = stringify(message).replace(/(?<!\\)((?:\\\\)*)\\ud[89a-f]../g, "$1\uFFFD");
  const length = Buffer.byteLength(json);
  const frame = Buffer.allocUnsafe(8 + length);
  frame.writeUInt32LE(length, 0);
  frame.writeUInt32LE(
    raw.reduce((sum, part) => sum + part.length, 0),
    4,
  );
  frame.write(json, 8);
  outbox.push(frame);
  for (const part of raw) outbox.push(part);
}

export function send(message: Message, raw?: Uint8Array[]): void {
  post(message, raw);
  const bytes = outbox.length === 1 ? outbox[0] : Buffer.concat(outbox);
  outbox = [];
  for (let sent = 0; sent < bytes.length;) sent += orLeave(() => writeSync(DESCRIPTOR, bytes, sent));
}

/** A command that the engine sent before this process had asked for its runtime. */
let early: Command | undefined;

export function nextCommand(): Command {
  const command = early ?? nextFrame<Command>()[0];
  early = undefined;
  return command;
}

/** The answer to a question. Its raw bytes are valid until the next frame is read. */
export function receive<T>(): [value: T, raw: Buffer] {
  const frame = nextFrame<T>();
  if (!(frame[0] as Command | null)?.kind) return frame;
  early = frame[0] as Command;
  return nextFrame();
}

function nextFrame<T>(): [value: T, raw: Buffer] {
  fill(8);
  const [length, rawLength] = [inbox.readUInt32LE(start), inbox.readUInt32LE(start + 4)];
  fill(8 + length + rawLength);
  const rawStart = start + 8 + length;
  const value: T = parse(inbox.toString("utf8", start + 8, rawStart));
  start = rawStart + rawLength;
  return [value, inbox.subarray(rawStart, start)];
}

/** Waits for the next frame without blocking the event loop. */
export async function readable(): Promise<void> {
  if (start < end) return;
  [start, end] = [0, 0];
  end = await new Promise((resolve) =>
    read(DESCRIPTOR, inbox, 0, inbox.length, null, (_, length) => resolve(length || exit(0))),
  );
}

export function ask<T>(message: Message): T {
  send(message);
  return receive<T>()[0];
}

function fill(length: number): void {
  if (start === end) start = end = 0;
  if (start + length > inbox.length) {
    const roomier = Buffer.allocUnsafeSlow(Math.max(length, inbox.length));
    [inbox, start, end] = [roomier, 0, inbox.copy(roomier, 0, start, end)];
  }
  while (end - start < length)
    end += orLeave(() => readSync(DESCRIPTOR, inbox, end, inbox.length - end, null) || exit(0));
}

/** With the engine gone there is nothing left to do. A signal only interrupts the call. */
function orLeave(transfer: () => number): number {
  try {
    return transfer();
  } catch (error) {
    if (error instanceof RangeError) throw error;
    return (error as NodeJS.ErrnoException).code === "EINTR" ? 0 : exit(1);
  }
}
