// The server that the browser talks to. It holds each request until the worker has answered it.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { Route } from "playwright-core";
import type { Asked, Reply } from "../../browser/orders";

export const TAB_HEADER = "x-greenroom-tab";

/** One tab's requests. */
export class Traffic {
  /** Those that the worker has heard of, and whose answers have not ended. */
  readonly held = new Set<number>();
  private readonly sinks = new Map<number, (reply: Reply) => void>();
  private readonly fresh: Asked[] = [];
  private lastId = 0;
  private wake = (): void => {};

  arrival(): Promise<void> {
    return new Promise((resolve) => (this.fresh.length > 0 ? resolve() : (this.wake = resolve)));
  }

  take(): Asked[] {
    return this.fresh.splice(0);
  }

  reply(replies: Reply[]): void {
    for (const reply of replies) {
      this.sinks.get(reply.id)?.(reply);
      if (reply.ending) this.forget(reply.id);
      else if (this.sinks.has(reply.id)) this.held.add(reply.id);
    }
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [url, destination] = [`http://${request.headers.host}${request.url}`, request.headers["sec-fetch-dest"]];
    const body = String(await buffer(request));
    const id = this.add(
      { method: request.method ?? "GET", url, destination: destination ?? "empty", body },
      (reply) => {
        // Chromium would send a request again if a connection that it had used before were closed on it.
        const own = ["connection", "close", "cache-control", "no-cache"];
        if (reply.head) response.writeHead(reply.head.status, [...reply.head.headers.flat(), ...own]).flushHeaders();
        if (reply.base64) response.write(Buffer.from(reply.base64, "base64"));
        if (reply.ending) response[reply.ending === "done" ? "end" : "destroy"]();
      },
    );
    response.on("close", () => this.forget(id));
  }

  /** A request to another host never leaves the browser, but a mock may have answered it in the session. */
  intercept(route: Route): void {
    const request = route.request();
    const destination = /^(fetch|xhr|eventsource|ping)$/.test(request.resourceType())
      ? "empty"
      : request.resourceType();
    const [chunks, asked] = [[] as Buffer[], { method: request.method(), url: request.url(), destination }];
    let head: Reply["head"];
    this.add({ ...asked, body: request.postData() ?? "" }, (reply) => {
      head ??= reply.head;
      chunks.push(Buffer.from(reply.base64 ?? "", "base64"));
      if (!reply.ending) return;
      const answer = {
        status: head?.status,
        headers: Object.fromEntries(head?.headers ?? []),
        body: Buffer.concat(chunks),
      };
      (reply.ending === "done" ? route.fulfill(answer) : route.abort()).catch(() => {});
    });
  }

  private add(asked: Omit<Asked, "id">, sink: (reply: Reply) => void): number {
    this.sinks.set(++this.lastId, sink);
    this.fresh.push({ ...asked, id: this.lastId });
    this.wake();
    return this.lastId;
  }

  private forget(id: number): void {
    this.sinks.delete(id);
    this.held.delete(id);
  }
}

export class Loopback {
  /** By a name that only the tab's own requests carry, and that no other program on the machine can guess. */
  readonly tabs = new Map<string, Traffic>();
  private readonly server = createServer((request, response) => {
    const traffic = this.tabs.get(String(request.headers[TAB_HEADER]));
    if (traffic) traffic.serve(request, response).catch(() => response.destroy());
    else response.writeHead(404).end();
  });

  static listen(): Promise<Loopback> {
    const loopback = new Loopback();
    return new Promise((resolve) => loopback.server.listen(0, "127.0.0.1", () => resolve(loopback)));
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }
}
