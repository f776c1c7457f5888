// The types of the functions that a suite mocks. tsc is asked once for the whole suite.
import type { Export, Signature } from "../mocks/functions";
import { misuse, type Place } from "../mocks/model";
import { ask, claimOf, meaningOf, verdictsOf } from "../mocks/vet";
import type { Answer, Claim, Part, Verdict } from "../protocol";
import { kit } from "../sessions/kit";
import type { Unit } from "../worker/unit";
import type { Case, Suite } from "./format";

interface Vetted {
  answer: Answer<Verdict[]>;
  /** The position of each claim, by its key. */
  positions: Map<string, number>;
}

const vetted = new WeakMap<Suite, Vetted>();
const keyOf = ({ operation, part, json }: Claim): string => `${part} ${operation} ${json}`;

export const isFunction = (operation: string): boolean => operation.includes("#");

/** From `./api.ts#createPost`. With no name it is the default export. */
export function exportOf({ registry, job }: Unit, reference: string, place: Place): Export {
  const [, specifier = reference, name = "default"] = /^(.+)#([\p{L}\p{N}_$]+)$/u.exec(reference) ?? [];
  try {
    const [[id]] = registry.lookUp({ resolve: { from: job.file, importer: null, specifier, how: "import" } });
    return { id, name };
  } catch {
    throw misuse(`there is no module ${specifier}`, "a path starts from the suite's folder, with ./ or ../", place);
  }
}

export function signatureOf(unit: Unit, suite: Suite, { id, name }: Export, label: string, at: Place): Signature {
  if (id.includes("/node_modules/") || !id.startsWith("/"))
    throw misuse(`${label} is a package's function`, "mock the project's own function that calls it", at);
  const known = vetted.get(suite);
  if (known) kit.post({ kind: "suite", about: "recall" });
  const { answer, positions } = known ?? vet(unit, suite);
  const verdicts = verdictsOf(answer, at);
  const judge = (part: Part, value: unknown, place: Place) =>
    meaningOf<"function">(
      verdicts[positions.get(keyOf(claimOf(`${id}#${name}`, part, value))) as number],
      part,
      label,
      place,
    );
  const { returns, givesNull } = judge("operation", null, at);
  const check: Signature["check"] = (part, value, place) => {
    judge(part, value, place);
    // The app may change what it is given, and another case may be given it too.
    return value === null && !givesNull ? undefined : value === undefined ? value : JSON.parse(JSON.stringify(value));
  };
  return { returns, check };
}

function vet(unit: Unit, suite: Suite): Vetted {
  const [claims, positions, names] = [[] as Claim[], new Map<string, number>(), new Map<string, string | undefined>()];
  function add(reference: string, part: Part, value: unknown): void {
    if (!isFunction(reference)) return;
    if (!names.has(reference)) names.set(reference, absolute(unit, reference));
    const operation = names.get(reference);
    if (operation === undefined) return;
    for (const claim of [claimOf(operation, "operation"), claimOf(operation, part, value)])
      if (!positions.has(keyOf(claim))) positions.set(keyOf(claim), claims.push(claim) - 1);
  }
  for (const each of suite.cases) gather(each, add);
  const result = { answer: ask(claims), positions };
  vetted.set(suite, result);
  return result;
}

/** A case that names a module which is not there fails by itself. */
function absolute(unit: Unit, reference: string): string | undefined {
  try {
    const { id, name } = exportOf(unit, reference, () => []);
    return id.includes("/node_modules/") ? undefined : `${id}#${name}`;
  } catch {
    return undefined;
  }
}

function gather({ mocks = [], steps }: Case, add: (operation: string, part: Part, value: unknown) => void): void {
  for (const { operation, args, result } of mocks) {
    add(operation, "operation", null);
    if (args !== undefined) add(operation, "args", args);
    if (result !== undefined) add(operation, "result", result);
  }
  // Which operation a request is for shows only as the case runs, so an answer is tried against each that it could be.
  const all = new Set(mocks.map(({ operation }) => operation));
  for (const step of steps) {
    if (step.do === "expect_requests") add(step.operation, step.args === undefined ? "operation" : "args", step.args);
    if (step.do === "publish") for (const operation of all) add(operation, "result", step.value);
    if (step.do === "respond" && !step.error) for (const operation of all) add(operation, "result", step.result);
  }
}
