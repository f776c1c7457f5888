// `test`. At the top level it only declares: each test then runs with the file evaluated afresh.
import * as runner from "@vitest/runner";
import { format } from "@vitest/utils/display";
import type * as api from "greenroom";
import { errorOf } from "../failure";
import { unit } from "../worker/unit";
import { show } from "./assertions";
import { type Body, currentNode, nodes } from "./node";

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
