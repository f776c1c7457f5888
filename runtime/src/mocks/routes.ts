// Mocks of the contract's operations, which answer requests before MSW or the app's server can see them.
import type { Meaning, Part } from "../protocol";
import { Request, Response, URL } from "../sessions/node-classes";
import type { Page } from "../sessions/page";
import { ORIGIN } from "../sessions/tab";
import type { Call, Operation, Place } from "./model";
import type { Script } from "./script";
import { canonical } from "./values";
import { ask, claimOf, meaningOf, verdictsOf } from "./vet";

type Route = Meaning & { kind: "route" };
type Reply = Meaning & { kind: "reply" };

const NO_BODY = new Set([204, 205, 304]);

function vet<Kind extends Meaning["kind"]>(id: string, part: Part, value: unknown, place: Place) {
  return meaningOf<Kind>(verdictsOf(ask([claimOf(id, part, value)]), place)[0], part, id, place);
}

/** Gives the variables of a path that fits the template. */
function matcherOf(template: string): (path: string) => [string, string][] | undefined {
  const pieces = template.split(/\{([^}]*)\}/);
  const source = pieces.map((piece, index) => (index % 2 ? "([^/]+)" : encodeURI(piece).replace(/[^\w/]/g, "\\$&")));
  const pattern = new RegExp(`^${source.join("")}/?$`);
  // A query string's decoder forgives a stray percent sign.
  const decode = (text: string): string =>
    new URL(`x:?=${text.replace(/[+&]/g, encodeURIComponent)}`).searchParams.get("") ?? text;
  return (path) =>
    pattern
      .exec(path)
      ?.slice(1)
      .map((value, index) => [pieces[2 * index + 1], decode(value)]);
}

class RouteOperation implements Operation {
  readonly route: Route;
  private readonly own: ReturnType<typeof matcherOf>[];
  private readonly rivals: ReturnType<typeof matcherOf>[];

  constructor(
    readonly name: string,
    place: Place,
  ) {
    this.route = vet<"route">(name, "operation", null, place);
    [this.own, this.rivals] = [this.route.paths.map(matcherOf), this.route.rivals.map(matcherOf)];
  }

  get isStream(): boolean {
    return this.route.stream !== null;
  }

  args(value: unknown, place: Place): string {
    return canonical(vet<"request">(this.name, "args", value, place).sent);
  }

  result(value: unknown, place: Place): Reply {
    return vet<"reply">(this.name, "result", value, place);
  }

  error(value: unknown, place: Place): Reply {
    return vet<"reply">(this.name, "error", value, place);
  }

  /** The variables of its path, if the request is for this operation. */
  match(method: string, path: string): [string, string][] | undefined {
    if (method !== this.route.method || this.rivals.some((matches) => matches(path))) return undefined;
    return this.own.map((matches) => matches(path)).find(Boolean);
  }
}

export class Routes {
  private readonly operations = new Map<string, RouteOperation>();

  constructor(private readonly script: Script) {}

  operation(id: string, place: Place): Operation {
    const operation = this.operations.get(id) ?? new RouteOperation(id, place);
    this.operations.set(id, operation);
    return operation;
  }

  /** Nothing, unless the request is for an operation that the test names. `pass` sends on one that has no mock. */
  answer(request: Request, page: Page | undefined, pass: () => Promise<Response>): Promise<Response> | undefined {
    const { pathname } = new URL(request.url);
    for (const operation of this.operations.values()) {
      const variables = operation.match(request.method, pathname);
      if (variables) return argsOf(request, variables).then((args) => this.call(operation, args, request, page, pass));
    }
    return undefined;
  }

  /** For the global `fetch`, which the test and the server use. A request that is not mocked is left untouched. */
  fetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response> | undefined {
    const given = input instanceof Request ? input : undefined;
    const [url, method] = [URL.parse(given?.url ?? String(input), ORIGIN), init?.method ?? given?.method ?? "GET"];
    const isMocked = (operation: RouteOperation): boolean =>
      this.script.isMocked(operation) && operation.match(method.toUpperCase(), url?.pathname ?? "") !== undefined;
    if (!url || ![...this.operations.values()].some(isMocked)) return undefined;
    const ended = (): Promise<never> => Promise.reject(new TypeError("fetch failed: its mock ended with its test"));
    return this.answer(new Request(given ?? url, init), undefined, ended);
  }

  private call(
    operation: RouteOperation,
    args: string,
    request: Request,
    page: Page | undefined,
    pass: () => Promise<Response>,
  ): Promise<Response> {
    const { script } = this;
    let call: Call;
    // Closing a page aborts its requests, and that is not the app cancelling them.
    const cancel = (): void => void (page?.isClosed ? (call.receiver = undefined) : script.cancel(call));
    const onAbort = (listener: () => void): void =>
      request.signal.aborted ? listener() : request.signal.addEventListener("abort", listener);
    if (!script.isMocked(operation)) {
      call = script.note(operation, args);
      onAbort(cancel);
      return pass().finally(() => (call.isAnswered = !operation.isStream));
    }
    return new Promise((resolve, reject) => {
      let stream: ReadableStreamDefaultController<Uint8Array> | undefined;
      const open = (): ReadableStreamDefaultController<Uint8Array> => {
        const headers = { "content-type": operation.route.stream as string };
        if (!stream) resolve(new Response(new ReadableStream({ start: (it) => (stream = it), cancel }), { headers }));
        return stream as ReadableStreamDefaultController<Uint8Array>;
      };
      let hasFailed = false;
      call = script.call(operation, args, {
        give: (reply) =>
          operation.isStream ? open().enqueue(chunkOf(reply as Reply)) : resolve(responseOf(reply as Reply)),
        fail(error) {
          hasFailed = true;
          if (stream) stream.error(new TypeError("network error"));
          else if (error instanceof Error) reject(error);
          else resolve(responseOf(error as Reply));
        },
        end: () => operation.isStream && !hasFailed && open().close(),
      });
      onAbort(() => (cancel(), stream?.error(request.signal.reason), reject(request.signal.reason)));
    });
  }
}

async function argsOf(request: Request, variables: [string, string][]): Promise<string> {
  const { searchParams } = new URL(request.url);
  const query = [...searchParams.keys()].map((name) => [name, searchParams.getAll(name).join(",")]);
  const parameters = Object.fromEntries([...query, ...variables]);
  const isForm = /form-(data|urlencoded)/.test(request.headers.get("content-type") ?? "");
  const body = request.body && (await (isForm ? request.clone().formData() : request.clone().text().then(parse)));
  return canonical(request.body ? { parameters, body } : { parameters });
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const textOf = ({ mediaType, body }: Reply): string =>
  typeof body === "string" && !mediaType?.includes("json") ? body : JSON.stringify(body);

function responseOf(reply: Reply): Response {
  const { status, mediaType } = reply;
  if (mediaType === null || NO_BODY.has(status)) return new Response(null, { status });
  return new Response(textOf(reply), { status, headers: { "content-type": mediaType } });
}

function chunkOf(reply: Reply): Uint8Array {
  const text = textOf(reply);
  const isEvent = reply.mediaType?.includes("event-stream");
  return Buffer.from(isEvent ? `data: ${text.replace(/\r\n?|\n/g, "\ndata: ")}\n\n` : `${text}\n`);
}
