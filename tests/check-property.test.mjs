// Generated handlers. However one is written, the baseline is the same; a change to what it does always shows.
import assert from "node:assert/strict";
import test from "node:test";
import fc from "fast-check";
import { check } from "./support/check.mjs";
import { project } from "./support/project.mjs";

const SEED = Number(process.env.GREENROOM_SEED ?? 1);
const COUNT = 150;
const [FACTS, KINDS] = [
  ["a", "b", "c"],
  ["x", "y", "z"],
];

const { block } = fc.letrec((tie) => ({
  test: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(
      fc.record({ flag: fc.constantFrom("p", "q") }),
      fc.record({ kind: fc.constantFrom(...KINDS) }),
      fc.record({ below: fc.constantFrom(...FACTS) }),
    ),
    fc.record({ join: fc.constantFrom("&&", "||"), left: tie("test"), right: tie("test") }),
  ),
  statement: fc.oneof(
    { maxDepth: 2 },
    fc.record({ write: fc.constantFrom(...FACTS), value: fc.nat(3) }),
    fc.record({ call: fc.constantFrom("onSave", "onLog"), value: fc.nat(3) }),
    fc.record({ test: tie("test"), yes: tie("block"), no: tie("block") }),
  ),
  block: fc.array(tie("statement"), { maxLength: 3 }),
}));

/** What a handler does for every input, found by running it. */
function behaviour(statements) {
  const holds = (it, at) =>
    it.join
      ? it.join === "&&"
        ? holds(it.left, at) && holds(it.right, at)
        : holds(it.left, at) || holds(it.right, at)
      : it.kind
        ? [...KINDS, "other"][at >> 5] === it.kind
        : Boolean(at & (1 << ["p", "q", ...FACTS].indexOf(it.flag ?? it.below)));
  const run = (all, at, done) => {
    for (const it of all) {
      if (it.test) run(holds(it.test, at) ? it.yes : it.no, at, done);
      else done[it.write ?? it.call] = it.write ? it.value : [done[it.call], it.value];
    }
    return Object.entries(done).sort();
  };
  return JSON.stringify(Array.from({ length: 128 }, (_, at) => run(statements, at, {})));
}

/** The files of a component, in one of the many ways to write it. `coin` decides which. */
function written(statements, number, coin) {
  const name = coin() ? (it) => it : (it) => `${it}Count`;
  const helpers = [];
  const inputs = `{ p, q, kind, onSave, onLog, ${FACTS.flatMap((it) => [name(it), `set${name(it)}`]).join(", ")} }`;
  const extracted = (body) =>
    `helpers.h${helpers.push(`export function h${helpers.length + 1}(${inputs}) { ${body} }`)}(${inputs})`;
  const spell = (it, isTrue) => {
    if (coin() && coin()) return `!(${spell(it, !isTrue)})`;
    if (coin() && coin() && coin()) return extracted(`return ${spell(it, isTrue)};`);
    if (it.flag) return isTrue ? it.flag : `!${it.flag}`;
    if (it.kind) return (coin() ? ["kind", `"${it.kind}"`] : [`'${it.kind}'`, "kind"]).join(isTrue ? " === " : " !== ");
    if (it.below)
      return coin() ? `${name(it.below)} ${isTrue ? "<" : ">="} 2` : `2 ${isTrue ? ">" : "<="} ${name(it.below)}`;
    const sides = (coin() ? [it.left, it.right] : [it.right, it.left]).map((side) => `(${spell(side, isTrue)})`);
    return sides.join((it.join === "&&") === isTrue ? " && " : " || ");
  };
  const statement = (it) => {
    if (coin() && coin()) return `${extracted(statement(it))};`;
    const callee = it.write ? `set${name(it.write)}` : it.call;
    if (callee) return coin() ? `${callee}(${it.value});` : `{ const value = ${it.value}; ${callee}(value); }`;
    const isTrue = coin();
    const [first, second] = (isTrue ? [it.yes, it.no] : [it.no, it.yes]).map(sequence);
    if (coin()) return `if (${spell(it.test, isTrue)}) { ${first} } else { ${second} }`;
    return `(() => { const holds = ${spell(it.test, isTrue)}; if (holds) { ${first} return; } ${second} })();`;
  };
  const touched = (it) => (it.test ? [...it.yes, ...it.no].flatMap(touched) : [it.write ?? it.call]);
  const sequence = (all) => {
    const swaps = all.length > 1 && coin() && !touched(all[0]).some((it) => touched(all[1]).includes(it));
    return (swaps ? [all[1], all[0], ...all.slice(2)] : all).map(statement).join("\n");
  };
  const states = FACTS.map((it, index) => `const [${name(it)}, set${name(it)}] = useState(${index});`);
  const view = `import { useState } from "react";
    import * as helpers from "./helpers";
    export function View${number}({ p, q, kind, onSave, onLog }) {
      ${(coin() ? states : states.toReversed()).join("\n")}
      return <p onClick={() => { ${sequence(statements)} }} />;
    }`;
  return { "View.jsx": view, "helpers.js": ['import * as helpers from "./helpers";', ...helpers].join("\n") };
}

function mutated(statements, coin) {
  const change = (it) =>
    it.test
      ? coin()
        ? { ...it, yes: it.no, no: it.yes }
        : { ...it, yes: mutated(it.yes, coin) }
      : { ...it, value: it.value + 1 };
  const at = [coin(), coin()].filter(Boolean).length % Math.max(1, statements.length);
  return statements.map((it, index) => (index === at ? change(it) : it));
}

test("rewriting a handler shows nothing, and changing what it does shows", (t) => {
  const handlers = fc.sample(block, { seed: SEED, numRuns: COUNT });
  const [coins] = fc.sample(fc.infiniteStream(fc.noBias(fc.boolean())), { seed: SEED, numRuns: 1 });
  const coin = () => coins.next().value;
  const app = project(t, {});
  const changedBy = (all) => {
    all.forEach((statements, index) =>
      Object.entries(written(statements, index, coin)).forEach(([name, text]) =>
        app.write({ [`${index}/${name}`]: text }),
      ),
    );
    // A helper under a guard that cannot hold is used by nothing, and so has an entry of its own.
    return check(app, "--only", "baseline").baseline.changed.filter(({ file }) => file.endsWith("View.jsx"));
  };
  changedBy(handlers);
  assert.deepEqual(
    changedBy(handlers).map(({ file, diff }) => `${file}\n${diff}`),
    [],
  );

  const others = handlers.map((statements) => mutated(statements, coin));
  const expected = others.flatMap((other, index) => (behaviour(other) === behaviour(handlers[index]) ? [] : [index]));
  const shown = new Set(changedBy(others).map(({ file }) => Number.parseInt(file)));
  assert.ok(expected.length > COUNT / 3);
  assert.deepEqual(
    expected.filter((index) => !shown.has(index)),
    [],
  );
});
