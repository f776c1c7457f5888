// Runs one case of a suite on a session. It stops at the first step that fails, since the rest would only echo it.
import type * as api from "greenroom";
import type { TestNode } from "../api/node";
import { type Mocks, mocksOf, refuseWaiting } from "../mocks";
import { FunctionOperation } from "../mocks/functions";
import { type Call, type Mock, misuse, type Operation, type Place } from "../mocks/model";
import type { Frame } from "../protocol";
import { errorOf, kit } from "../sessions/kit";
import type { Page } from "../sessions/page";
import type { Stage } from "../sessions/stage";
import type { Tab } from "../sessions/tab";
import { Exported } from "../sessions/view";
import * as checks from "./checks";
import type { Case, Step, Suite } from "./format";
import { exportOf, isFunction, signatureOf } from "./signatures";
import { Trace } from "./trace";

/** How many of the mocks that were never called are reported. */
const UNUSED_LIMIT = 20;

export class CaseRun {
  private readonly node = kit.currentNode() as TestNode;
  private readonly mocks: Mocks;
  private readonly trace: Trace;
  private readonly operations = new Map<string, Operation>();
  /** What mocks have objected to during the step. */
  private readonly objections: Error[] = [];
  private session!: api.Session;
  private tab!: Tab;

  /** `current` names the part of the case that is running, for whoever has to say where it timed out. */
  constructor(
    private readonly stage: Stage,
    private readonly suite: Suite,
    private readonly current: Frame,
  ) {
    this.trace = stage.trace ??= new Trace(stage);
    this.mocks = mocksOf(stage);
    // A case that is tried again finds what its last try left.
    this.mocks.script.clear();
    this.mocks.onFailure = (error) => this.objections.push(error);
  }

  async run({ targets = ["web"], mocks = [], steps, path = "/", session = null }: Case, view?: string): Promise<void> {
    const { node, stage } = this;
    if (!targets.includes("web")) {
      this.trace.unsupported = targets;
      const message = `this case is for ${targets.join(" and ")}, and the one supported target is web`;
      const hint = 'add "web" to its `targets`, or empty that list to skip the case';
      throw errorOf({ name: "SuiteError", message, hint, frames: this.place("targets")() });
    }
    if (!steps.some((step) => step.do.startsWith("expect"))) {
      const hint = "add a step that starts with `expect`";
      throw errorOf({ name: "SuiteError", message: "this case asserts nothing", hint, frames: this.place("name")() });
    }
    const added = mocks.flatMap((spec, index): Mock[] => {
      const place = this.place(`mocks/${index}`);
      const operation = this.operation(spec.operation, place);
      if (operation instanceof FunctionOperation && operation.signature.returns === "value") refuseWaiting(spec, place);
      return [this.mocks.script.add(operation, spec, place)];
    });
    // Calls are counted from the start, so each operation must be known by then.
    for (const [index, step] of steps.entries())
      if (step.do === "expect_requests") this.operation(step.operation, this.place(`steps/${index}`));
    await this.attempt(async () => {
      const shown = view === undefined ? undefined : exportOf(stage.unit, view, this.place("name"));
      const opened = stage.open(shown ? new Exported(shown.id, shown.name) : path, {
        ...(shown && { path }),
        as: session,
      });
      this.tab = stage.tabs.at(-1) as Tab;
      this.session = await opened;
    });
    for (const [index, step] of steps.entries()) {
      if (node.failed || node.hasEnded) return;
      this.current.function = `steps/${index}`;
      if (step.do.startsWith("expect")) node.assertions += 1;
      // Should the app's code never let go, only the engine will be left to say in which step.
      else kit.send({ kind: "suite", about: { step: index } });
      await this.attempt(() => this.take(step, this.place(`steps/${index}`)));
    }
    const unused = node.failed ? [] : added.filter((mock) => !mock.call);
    for (const mock of unused.slice(0, UNUSED_LIMIT)) node.record(this.mocks.script.retire(mock));
  }

  /** The engine finds the line of the part that a frame names. */
  private place(part: string): Place {
    return (pointer = "") => [{ ...this.current, function: part + pointer }];
  }

  private operation(reference: string, place: Place): Operation {
    const [{ unit }, at] = [this.stage, () => place("/operation")];
    let operation = this.operations.get(reference);
    if (!operation && isFunction(reference)) {
      const found = exportOf(unit, reference, at);
      operation = this.mocks.functions.operation(found, reference, signatureOf(unit, this.suite, found, reference, at));
    }
    this.operations.set(reference, (operation ??= this.mocks.routes.operation(reference, at)));
    return operation;
  }

  /** A suite has no way to look at a failure, so any that the work leads to fails the case here. */
  private async attempt(work: () => Promise<api.Result | void> | void): Promise<void> {
    const errors: unknown[] = [];
    try {
      const result = await work();
      // Reading `left` tells the session that this failure has been seen.
      if (result?.left) errors.push(result.error);
    } catch (error) {
      errors.push(error);
    }
    for (const entry of this.tab?.errors ?? []) if (!entry.isSeen) errors.push(((entry.isSeen = true), entry.error));
    // What the app did with a call that was refused is no news.
    const [first] = [...this.objections.splice(0), ...errors];
    if (first === undefined) return;
    this.node.record(first);
    const { frames } = this.node.failures.at(-1) ?? { frames: [] as Frame[] };
    if (!frames.some(({ file }) => file === this.current.file)) frames.unshift({ ...this.current });
  }

  private get page(): Page {
    if (!this.tab.isClosed) return this.tab.page as Page;
    throw errorOf({
      name: "SuiteError",
      message: "the app has been disposed",
      hint: "move this step before `dispose`",
    });
  }

  private request(index: number, place: Place): Call {
    const { requests } = this.mocks.script;
    if (index < requests.length) return requests[index];
    const known = requests.slice(0, 12).map(({ operation }, at) => `${at} is ${operation.name}`);
    const hint = known.length > 0 ? `counting from 0, ${known.join(", ")}` : "no mock has been called yet";
    throw misuse(`there is no request ${index}`, hint, () => place("/request"));
  }

  private take(step: Step, place: Place): Promise<api.Result | void> | void {
    const { session, stage } = this;
    const { script } = this.mocks;
    switch (step.do) {
      case "click":
      case "blur":
      case "submit":
        return session[step.do](checks.queryOf(this.page, step.query));
      case "type":
        return session.change(checks.queryOf(this.page, step.query), step.value);
      case "navigate":
        return session.navigate(step.path);
      case "back":
        return session.back();
      case "advance":
        return stage.advance(step.ms);
      case "respond":
      case "publish": {
        const call = this.request(step.request, place);
        stage.step(`${step.do} to ${call.operation.name}`);
        if (step.do === "respond") script.respond(call, step, place);
        else script.publish(call, step.value, place);
        return stage.activity.settle().then(() => stage.compare(step.do));
      }
      case "dispose":
        return session.dispose();
      case "expect":
        return checks.expectElements(this.tab.isClosed ? undefined : this.page, step);
      case "expect_state":
        return checks.expectState(session, step);
      case "expect_route":
        return checks.expectRoute(this.tab.page as Page, step);
      case "expect_requests": {
        const operation = this.operation(step.operation, place);
        const args = step.args === undefined ? undefined : operation.args(step.args, (at = "") => place(`/args${at}`));
        const calls = script.calls.filter((call) => call.operation === operation);
        return checks.expectRequests(calls, args, step);
      }
      case "expect_trace":
        return checks.checkCount(`\`${step.kind}\``, this.trace.byKind[step.kind], step.count);
      case "expect_clean":
        this.trace.cleanChecks += 1;
        return checks.expectClean(session, this.tab.isClosed);
    }
  }
}
