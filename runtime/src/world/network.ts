// The global `fetch`, behind a switch. A mocking library keeps the function that it found and passes on to it what
// it does not answer, and this is how such a request of a session's still ends at the app's own server.
import { adopting, watchValue } from "./guard";

const nodeFetch = globalThis.fetch;

export const network = {
  route: undefined as (() => ((request: Request) => Promise<Response>) | undefined) | undefined,
  /** Answers for a typed mock of the contract, if the request is for one. */
  mocked: undefined as ((...values: Parameters<typeof nodeFetch>) => Promise<Response> | undefined) | undefined,
  fetch(...values: Parameters<typeof nodeFetch>): Promise<Response> {
    const deliver = network.route?.();
    return deliver ? deliver(new Request(...values)) : (network.mocked?.(...values) ?? nodeFetch(...values));
  },
};

globalThis.fetch = network.fetch;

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
