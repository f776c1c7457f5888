// `test` and `law`. At the top level they only declare: each then runs with the file evaluated afresh.
import * as runner from "@vitest/runner";
import { generateHash } from "@vitest/runner/utils";
import { format } from "@vitest/utils/display";
import type { Arbitrary } from "fast-check";
import type * as api from "greenroom";
import { errorOf } from "../failure";
import { library } from "../loader/library";
import { unit } from "../worker/unit";
import { show } from "./assertions";
import { followExpect } from "./expectations";
import { type Body, currentNode, nodes, TestNode } from "./node";

const nativeToString = Function.prototype.toString;

type Mode = "run" | "only" | "skip" | "todo";

export interface Declaration {
  title: string;
  mode: Mode;
  body: Body;
  /** Why a function cannot be called as a test. */
  notRunnable?: string;
  /** A case of a JSON suite has the name of its suite, and a unit that stays its own wherever it moves. */
  group?: string;
  unit?: number;
}

function declare(
  mode: Mode,
  title: string,
  second?: api.TestOptions | (() => unknown),
  third?: () => unknown,
): Promise<void> {
  const [options, run] = typeof second === "function" ? [{}, second] : [second ?? {}, third];
  if (typeof run !== "function" && mode !== "todo" && mode !== "skip") {
    throw errorOf({
      name: "TypeError",
      message: `the test "${title}" has no function`,
      hint: "write test(name, fn), or test.todo(name)",
    });
  }
  const unknown = Object.keys(options).find((name) => name !== "timeout" && name !== "commits");
  if (unknown) throw errorOf({ name: "TypeError", message: `\`${unknown}\` is not an option of test()` });
  const declaration = {
    title: String(title),
    mode,
    body: { run: run as () => unknown, ...options, origin: new Error() },
  };
  const parent = currentNode();
  if (parent) {
    if (mode === "only")
      throw errorOf({
        message: "test.only cannot pick out a child, whose siblings run where they are written",
        hint: "use it on the top-level test, or use test.skip",
      });
    return parent.addChild(
      declaration.title,
      mode === "run" ? declaration.body : { status: mode === "skip" ? "skipped" : "todo", note: null },
    );
  }
  if (unit.isCollecting) unit.declarations.push(declaration);
  else register(declaration);
  return Promise.resolve();
}

/** Hands a test to the runner, so that hooks, retries and `expect` work around it as around any other. */
export function register({ group, ...declaration }: Declaration): void {
  if (group !== undefined) return void runner.suite(group, () => register(declaration));
  const { title, mode, body, notRunnable } = declaration;
  if (notRunnable) return runner.test.skip(title, { meta: { notRunnable } }, () => {});
  (mode === "run" ? runner.test : runner.test[mode])(title, { timeout: 0 }, () =>
    nodes.get(runner.getCurrentTest() as runner.Test)?.run(body),
  );
}

function variant(mode: Mode): api.Declare & { each: api.Each } {
  const one = (title: string, second?: api.TestOptions | (() => unknown), third?: () => unknown) =>
    declare(mode, title, second, third);
  const each = (rows: readonly unknown[]) => async (title: string, run: (...values: never[]) => unknown) => {
    const all = rows.map((row, index) => {
      const values = Array.isArray(row) ? row : [row];
      return one(titleOf(title, values, index), () => run(...(values as never[])));
    });
    await Promise.all(all);
  };
  return Object.assign(one, { each: each as api.Each });
}

function titleOf(template: string, values: unknown[], index: number): string {
  const named = template.replaceAll("%#", String(index)).replaceAll("%v", "%s");
  const title = format(named, ...values.slice(0, named.match(/%[sdifjoO]/g)?.length ?? 0));
  const [first] = values as Record<string, unknown>[];
  return title.replace(/\$(\w+)/g, (whole, name) =>
    Object(first) === first && name in first
      ? typeof first[name] === "string"
        ? first[name]
        : show(first[name])
      : whole,
  );
}

export const test: typeof api.test = Object.assign(variant("run"), {
  skip: variant("skip"),
  only: variant("only"),
  todo: (title: string) => declare("todo", title),
});

export const law = ((
  title: string,
  arbitraries: Arbitrary<unknown>[],
  holds: (...inputs: unknown[]) => unknown,
): Promise<void> => {
  if (!Array.isArray(arbitraries) || arbitraries.length === 0 || typeof holds !== "function") {
    throw errorOf({
      name: "TypeError",
      message: `the law "${title}" needs a list of generators and a function`,
      hint: "write law(name, [gen.string()], fn)",
    });
  }
  const origin = new Error();
  return test(title, async () => {
    const [node, { asyncProperty, check }] = [currentNode() as TestNode, library("fast-check")];
    let broken: TestNode | undefined;
    async function attempt(...inputs: unknown[]): Promise<boolean> {
      const trial = new TestNode(node.key, node.ancestors, node.title);
      trial.who = node.who;
      const [settleExpect, { depth, name }] = [followExpect(trial), unit.scopes];
      unit.scopes.enter(depth, node.key, name, false);
      try {
        if ((await trial.enter(() => holds(...inputs))) === false)
          trial.record(Object.assign(new Error("the law returned false"), { stack: origin.stack }));
      } catch (error) {
        if (library("fast-check").PreconditionFailure.isFailure(error)) throw error;
        trial.record(error, origin);
      } finally {
        settleExpect();
      }
      trial.end();
      unit.scopes.leave(depth);
      node.assertions += trial.assertions;
      if (trial.failed) broken = trial;
      return !trial.failed;
    }
    // The same law tries the same inputs on every run, so its result can be reused.
    const seed = Number(generateHash([...node.ancestors, title].join("\n")));
    const outcome = await check(asyncProperty(...(arbitraries as [Arbitrary<unknown>]), attempt), { seed });
    node.inputs = outcome.numRuns;
    if (!outcome.failed) return;
    if (!broken) throw Object.assign(new Error("gen.pre() turned down nearly every input"), { stack: origin.stack });
    const example = `for ${outcome.counterexample?.map((input) => show(input)).join(", ")} (input ${outcome.numRuns}${outcome.numShrinks > 0 ? ", shrunk" : ""})`;
    node.failures.push(
      ...broken.failures.map((failure) => ({ ...failure, message: `${example}\n${failure.message}` })),
    );
  });
}) as typeof api.law;

/** Declares each exported function of a module as a test. */
export function declareFunctions(exports: Record<string, unknown>): void {
  for (const [name, run] of Object.entries(exports)) {
    if (
      typeof run !== "function" ||
      name.startsWith("_") ||
      run.name.startsWith("_") ||
      /^class\b/.test(nativeToString.call(run))
    )
      continue;
    const notRunnable = run.length > 0 ? "it has a required parameter" : undefined;
    const title = name === "default" && run.name ? run.name : name;
    unit.declarations.push({ title, mode: "run", body: { run: () => run(), origin: new Error() }, notRunnable });
  }
}
