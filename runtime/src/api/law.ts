// `law`: a test over generated inputs.
import { generateHash } from "@vitest/runner/utils";
import type { Arbitrary } from "fast-check";
import type * as api from "greenroom";
import { errorOf } from "../failure";
import { library } from "../loader/library";
import { unit } from "../worker/unit";
import { show } from "./assertions";
import { test } from "./declare";
import { followExpect } from "./expectations";
import { currentNode, TestNode } from "./node";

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
      // It has timed out, and must not go on beside the next test.
      if (node.hasEnded) return true;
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
        if (!node.hasEnded) settleExpect();
      }
      trial.end();
      if (!node.hasEnded) unit.scopes.leave(depth);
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
