// Makes a fetch handler of whatever the `server` module exports.
import type http from "node:http";
import type { Duplex } from "node:stream";
import { errorOf } from "../kit";
import { Response, URL } from "../node-classes";

export type Handler = (request: Request) => Promise<Response>;

interface Exported {
  fetch?(request: Request): Promise<Response>;
  /** Fastify's. */
  ready?(): Promise<unknown>;
  routing?: http.RequestListener;
  /** Koa's. */
  callback?(): http.RequestListener;
  /** Express's. */
  handle?: unknown;
  /** An `http.Server`'s. */
  emit?(event: string, ...values: unknown[]): unknown;
}

/** A fetch handler may take a second argument as well, and only its name tells the two kinds apart. */
const takesResponse = (handler: Function): boolean =>
  handler.length > 1 && !/^[^(]*\([^,]*,\s*(_*(env|ctx|context|info|server|platform)\b|\{)/.test(String(handler));

export async function handlerOf(exported: unknown): Promise<Handler> {
  const server = Object(await exported) as Exported;
  if (server.fetch) return async (request) => server.fetch?.(request) as Promise<Response>;
  if (server.routing) return (await server.ready?.(), overHttp(server.routing));
  if (server.callback) return overHttp(server.callback());
  if (typeof server === "function")
    return takesResponse(server) ? overHttp(server as http.RequestListener) : (server as Handler);
  if (server.emit) return overHttp((...pair) => server.emit?.("request", ...pair));
  throw errorOf({
    message: "the `server` module's default export is not a server",
    hint: "export a fetch handler, an object with `fetch`, or a Node request listener such as an Express app",
  });
}

/** Node's own client and server speak HTTP over a pair of streams, so a listener gets real requests and no port. */
function overHttp(listener: http.RequestListener): Handler {
  const { createServer } = require("node:http") as typeof http;
  // Mocking libraries replace the class that `node:http` exports, and this request has been past them already.
  const { ClientRequest } = require("node:_http_client") as typeof http;
  const { Readable, duplexPair } = require("node:stream") as typeof import("node:stream");
  return async (request) => {
    const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
    const [near, far] = duplexPair().map(asSocket);
    near.once("close", () => far.destroy());
    far.once("close", () => near.push(null));
    const { pathname, search } = new URL(request.url);
    return new Promise((resolve, reject) => {
      createServer(async (...pair) => {
        try {
          await listener(...pair);
        } catch (error) {
          reject(error);
        }
      }).emit("connection", far);
      const options = { method: request.method, path: pathname + search, headers: Object.fromEntries(request.headers) };
      const sent = new ClientRequest({ ...options, signal: request.signal, createConnection: () => near as never });
      sent.on("error", reject).end(body);
      sent.on("response", (answer: http.IncomingMessage) => {
        const { statusCode: status = 500, statusMessage: statusText, headersDistinct } = answer;
        const headers = Object.entries(headersDistinct).flatMap(([name, all = []]) => all.map((it) => [name, it]));
        const stream = [204, 205, 304].includes(status) ? (answer.resume(), null) : Readable.toWeb(answer);
        resolve(new Response(stream as ReadableStream | null, { status, statusText, headers: headers as never }));
      });
    });
  };
}

function asSocket(stream: Duplex): Duplex {
  const itself = (): Duplex => stream;
  const methods = { setTimeout: itself, setNoDelay: itself, setKeepAlive: itself, ref: itself, unref: itself };
  return Object.assign(stream, methods, { remoteAddress: "127.0.0.1", remoteFamily: "IPv4", localPort: 3000 });
}
