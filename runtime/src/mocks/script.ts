// Which mock answers which call, and when. It knows nothing of pages, functions or HTTP: arguments come in as
// text, and answers leave through a `Receiver`.
import { errorOf } from "../sessions/kit";
import {
  type Answer,
  type Call,
  type Mock,
  misuse,
  type Operation,
  type Place,
  type Receiver,
  type Spec,
} from "./model";
import { brief } from "./values";

interface Host {
  /** Runs the callback once the test's clock has moved that far. */
  after(ms: number, callback: () => void): void;
  /** Fails the test. */
  fail(error: Error): void;
}

/** An app that tries again at once would never stop being refused, so later calls are left waiting. */
const REFUSAL_LIMIT = 10;
/** Stands for any arguments. */
const ANY = "";

export class Script {
  /** All calls of the operations that the test names, whether or not a mock took them. */
  readonly calls: Call[] = [];
  /** Those that a mock took. A step names one by its position here. */
  readonly requests: Call[] = [];
  /** For each operation that has mocks: all of them, and the unused by their arguments. */
  private readonly queues = new Map<Operation, { all: Set<Mock>; unused: Map<string, Mock[]> }>();
  private added = 0;
  private refusals = 0;

  constructor(private readonly host: Host) {}

  add(operation: Operation, spec: Spec, place: Place): Mock {
    const args = spec.args === undefined ? undefined : operation.args(spec.args, (at = "") => place(`/args${at}`));
    const [answer, delayMs, manual] = [typed(operation, spec, place), spec.delayMs ?? 0, spec.manual ?? false];
    const mock = { operation, place, order: this.added++, args, answer, delayMs, manual, isRetired: false };
    const queue = this.queues.get(operation) ?? { all: new Set(), unused: new Map() };
    this.queues.set(operation, queue);
    queue.all.add(mock);
    if (queue.unused.get(args ?? ANY)?.push(mock) === undefined) queue.unused.set(args ?? ANY, [mock]);
    return mock;
  }

  clear(): void {
    this.calls.length = this.requests.length = this.refusals = 0;
    this.queues.clear();
  }

  isMocked(operation: Operation): boolean {
    return this.queues.has(operation);
  }

  get hasMocks(): boolean {
    return this.queues.size > 0;
  }

  /** Ends a mock with its test. Gives the test's failure if it was never used. */
  retire(mock: Mock): Error | undefined {
    const queue = this.queues.get(mock.operation);
    mock.isRetired = true;
    if (queue?.all.delete(mock) && queue.all.size === 0) this.queues.delete(mock.operation);
    if (mock.call) return undefined;
    const hint = "a mock answers one call: remove it, or add the step that makes the call";
    const message = `this mock of ${mock.operation.name} was never called`;
    return errorOf({ name: "MockError", message, hint, frames: mock.place() });
  }

  /** Counts a call that no mock is meant for. */
  note(operation: Operation, args: string): Call {
    const call = { operation, args, isCancelled: false, isAnswered: false };
    this.calls.push(call);
    return call;
  }

  /** Gives a call to the first unused mock that takes its arguments. The receiver may hear before this returns. */
  call(operation: Operation, args: string, receiver: Receiver): Call {
    const call: Call = Object.assign(this.note(operation, args), { receiver });
    const lists = [args, ANY].map((key) => this.queues.get(operation)?.unused.get(key) ?? []);
    for (const list of lists) while (list[0]?.isRetired) list.shift();
    const mock = lists.sort((a, b) => (a[0]?.order ?? this.added) - (b[0]?.order ?? this.added))[0].shift();
    if (!mock) return (this.refuse(call), call);
    [call.mock, mock.call] = [mock, call];
    this.requests.push(call);
    if (mock.manual) return call;
    const answer = (): void => this.deliver(call, mock.answer, !operation.isStream);
    if (mock.delayMs > 0) this.host.after(mock.delayMs, answer);
    else answer();
    return call;
  }

  /** The app has stopped listening. */
  cancel(call: Call): void {
    call.isCancelled ||= !call.isAnswered;
    call.receiver = undefined;
  }

  /** Answers a manual call, or ends a stream. */
  respond(call: Call, given: Answer, place: Place): void {
    const { operation, mock } = call;
    this.checkOpen(call, place);
    if (!operation.isStream && !mock?.manual)
      throw misuse(`the mock of ${operation.name} answers by itself`, "make it `manual`", place);
    let answer = typed(operation, given, place);
    if (isEmpty(answer) && mock?.manual) answer = mock.answer;
    if (isEmpty(answer) && !operation.isStream) answer = typed(operation, { result: undefined }, place);
    this.deliver(call, answer, true);
  }

  publish(call: Call, value: unknown, place: Place): void {
    this.checkOpen(call, place);
    if (!call.operation.isStream) throw misuse(`${call.operation.name} is not a stream`, "use `respond`", place);
    this.deliver(call, { result: call.operation.result(value, (at = "") => place(`/value${at}`)) }, false);
  }

  private checkOpen({ isAnswered, operation }: Call, place: Place): void {
    if (isAnswered) throw misuse(`this call of ${operation.name} is over`, "a mock answers once", place);
  }

  /** An answer to a call that was cancelled goes nowhere, as a late one would. */
  private deliver(call: Call, answer: Answer, isLast: boolean): void {
    if (call.isAnswered) return;
    const { receiver } = call;
    call.isAnswered = isLast || "error" in answer;
    if (call.isAnswered) call.receiver = undefined;
    if ("error" in answer) receiver?.fail(answer.error);
    else if ("result" in answer) receiver?.give(answer.result);
    if (call.isAnswered) receiver?.end();
  }

  private refuse(call: Call): void {
    if (++this.refusals > REFUSAL_LIMIT) return;
    const { operation, args } = call;
    const next = [...(this.queues.get(operation)?.all ?? [])].find((mock) => !mock.call);
    const message = next
      ? `${operation.name} was called with ${brief(args)}, and its mock takes ${brief(next.args as string)}`
      : `${operation.name} was called with ${brief(args)}, and has no mock left`;
    const hint = next ? undefined : "a mock answers once: add one for each call";
    const error = errorOf({ name: "MockError", message, hint });
    this.host.fail(
      Object.assign(error, next && { actual: JSON.parse(args), expected: JSON.parse(next.args as string) }),
    );
    this.deliver(call, { error }, true);
  }
}

const isEmpty = (answer: Answer): boolean => !("result" in answer || "error" in answer);

function typed(operation: Operation, answer: Answer, place: Place): Answer {
  if (answer.error !== undefined) return { error: operation.error(answer.error, (at = "") => place(`/error${at}`)) };
  return "result" in answer ? { result: operation.result(answer.result, (at = "") => place(`/result${at}`)) } : {};
}
