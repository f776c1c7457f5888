// The server's answers to a session, kept for the browser that follows it. So the server, the database and mocks
// hear each request once, and the test's own assertions about them hold at every level.
import { type Asked, callPath, type Reply } from "../../browser/orders";
import type { Export } from "../../mocks/functions";
import type { Receiver } from "../../mocks/model";
import { Response } from "../node-classes";
import { ORIGIN } from "../tab";
import { literal } from "./files";

export class Exchange {
  head?: Reply["head"];
  ending?: Reply["ending"];
  /** The browser's request, once it has made this one too. */
  claimant?: number;
  private chunks: Uint8Array[] = [];
  private sent = { head: false, ending: false };

  constructor(
    readonly method: string,
    readonly url: string,
    readonly body: string,
  ) {}

  write(chunk: Uint8Array): void {
    this.chunks.push(chunk);
  }

  /** Gives the page an answer like this one, and keeps what the page reads of it. */
  keep(response: Response): Response {
    const headers = [...response.headers].filter(
      ([name]) => !/^(content-length|transfer-encoding|connection)$/.test(name),
    );
    this.head = { status: response.status, headers };
    if (!response.body) return ((this.ending = "done"), response);
    const reader = response.body.getReader();
    const pull = async (controller: ReadableStreamDefaultController): Promise<void> => {
      const { done, value } = await reader.read().catch((error) => ((this.ending = "failed"), Promise.reject(error)));
      if (done) this.ending ??= "done";
      else this.write(Buffer.from(value));
      return done ? controller.close() : controller.enqueue(value);
    };
    const cancel = (reason: unknown): Promise<void> => ((this.ending ??= "done"), reader.cancel(reason));
    // It reads ahead, so that an answer whose body the page ignores still ends.
    return new Response(new ReadableStream({ pull, cancel }, { highWaterMark: 64 }), response);
  }

  /** What the browser has not been sent yet. */
  news(): Reply[] {
    const { claimant: id, sent } = this;
    const [head, ending] = [sent.head ? undefined : this.head, sent.ending ? undefined : this.ending];
    if (id === undefined || (!head && !ending && this.chunks.length === 0)) return [];
    this.sent = { head: Boolean(this.head), ending: Boolean(this.ending) };
    return [{ id, head, ending, base64: Buffer.concat(this.chunks.splice(0)).toString("base64") }];
  }
}

export class Recording {
  private open: Exchange[] = [];
  /** Those that the page gave up, which the browser may never have sent. */
  private readonly abandoned = new WeakSet<Exchange>();

  add(method: string, url: string, body: string): Exchange {
    const exchange = new Exchange(method, url.split("#")[0], body);
    this.open.push(exchange);
    return exchange;
  }

  async record(request: Request, body: ArrayBuffer | undefined, send: () => Promise<Response>): Promise<Response> {
    const exchange = this.add(request.method, request.url, new TextDecoder().decode(body));
    request.signal.addEventListener("abort", () => this.abandoned.add(exchange));
    try {
      return exchange.keep(await send());
    } catch (error) {
      if (!request.signal.aborted) exchange.ending = "failed";
      throw error;
    }
  }

  /** A call of a mocked function is a request too. Each line of its answer is code that tells a receiver something. */
  recordCall({ id, name }: Export, args: string, isStream: boolean, receiver: Receiver): Receiver {
    const exchange = this.add("POST", ORIGIN + callPath(id, name), args);
    exchange.head = { status: 200, headers: [["content-type", "text/javascript; charset=utf-8"]] };
    const tell = (code: string, isLast: boolean): void => {
      exchange.write(Buffer.from(`receiver.${code}\n`));
      if (isLast) exchange.ending = "done";
    };
    return {
      give: (value) => (tell(`give(${literal(value)})`, !isStream), receiver.give(value)),
      fail: (error) => (tell(`fail(${literal(error)})`, true), receiver.fail(error)),
      end: () => (exchange.ending ?? tell("end()", true), receiver.end()),
    };
  }

  /** Bodies may hold what each side makes up for itself, so they only choose among requests that are otherwise alike. */
  claim({ id, method, url, body }: Asked): boolean {
    const alike = this.open.filter((it) => it.claimant === undefined && it.method === method && it.url === url);
    const wanted = alike.filter((it) => !this.abandoned.has(it));
    const exchange = wanted.find((it) => it.body === body) ?? wanted[0] ?? alike[0];
    if (exchange) exchange.claimant = id;
    return exchange !== undefined;
  }

  news(): Reply[] {
    const replies = this.open.flatMap((exchange) => exchange.news());
    this.open = this.open.filter(({ claimant, ending }) => claimant === undefined || !ending);
    return replies;
  }

  /** What the session sent that could change something, and the browser has not. */
  unclaimed(): Exchange[] {
    return this.open.filter((it) => it.claimant === undefined && it.method !== "GET" && !this.abandoned.has(it));
  }

  /** An answer from an earlier step must not be taken for the answer to a later request. */
  endStep(): void {
    this.open = this.open.filter(({ claimant }) => claimant !== undefined);
  }
}
