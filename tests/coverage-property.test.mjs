// After any edit, coverage with reused results is the coverage that a full run would give.
import assert from "node:assert/strict";
import { test } from "node:test";
import { project } from "./support/project.mjs";

const NAMES = ["a", "b", "c", "d", "e", "f"];
const EDITS = 20;

function generator(seed) {
  const below = (bound) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % bound;
  const pick = (list) => list[below(list.length)];
  const value = () =>
    pick([below(3), `(n > ${below(3)} ? 1 : n)`, `(n && ${below(2)}) || 2`, "[n].map((x) => x ?? 0)[0]"]);
  const statement = () =>
    pick([`if (${value()}) n++;`, `for (let i = 0; i < ${below(3)}; i++) n--;`, `n = ${value()};`]);
  const declaration = (name) =>
    pick([
      `export const ${name} = (n = 1) => ${value()};`,
      `export function ${name}(n) {\n${statement()}\n${statement()}\nreturn ${value()};\n}`,
      `class ${name}_ { static one = 1; two = ${below(2)} || 1; }\nexport function ${name}() { return new ${name}_().two; }`,
    ]);
  const filler = (name) =>
    pick([
      "",
      "\n// a comment",
      "/* istanbul ignore next */",
      `const ${name}1 = ${below(3)};`,
      `function ${name}2(n) { ${statement()} }`,
    ]);
  return { below, declaration, filler };
}

test("reused results count as a full run would", (t) => {
  const { below, declaration, filler } = generator(Number(process.env.GREENROOM_SEED ?? 1));
  const pieces = NAMES.flatMap((name) => [filler(name), declaration(name)]);
  const calls = (name) => `test("${name}", () => equal(typeof code.${name}(${below(3)}), "number"));`;
  const head = `import { equal, test } from "greenroom";\nimport * as code from "./code";\n`;
  const app = project(t, { "one.test.js": head + calls("a") + calls("c"), "two.test.js": head + calls("d") });
  let reused = 0;
  for (let edit = 0; edit <= EDITS; edit++) {
    const at = below(pieces.length);
    pieces[at] = (at % 2 ? declaration : filler)(NAMES[at >> 1]);
    app.write({ "code.js": pieces.join("\n") });
    const [quick, full] = [app.green(3, ["--coverage"]), app.green(3, ["--coverage", "--all"])];
    assert.deepEqual(quick.report.coverageMap, full.report.coverageMap, pieces.join("\n"));
    assert.ok(Object.values(full.report.coverageMap[app.path("code.js")].s).some((count) => count > 0));
    reused += 3 - quick.ran.length;
  }
  assert.ok(reused > EDITS / 2, `only ${reused} results were reused`);
});
