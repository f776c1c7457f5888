// The global `fetch`, behind a switch. A mocking library keeps the function that it found and passes on to it what
// it does not answer, and this is how such a request of a session's still ends at the app's own server.
import { subscribe } from "node:diagnostics_channel";
import type http from "node:http";
import type { HttpCall } from "../protocol";
import { adopting, watchValue } from "./guard";

const nodeFetch = globalThis.fetch;
const [CALLS_LIMIT, URL_LIMIT] = [50, 300];

export const withoutCredentials = (url: string): string =>
  url
    .slice(0, URL_LIMIT * 10)
    .replace(/(?<=\/\/)[^/]*@|[?#].*/gs, "")
    .slice(0, URL_LIMIT);

export const network = {
  route: undefined as (() => ((request: Request) => Promise<Response>) | undefined) | undefined,
  /** Answers for a typed mock of the contract, if the request is for one. */
  mocked: undefined as ((...values: Parameters<typeof nodeFetch>) => Promise<Response> | undefined) | undefined,
  /** Records or replays what would otherwise go to Node's own `fetch`, which it is given. */
  outside: undefined as
    | ((fetch: typeof nodeFetch, ...values: Parameters<typeof nodeFetch>) => Promise<Response>)
    | undefined,
  /** The running test's requests. */
  calls: (): HttpCall[] | undefined => undefined,
  /** Lists a request in the running test's result. */
  note(method: string, url: string, answer: Promise<Response>): Promise<Response> {
    const call = list(method, url);
    return answer.then((response) => ((call.status = response.status), response));
  },
  fetch(...values: Parameters<typeof nodeFetch>): Promise<Response> {
    const deliver = network.route?.();
    if (deliver) return deliver(new Request(...values));
    const [input, init] = values as [Partial<Request> | undefined, RequestInit?];
    const answer = network.mocked?.(...values) ?? network.outside?.(nodeFetch, ...values) ?? nodeFetch(...values);
    return network.note(
      String(init?.method ?? input?.method ?? "GET").toUpperCase(),
      String(input?.url ?? input),
      answer,
    );
  },
};

globalThis.fetch = network.fetch;

function list(method: string, url: string): HttpCall {
  const call: HttpCall = { method, url: withoutCredentials(url), status: null };
  const calls = network.calls() ?? [];
  if (calls.push(call) > CALLS_LIMIT) calls.shift();
  return call;
}

type Exchange = { request: http.ClientRequest & { agent?: http.Agent }; response: http.IncomingMessage };
const listed = new WeakMap<http.ClientRequest, HttpCall>();

// A request with no agent has been given a socket, as is one that fixtures pass on.
subscribe("http.client.request.start", (message) => {
  const { request } = message as Exchange;
  const site = request.path.startsWith("/") ? `${request.protocol}//${request.getHeader("host") ?? request.host}` : "";
  if (request.agent) listed.set(request, list(request.method, site + request.path));
});
subscribe("http.client.response.finish", (message) => {
  const { request, response } = message as Exchange;
  Object.assign(listed.get(request) ?? {}, { status: response.statusCode });
});

const WEB = [
  "AbortController",
  "AbortSignal",
  "Event",
  "EventTarget",
  "FormData",
  "Headers",
  "Request",
  "Response",
  "URL",
  "URLSearchParams",
] as const;
const descriptors = WEB.map((name) => Object.getOwnPropertyDescriptor(globalThis, name) as PropertyDescriptor);

/** Node's own classes, whatever a test's environment has put in their place. */
export function nodeClasses(): Pick<typeof globalThis, (typeof WEB)[number]> {
  const entries = WEB.map((name, index) => {
    const present = Object.getOwnPropertyDescriptor(globalThis, name);
    // Node's getter replaces itself on the global object.
    const value: unknown = adopting(() => descriptors[index].get?.call(globalThis)) ?? descriptors[index].value;
    if (present) Object.defineProperty(globalThis, name, present);
    watchValue(value);
    return [name, value];
  });
  return Object.fromEntries(entries);
}
