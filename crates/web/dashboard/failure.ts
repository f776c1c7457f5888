// One failure: its message, its place in the source, and both sides.
import type { Failure } from "../../../runtime/src/protocol";
import type { Excerpt } from "./api.ts";
import { make, plain } from "./dom.ts";
import { link } from "./editor.ts";

const DIFF_LINES = 400;
const FRAMES = 12;

function source({ at, first, lines }: Excerpt): HTMLElement {
  const line = (text: string, index: number): HTMLElement => {
    const isCause = first + index === at.line;
    const [before, rest] = [text.slice(0, at.column - 1), text.slice(at.column - 1)];
    const word = /^[\w$]+|^./.exec(rest)?.[0] ?? "";
    const code = isCause ? [before, make("mark", {}, word), rest.slice(word.length)] : text;
    return make(isCause ? "span.line.cause" : "span.line", { "data-number": first + index }, code);
  };
  return make("figure", {}, make("figcaption", {}, link(at)), make("pre.source", {}, lines.map(line)));
}

function sides(diff: string): HTMLElement {
  const lines = plain(diff).trimEnd().split("\n");
  const kinds: Record<string, string> = { "-": ".expected", "+": ".received", "@": ".gap" };
  const shown = lines.slice(0, DIFF_LINES).map((line) => make(`span.line${kinds[line[0]] ?? ""}`, {}, line));
  const rest = lines.length > DIFF_LINES && make("span.line.gap", {}, `and ${lines.length - DIFF_LINES} more lines`);
  return make("figure", {}, make("pre.diff", {}, shown, rest));
}

export function showFailure({ failure, excerpt }: { failure: Failure; excerpt: Excerpt | null }): HTMLElement {
  const [message, ...rest] = plain(failure.message).split("\n");
  const details = rest.join("\n").trim();
  const frames = failure.frames
    .slice(0, FRAMES)
    .map((frame) => make("li", {}, frame.function && `${frame.function} `, link(frame)));
  return make(
    "section.failure",
    {},
    make("p.message", {}, make("b", {}, failure.name || "Error"), " ", message),
    excerpt && source(excerpt),
    failure.diff && sides(failure.diff),
    failure.hint && make("p.hint", {}, make("b", {}, "hint "), failure.hint),
    details && (details.includes("- Expected") ? sides(details) : make("figure", {}, make("pre", {}, details))),
    frames.length > 1 && make("details", {}, make("summary", {}, "Calls"), make("ol.frames", {}, frames)),
  );
}

export function showAccount(text: string): HTMLElement {
  const [title, ...lines] = text.split("\n");
  return make(
    "details.account",
    {},
    make("summary", {}, title[0].toUpperCase(), title.slice(1)),
    make("pre", {}, lines.join("\n")),
  );
}
