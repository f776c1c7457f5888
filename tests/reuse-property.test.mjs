// The first invariant: a reused verdict is the verdict that a full run would give.
//
// Generated tests fail with the value that they computed, so any result that is wrongly reused shows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { project } from "./support/project.mjs";

const MODULES = 4;
const NAMES = ["a", "b", "c", "d", "e"];

function generator(seed) {
  const below = (bound) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % bound;
  const pick = (list) => list[below(list.length)];

  /** Mostly what comes earlier, so that most programs get as far as their tests. */
  function expression(module, slot, depth = 0) {
    const [name, other] = [pick(NAMES), below(Math.max(module, 1))];
    const local = () => (slot > 0 ? `use(${NAMES[below(slot)]})` : "0");
    const sub = () => expression(module, slot, depth + 1);
    const leaves = [() => below(9), local, local, () => "count++", () => "(typeof Shadow).length"];
    if (module > 0)
      leaves.push(
        () => `use(m${other}.${name})`,
        () => `use(first)`,
        () => `Object.keys(m${other}).length`,
      );
    const branches = [
      () => `(${sub()} + ${sub()})`,
      () => `(${sub()} > 4 ? ${sub()} : ${sub()})`,
      () => `(() => ${sub()})()`,
    ];
    return pick(depth < 2 && below(2) ? branches : leaves)();
  }

  function declaration(module, slot) {
    const [name, value] = [NAMES[slot], expression(module, slot)];
    const exported = below(5) ? "export " : "";
    return pick([
      `${exported}const ${name} = ${below(9)};`,
      `${exported}const ${name} = ${slot > 0 ? NAMES[below(slot)] : 1};`,
      `${exported}const ${name} = ${value};`,
      `${exported}const ${name} = () => ${value};`,
      `${exported}function ${name}(${pick(["", "x", `x = ${below(9)}`])}) { return ${value}${below(2) ? " + (arguments[0] ?? 0)" : ""}; }`,
      `${exported}const ${name} = { get value() { return ${value}; }, spare: () => ${expression(module, slot)} };`,
      `${exported}class ${name} { static value = ${below(9)}; spare() { return ${value}; } }`,
      `${exported}let ${name} = ${below(9)}; ${pick(["", `${name} += 1;`])}`,
      `let memo${slot}; ${exported}const ${name} = () => (memo${slot} ??= ${value});`,
    ]);
  }

  const extra = (module) =>
    pick([
      "",
      "// A comment.\n",
      "const Shadow = 1;",
      "count += 2;",
      `export function unused${below(3)}() {}`,
      module > 0 ? `export * from "./m${below(module)}";` : "",
    ]);

  const probe = () =>
    `use(${pick([`m${below(MODULES)}.${pick(NAMES)}`, `m${below(MODULES)}.${pick(NAMES)}`, `String(m${below(MODULES)}.a)?.length`])})`;
  return { below, declaration, extra, probe };
}

const imports = (count) =>
  Array.from({ length: count }, (_, index) => `import * as m${index} from "./m${index}";`).join("\n");
const USE = `export const use = (it) => typeof it === "function" && !("value" in it) ? it() + it.length : (it?.value ?? it ?? -1);`;

function render(modules, probes) {
  const files = { "use.ts": USE };
  modules.forEach((lines, module) => {
    const first = module > 0 ? 'import { a as first } from "./m0";' : "";
    files[`m${module}.ts`] = ['import { use } from "./use";', imports(module), first, "let count = 0;", ...lines].join(
      "\n",
    );
  });
  const tests = (from, to) =>
    probes
      .slice(from, to)
      .map((probe, index) => `test("${from + index}", () => { throw new Error("is " + ${probe}); });`);
  const file = (api, ...range) =>
    [`import { test } from "${api}"; import { use } from "./use";`, imports(MODULES), ...tests(...range)].join("\n");
  return { ...files, "own.test.ts": file("greenroom", 0, 10), "shared.test.ts": file("vitest", 10, 13) };
}

for (const seed of [1, 2, 3, 4].map((seed) => seed + Number(process.env.GREENROOM_SEED ?? 0))) {
  test(`incremental runs equal full ones, seed ${seed}`, (t) => {
    const { below, declaration, extra, probe } = generator(seed);
    const line = (module, index) => (index < NAMES.length ? declaration(module, index) : extra(module));
    const modules = Array.from({ length: MODULES }, (_, module) =>
      Array.from({ length: NAMES.length + 2 }, (_, index) => line(module, index)),
    );
    const probes = Array.from({ length: 13 }, probe);
    const [incremental, full] = [project(t, {}), project(t, {})];
    let reused = 0;
    for (let step = 0; step < 50; step++) {
      const files = render(modules, probes);
      for (const app of [incremental, full]) app.write(files);
      if (step % 20 === 19) incremental.command(["stop"]);
      const [got, wanted] = [incremental.test(), full.test(["--all"])];
      const sorted = ({ report }, { root }) =>
        report.testResults
          .flatMap((file) => [file.message, ...file.assertionResults.map((it) => it.title + it.failureMessages)])
          .map((text) => text.replaceAll(root, ""))
          .sort();
      assert.deepEqual(
        sorted(got, incremental),
        sorted(wanted, full),
        `step ${step}:\n${Object.values(files).join("\n\n")}`,
      );
      reused += got.report.numReusedTests;

      const [module, index] = [below(MODULES), below(NAMES.length + 2)];
      if (below(8) === 0) probes[below(probes.length)] = probe();
      else if (below(2)) modules[module][index] = line(module, index);
      else modules[module][index] = modules[module][index].replace(/(?<![\w/])\d/, () => below(9));
    }
    assert.ok(reused > 40, `only ${reused} results were reused, which tests little`);
  });
}
