// Seeded edits of one token each, which leave the source valid.
import fs from "node:fs";
import path from "node:path";
import { parseSync, visitorKeys } from "oxc-parser";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

const SOURCE = /\.(?:[jt]sx?|vue)$/;
// Tests, and the documentation and benchmarks that packages ship among their sources.
const NOT_SOURCE = /\.(?:test|test-d|spec|d)\.[^.]+$|(?:^|\/)(?:__\w+__|tests|examples|demos|benchmarks)\//;

const PAIRS = [
  ["+", "-"],
  ["*", "/"],
  ["<", "<="],
  [">", ">="],
  ["==", "!="],
  ["===", "!=="],
  ["&&", "||"],
];
const OPPOSITES = new Map(
  PAIRS.flatMap(([a, b]) => [
    [a, b],
    [b, a],
  ]),
);

// An edit inside these would change a type or an import path, and not a value.
const NOT_VALUES = new Set(["TSLiteralType", "TSInterfaceDeclaration", "TSTypeLiteral", "ImportDeclaration"]);

/** Edits of a random token in a random source file. None comes twice, since a repeat would be answered from a cache. */
export function* randomEdits(suite, seed) {
  const random = mersenne(seed);
  const pick = (items) => items[uniformInt(random, 0, items.length - 1)];
  let files = fs.readdirSync(path.join(suite.folder, "src"), { recursive: true });
  files = files.filter((name) => SOURCE.test(name) && !NOT_SOURCE.test(name)).sort();
  const used = new Set();

  while (files.length > 0) {
    const name = pick(files);
    const file = path.join("src", name);
    const before = fs.readFileSync(path.join(suite.folder, file), "utf8");
    const candidates = replacements(file, before).filter(({ start }) => !used.has(`${file}:${start}`));
    if (candidates.length === 0) {
      files = files.filter((other) => other !== name);
      continue;
    }
    const { start, end, text } = pick(candidates);
    used.add(`${file}:${start}`);
    const line = before.slice(0, start).split("\n").length;
    const description = `${suite.name}/${file}:${line}: ${before.slice(start, end)} → ${text}`;
    yield { file, before, after: before.slice(0, start) + text + before.slice(end), description };
  }
}

export const apply = (cwd, edit) => fs.writeFileSync(path.join(cwd, edit.file), edit.after);
export const undo = (cwd, edit) => fs.writeFileSync(path.join(cwd, edit.file), edit.before);

function replacements(file, text) {
  const isVue = file.endsWith(".vue");
  const [from, to] = isVue ? (/<script[^>]*>(.*?)<\/script>/ds.exec(text)?.indices[1] ?? [0, 0]) : [0, text.length];
  const source = text.slice(from, to);
  const { program, errors } = parseSync(isVue ? `${file}.ts` : file, source);
  if (errors.length > 0) return [];
  return [...walk(program, source)].map((found) => ({ ...found, start: from + found.start, end: from + found.end }));
}

function* walk(node, source) {
  if (!node || NOT_VALUES.has(node.type) || node.directive || node.source) return;
  const found = replacement(node, source);
  if (found) yield found;
  for (const key of visitorKeys[node.type] ?? []) {
    for (const child of [node[key]].flat()) yield* walk(child, source);
  }
}

function replacement(node, source) {
  const { type, start, end, value, operator } = node;
  if (type === "Literal") {
    if (typeof value === "number") return { start, end, text: String(value + 1) };
    if (typeof value === "boolean") return { start, end, text: String(!value) };
    if (typeof value === "string") return { start, end, text: `${source.slice(start, end - 1)}x${source[end - 1]}` };
  }
  if ((type === "BinaryExpression" || type === "LogicalExpression") && OPPOSITES.has(operator)) {
    // The tree has no place for an operator, so take it only where no comment could be mistaken for it.
    const between = source.slice(node.left.end, node.right.start);
    if (between.trim() !== operator) return undefined;
    const at = node.left.end + between.indexOf(operator);
    return { start: at, end: at + operator.length, text: OPPOSITES.get(operator) };
  }
  return undefined;
}
