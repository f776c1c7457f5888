// A suite's queries, and its steps that check something.
import type * as api from "greenroom";
import type { Call } from "../mocks/model";
import { brief, canonical, plain } from "../mocks/values";
import { collapse, describe } from "../sessions/describe";
import { isDisabled } from "../sessions/dom/visibility";
import { errorOf } from "../sessions/kit";
import { URL } from "../sessions/node-classes";
import type { Page } from "../sessions/page";
import { findAll } from "../sessions/query";
import type { Query, Step } from "./format";

type StepOf<Name extends Step["do"]> = Extract<Step, { do: Name }>;

const LISTED = 12;

export const failure = (message: string, hint?: string): Error => errorOf({ name: "AssertionError", message, hint });

function compare(subject: string, actual: unknown, expected: unknown): void {
  const [found, wanted] = [canonical(actual), canonical(expected)];
  if (found === wanted) return;
  const sides = Object(actual) === actual && { actual: plain(actual), expected: plain(expected) };
  throw Object.assign(failure(`${subject} is ${brief(found)}, and not ${brief(wanted)}`), sides);
}

export function checkCount(subject: string, lines: string[], expected: number, hint?: string): void {
  if (lines.length === expected) return;
  const listed = [...lines.slice(0, LISTED), ...(lines.length > LISTED ? [`and ${lines.length - LISTED} more`] : [])];
  throw failure([`expected ${expected} of ${subject}, and found ${lines.length}`, ...listed].join("\n  "), hint);
}

/** The format adds two things to a session's queries: the role `text`, and an id as `within`. */
export function queryOf(page: Page, query: Query): api.Query {
  if (typeof query === "string") return query;
  const { within, ...rest } = query;
  const { role, name, ...others } = rest;
  const own = role === "text" ? { text: name ?? /\S/, ...others } : rest;
  if (within === undefined) return own;
  const isId = typeof within === "string" && page.window.document.getElementById(within) !== null;
  return { ...own, within: isId ? { id: within } : queryOf(page, within) };
}

function valueOf(element: Element, expected: unknown): unknown {
  const { type, value, checked, multiple } = element as HTMLInputElement;
  if (typeof expected === "boolean")
    return type === "checkbox" || type === "radio" ? checked : (JSON.parse(ariaChecked(element)) as unknown);
  if (element.localName === "select" && multiple)
    return [...(element as HTMLSelectElement).selectedOptions].map((option) => option.value);
  const text =
    value ??
    element.getAttribute("aria-valuenow") ??
    (element.hasAttribute("contenteditable") ? element.textContent : null);
  return typeof expected === "number" && text ? Number(text) : text;
}

const ariaChecked = (element: Element): string =>
  /^(true|false)$/.exec(element.getAttribute("aria-checked") ?? "")?.[0] ?? "null";

/** What the app says of a field comes before what its constraints do. */
function isInvalid(element: Element): boolean {
  const said = element.getAttribute("aria-invalid");
  const { willValidate, validity } = element as HTMLInputElement;
  return said ? said !== "false" : Boolean(willValidate && !validity.valid);
}

/** With no page, as after `dispose`, nothing matches. */
export function expectElements(page: Page | undefined, step: StepOf<"expect">): void {
  const [found, subject] = [page ? findAll(page, queryOf(page, step.query)) : [], JSON.stringify(step.query)];
  const hint = found.length === 0 ? "a name or a text must match whole" : undefined;
  if (step.count === undefined && found.length === 0) throw failure(`nothing matches ${subject}`, hint);
  if (step.count !== undefined && step.count !== found.length)
    checkCount(subject, found.map(describe), step.count, hint);
  const readers = {
    text: (element: Element) => collapse(element.textContent ?? ""),
    value: (element: Element) => valueOf(element, step.value),
    disabled: (element: Element) => isDisabled(element) || element.getAttribute("aria-disabled") === "true",
    invalid: isInvalid,
  };
  for (const name of ["text", "value", "disabled", "invalid"] as const) {
    const expected = name === "text" && step.text !== undefined ? collapse(step.text) : step[name];
    const wrong =
      expected === undefined ? undefined : found.find((it) => canonical(readers[name](it)) !== canonical(expected));
    if (wrong) compare(`\`${name}\` of ${describe(wrong)}`, readers[name](wrong), expected);
  }
}

export function expectState(session: api.Session, { owner, path, value }: StepOf<"expect_state">): void {
  const [name = path, ...keys] = path.split(/[.[\]]/).filter(Boolean);
  let [held, reached] = [session.stateOf(owner)[name], name];
  for (const key of keys) {
    const holder = held instanceof Map && key !== "size" ? Object.fromEntries(held) : Object(held);
    if (!(key in holder))
      throw failure(`${owner}'s \`${reached}\` is ${brief(canonical(held))}, which has no \`${key}\``);
    [held, reached] = [holder[key], `${reached}.${key}`];
  }
  if (typeof held === "function") throw failure(`${owner}'s \`${path}\` is a function, and not state`);
  compare(`${owner}'s \`${path}\``, held, value);
}

/** A fragment counts only if the step has one. */
export function expectRoute({ window }: Page, { path }: StepOf<"expect_route">): void {
  const spell = ({ pathname, search, hash }: URL): string => pathname + search + (path.includes("#") ? hash : "");
  const here = new URL(window.location.href);
  compare("the route", spell(here), path.startsWith("/") ? spell(new URL(here.origin + path)) : path);
}

export function expectRequests(calls: Call[], args: string | undefined, step: StepOf<"expect_requests">): void {
  const { operation, count, cancelled } = step;
  const alike = calls.filter((call) => (args ?? call.args) === call.args);
  const counted = typeof cancelled === "boolean" ? alike.filter((call) => call.isCancelled === cancelled) : alike;
  const dropped = counted.filter((call) => call.isCancelled).length;
  if (counted.length === count && (typeof cancelled !== "number" || dropped === cancelled)) return;
  const which = `${args === undefined ? "" : ` with ${brief(args)}`}${cancelled === undefined ? "" : ` (cancelled: ${cancelled})`}`;
  const found = `${counted.length}${typeof cancelled === "number" ? ` (cancelled: ${dropped})` : ""}`;
  const lines = calls
    .slice(0, LISTED)
    .map((call) => `called with ${brief(call.args)}${call.isCancelled ? ", and cancelled" : ""}`);
  throw failure([`expected ${count} of ${operation}${which}, and found ${found}`, ...lines].join("\n  "));
}

export function expectClean(session: api.Session, isDisposed: boolean): void {
  if (!isDisposed) throw failure("the app is still mounted", "put a `dispose` step before this one");
  const lines = session.leaks().map(({ kind, what, at }) => `${kind}: ${what}${at ? `, made at ${at}` : ""}`);
  const hint = "clear, abort or unsubscribe in the clean-up of the effect that starts it";
  if (lines.length > 0) throw failure(["these outlived the app:", ...lines].join("\n  "), hint);
}
