// Seeded changes to the files that hold views and routes: edits of a guard, a write or an effect, and refactors.
import fs from "node:fs";
import path from "node:path";
import { parseSync, visitorKeys } from "oxc-parser";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

const FUNCTIONS = /Function/;
const IS_SETTER = /^(?:set[A-Z]\w*|this\.setState|dispatch)$/;
const NEIGHBOURS = { "<": "<=", "<=": "<", ">": ">=", ">=": ">", "===": "!==", "!==": "===", "&&": "||", "||": "&&" };

/** Each node that is not a type, with `parent` and `key` set. */
function* walk(node, parent, key) {
  if (!node || /^TS(?!As|NonNull|Satisfies)/.test(node.type)) return;
  yield Object.assign(node, { parent, key });
  for (const name of visitorKeys[node.type] ?? [])
    for (const child of [node[name]].flat()) yield* walk(child, node, name);
}

const inside = (node) => [...walk(node, node.parent, node.key)];
const around = (node) => (node.parent ? [node.parent, ...around(node.parent)] : []);
const isInFunction = (node) => around(node).some(({ type }) => FUNCTIONS.test(type));
const isName = (node) =>
  node.type === "Identifier" && !(["property", "key"].includes(node.key) && !node.parent.computed);
const isGuard = (node) => node.key === "test" && ["IfStatement", "ConditionalExpression"].includes(node.parent.type);
const showsElement = (node) =>
  node.operator === "&&" && node.parent.type === "JSXExpressionContainer" && node.parent.key === "children";
const calls = (node) =>
  node.type === "ExpressionStatement" && node.expression.type === "CallExpression" ? node.expression : undefined;
const isPlain = (node) =>
  inside(node).every(
    ({ type, operator }) => !/Function|Await|Assign|Update|This|JSX|Call|Meta/.test(type) && operator !== "typeof",
  );

/** Each gives the replacements, as [node, text], that it would make at a node. `of` gives a node's source. */
export const EDITS = {
  "negate a guard": (node, of) =>
    (isGuard(node) || (node.key === "left" && showsElement(node.parent))) && [[node, `!(${of(node)})`]],
  "change an operator in a guard": (node, of) =>
    isGuard(node) &&
    node.operator in NEIGHBOURS && [[node, `(${of(node.left)}) ${NEIGHBOURS[node.operator]} (${of(node.right)})`]],
  "change what is written": (node, of) => {
    const isSet = node.type === "CallExpression" && IS_SETTER.test(of(node.callee));
    const value = isSet
      ? node.arguments[0]
      : node.type === "AssignmentExpression" && node.left.type === "MemberExpression" && node.right;
    return value && [[value, value.type === "ObjectExpression" ? `{ ...${of(value)}, edited: 1 }` : '"edited"']];
  },
  "remove a write or an effect": (node, of) => calls(node) && of(calls(node).callee) !== "super" && [[node, "{}"]],
  "change an effect's argument": (node, of) => {
    const value = calls(node)?.arguments.find(({ type }) => type === "Literal");
    return value && [[value, typeof value.value === "boolean" ? `!${of(value)}` : '"edited"']];
  },
};

export const REFACTORS = {
  rename: (node, of, all) => {
    const isDeclared =
      node.type === "Identifier" &&
      (node.key === "id" || node.key === "elements") &&
      around(node)
        .slice(0, 2)
        .some(({ type }) => type === "VariableDeclarator");
    if (!isDeclared || node.parent.type === "ArrayExpression" || !/^[a-z]/.test(node.name)) return false;
    const block = around(node).find(({ type }) => type === "BlockStatement");
    const uses = all.filter((it) => it.name === node.name && it.start >= block.start && it.end <= block.end);
    const renamed = (it) => [
      it,
      (it.parent.shorthand || (it.key === "left" && it.parent.parent.shorthand) ? `${it.name}: ` : "") +
        `${it.name}Renamed`,
    ];
    return (
      uses.every((it) => it.type === "Identifier" || it.parent.type === "JSXAttribute") &&
      uses.filter(isName).map(renamed)
    );
  },
  "invert a test": (node, of) =>
    (node.type === "IfStatement" && [
      [
        node,
        `if (!(${of(node.test)})) { ${node.alternate ? of(node.alternate) : ""}\n} else { ${of(node.consequent)}\n}`,
      ],
    ]) ||
    (node.type === "ConditionalExpression" && [
      [node, `!(${of(node.test)}) ? (${of(node.alternate)}) : (${of(node.consequent)})`],
    ]),
  "turn && into ?:": (node, of) =>
    showsElement(node) &&
    !of(node.left).includes("length") && [[node, `(${of(node.left)}) ? (${of(node.right)}) : null`]],
  "swap two independent statements": (node, of) => {
    const next =
      node.key === "body" &&
      node.parent.type === "BlockStatement" &&
      node.parent.body[node.parent.body.indexOf(node) + 1];
    const subject = (it) =>
      (calls(it) && /^set(?!Timeout|Interval)[A-Z]\w*$/.exec(of(calls(it).callee))?.[0]) ??
      /^const \[(\w+), \w+\] = useState(?:<.*>)?\((?:\w*|'.*')\);$/.exec(of(it))?.[1];
    return (
      next &&
      subject(node) &&
      subject(next) &&
      !of(next).includes(subject(node)) && [
        [node, of(next)],
        [next, of(node)],
      ]
    );
  },
  "extract a variable": (node, of) =>
    node.type === "IfStatement" && [
      [node, `{ const isSo = ${of(node.test)}; if (isSo${of({ start: node.test.end, end: node.end })}\n}`],
    ],
  "extract a helper": (node, of, [program]) => {
    if (!isGuard(node) || !isPlain(node)) return false;
    const names = [...new Set(inside(node).filter(isName).map(of))].filter((name) => name !== "undefined").join(", ");
    return [
      [node, `isSo(${names})`],
      [{ start: program.end, end: program.end }, `\nfunction isSo(${names}) { return ${of(node)}; }\n`],
    ];
  },
  "give an arrow a body": (node, of) =>
    node.type === "ArrowFunctionExpression" &&
    node.expression && [[node.body, `{ /* As before. */ return (${of(node.body)}); }`]],
};

function candidates(file, text, rules) {
  const [from, to] = file.endsWith(".vue")
    ? (/<script[^>]*>(.*?)<\/script>/ds.exec(text)?.indices[1] ?? [0, 0])
    : [0, text.length];
  const source = text.slice(from, to);
  const all = [...walk(parseSync(file.replace(/\.vue$/, ".ts"), source).program)];
  const of = ({ start, end }) => source.slice(start, end);
  const apply = (replacements) =>
    replacements
      .toSorted(([a], [b]) => b.start - a.start)
      .reduce((now, [{ start, end }, put]) => now.slice(0, from + start) + put + now.slice(from + end), text);
  return all.filter(isInFunction).flatMap((node) =>
    Object.entries(rules).flatMap(([rule, rewrite]) => {
      const replacements = rewrite(node, of, all);
      return replacements ? [{ rule, at: from + node.start, after: () => apply(replacements) }] : [];
    }),
  );
}

/** A random change in a random file, again and again, and none twice. */
export function* randomRewrites(cwd, files, rules, seed) {
  const random = mersenne(seed);
  const take = (items) => items.splice(uniformInt(random, 0, items.length - 1), 1)[0];
  const left = files.toSorted().map((file) => ({ file }));
  while (left.length > 0) {
    const entry = take(left);
    const [file, before] = [entry.file, fs.readFileSync(path.join(cwd, entry.file), "utf8")];
    entry.changes ??= candidates(file, before, rules);
    if (entry.changes.length === 0) continue;
    left.push(entry);
    const { rule, at, after } = take(entry.changes);
    yield { file, before, after: after(), description: `${file}:${before.slice(0, at).split("\n").length}: ${rule}` };
  }
}
