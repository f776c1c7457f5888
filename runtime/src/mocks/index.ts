// One unit's typed mocks, and `mock`, by which a test in TypeScript declares one.
import type * as api from "greenroom";
import { errorOf, kit } from "../sessions/kit";
import type { Stage } from "../sessions/stage";
import { Functions } from "./functions";
import { Routes } from "./routes";
import { type Answer, type Call, misuse, type Operation, type Place, type Spec } from "./model";
import { Script } from "./script";
import { Typed } from "./typed";

const OPTIONS = ["args", "result", "error", "delayMs", "manual", "returns"];

export class Mocks {
  readonly script: Script;
  readonly functions: Functions;
  readonly routes: Routes;
  private readonly typed: Typed;
  /** Set by a suite, which reports a failure at the step that led to it. */
  onFailure?: (error: Error) => void;

  constructor(private readonly stage: Stage) {
    this.script = new Script({
      after: (ms, callback) => stage.clock.after(ms, callback),
      fail: (error) => this.fail(error),
    });
    this.functions = new Functions(stage, this.script);
    this.routes = new Routes(this.script);
    this.typed = new Typed(stage);
    kit.network.mocked = (input, init) => this.routes.fetch(input, init);
  }

  /** Told of a request that nothing was there to answer. The app may well swallow its failure. */
  unanswered(what: string): void {
    if (!this.onFailure && !this.script.hasMocks) return;
    const hint = "mock the function that makes it or its operation in the contract, or configure a `server`";
    this.fail(errorOf({ name: "MockError", message: `the app requested ${what}, which has no mock`, hint }));
  }

  declare(target: unknown, spec: Spec & { returns?: api.Returns }): api.Mock {
    const { script, stage } = this;
    const place = here();
    check(spec, place);
    const operation =
      typeof target === "string" ? this.routes.operation(target, place) : this.find(target, spec, place);
    const mock = script.add(operation, spec, place);
    stage.atEnd(() => script.retire(mock));
    async function act(verb: string, action: (call: Call, place: Place) => void): Promise<void> {
      const at = here();
      if (!mock.call) throw misuse(`this mock of ${operation.name} has not been called yet`, undefined, at);
      stage.step(`${verb} to ${operation.name}`);
      action(mock.call, at);
      await stage.activity.settle();
      await stage.compare(`${verb} to ${operation.name}`);
    }
    return {
      get called() {
        return mock.call !== undefined;
      },
      get cancelled() {
        return mock.call?.isCancelled ?? false;
      },
      respond: (answer: Answer = {}) => act("respond", (call, at) => script.respond(call, answer, at)),
      publish: (value) => act("publish", (call, at) => script.publish(call, value, at)),
    };
  }

  private find(target: unknown, { returns }: { returns?: api.Returns }, place: Place): Operation {
    const found = typeof target === "function" ? this.functions.exportOf(target) : undefined;
    const hint = "pass an `operationId` of the contract, or use vi.mock for a package";
    if (!found) throw misuse("mock() takes a function that one of the project's ES modules exports", hint, place);
    return this.functions.operation(found, found.name, this.typed.signatureOf(found, returns, place));
  }

  private fail(error: Error): void {
    const node = kit.currentNode();
    if (this.onFailure) this.onFailure(error);
    else if (node) node.record(error);
    else this.stage.atEnd(() => error);
  }
}

export const mocksOf = (stage: Stage): Mocks => (stage.mocks ??= new Mocks(stage));

function here(): Place {
  const origin = new Error();
  return () => kit.framesOf(origin.stack ?? "");
}

function check(spec: Spec & { returns?: api.Returns }, place: Place): void {
  const unknown = Object.keys(Object(spec)).find((name) => !OPTIONS.includes(name));
  if (unknown) throw misuse(`\`${unknown}\` is not an option of mock()`, `they are ${OPTIONS.join(", ")}`, place);
  const answers = Number("result" in Object(spec)) + Number(spec?.error !== undefined);
  if (answers > 1 || (answers === 0 && !spec?.manual))
    throw misuse("a mock has one answer", "give it `result`, `error` or `manual: true`", place);
  if (spec.returns === "value") refuseWaiting(spec, place);
}

export function refuseWaiting({ manual, delayMs }: Spec, place: Place): void {
  if (manual || delayMs) throw misuse("this function answers at once, so its mock cannot wait", undefined, place);
}
