// Node's own web classes. A test file's environment may have replaced the globals of these names with a DOM's.
import { kit } from "./kit";

export const {
  AbortController,
  AbortSignal,
  Event,
  EventTarget,
  FormData,
  Headers,
  Request,
  Response,
  URL,
  URLSearchParams,
} = kit.nodeClasses();

export type AbortController = globalThis.AbortController;
export type AbortSignal = globalThis.AbortSignal;
export type Event = globalThis.Event;
export type EventTarget = globalThis.EventTarget;
export type FormData = globalThis.FormData;
export type Headers = globalThis.Headers;
export type Request = globalThis.Request;
export type Response = globalThis.Response;
