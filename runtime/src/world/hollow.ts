// A `net.Socket` with no connection behind it, for code that insists on one.
import type net from "node:net";

type Piece = { chunk: string | Uint8Array; encoding: BufferEncoding };

const { Buffer } = globalThis;

/** What is written to the socket goes to `write`, and its end to `end`. It stays unconnected until `connected`. */
export function hollow(socket: net.Socket, write: (bytes: Uint8Array[]) => void, end: () => void): net.Socket {
  const writev = (pieces: Piece[], done: () => void): void => {
    write(pieces.map(({ chunk, encoding }) => (typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk)));
    done();
  };
  return Object.assign(socket.once("close", end), {
    connecting: true,
    _write: (chunk: Piece["chunk"], encoding: BufferEncoding, done: () => void) => writev([{ chunk, encoding }], done),
    _writev: writev,
    _read() {},
    _final: (done: () => void) => (end(), done()),
    ref: () => socket,
    unref: () => socket,
  });
}

export function connected(socket: net.Socket): void {
  Object.assign(socket, { connecting: false }).emit("connect");
  socket.emit("ready");
}

/** The other side has hung up. */
export function hungUp(socket: net.Socket): void {
  socket.push(null);
  socket.read(0);
}
