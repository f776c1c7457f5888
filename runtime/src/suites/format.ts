// Generated from crates/suites. Do not edit.
import type { JsonValue } from "../protocol";

export type Suite = { format: string, name: string, 
/**
 * The component to show, as in `./Counter.tsx#Counter`. Without it the app starts from its `index.html`.
 */
view?: string, cases: Array<Case>, };
export type Case = { name: string, 
/**
 * Where it is meant to run. The one supported target is `web`, and an empty list skips the case.
 */
targets?: Array<string>, 
/**
 * The address to start at.
 */
path?: string, 
/**
 * Who is signed in.
 */
session?: JsonValue, mocks?: Array<Mock>, steps: Array<Step>, };
export type Mock = { 
/**
 * An exported function, as in `./api.ts#createPost`, or an `operationId` of the contract.
 */
operation: string, 
/**
 * The exact arguments: an array for a function, and an object for the contract.
 */
args?: JsonValue, 
/**
 * What the call gives. For a stream it is the first value.
 */
result?: JsonValue, error?: Refusal, 
/**
 * How long the answer takes, on the case's clock.
 */
delayMs?: number, 
/**
 * Leaves the call waiting for a `respond` or `publish` step.
 */
manual?: boolean, };
export type Refusal = { 
/**
 * For the contract: a status that the operation declares, or a `code` that one of its errors lists.
 */
code: string | number, message?: string, 
/**
 * For the contract, the body of the response.
 */
payload?: JsonValue, };
export type Step = { "do": "click", query: Query, } | { "do": "blur", query: Query, } | { "do": "submit", query: Query, } | { "do": "type", query: Query, value: string | number | boolean | string[], } | { "do": "navigate", path: string, } | { "do": "back" } | { "do": "advance", ms: number, } | { "do": "respond", 
/**
 * Counts the calls that mocks have taken, from 0.
 */
request: number, result?: JsonValue, error?: Refusal, } | { "do": "publish", 
/**
 * Counts the calls that mocks have taken, from 0.
 */
request: number, value: JsonValue, } | { "do": "expect", query: Query, 
/**
 * How many match. Without it, at least one must.
 */
count?: number, text?: string, 
/**
 * A field's text, its chosen options, or whether it is checked.
 */
value?: JsonValue, disabled?: boolean, invalid?: boolean, } | { "do": "expect_state", 
/**
 * The component's name.
 */
owner: string, 
/**
 * The state's name, and any keys below it, as in `cart.items.0.title`.
 */
path: string, value: JsonValue, } | { "do": "expect_route", path: string, } | { "do": "expect_requests", operation: string, count: number, 
/**
 * Counts only the calls with these arguments.
 */
args?: JsonValue, 
/**
 * Counts only the calls that were, or were not, cancelled. A number says how many of them were.
 */
cancelled?: boolean | number, } | { "do": "expect_trace", kind: TraceKind, count: number, } | { "do": "dispose" } | { "do": "expect_clean" };
export type TraceKind = "render" | "action" | "request" | "timer" | "navigation";
export type Query = Description | string;
export type Description = { 
/**
 * An ARIA role, or `text` for any element that has text.
 */
role?: string, 
/**
 * The accessible name.
 */
name?: string, label?: string, text?: string, id?: string, 
/**
 * An ancestor: a query, or its id.
 */
within?: Query, 
/**
 * The control that is wired to the function of this name.
 */
handler?: string, 
/**
 * The field that is bound to the state of this name.
 */
state?: string, };
