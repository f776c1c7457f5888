// Asks the engine whether values have an operation's types.
import type { Answer, Claim, Meaning, Part, Verdict } from "../protocol";
import { errorOf, kit } from "../sessions/kit";
import type { Place } from "./model";

export const claimOf = (operation: string, part: Part, value?: unknown): Claim => ({
  operation,
  part,
  json: JSON.stringify(value) ?? "null",
});

export const ask = (claims: Claim[]): Answer<Verdict[]> => kit.ask({ kind: "suite", about: { vet: claims } });

/** Throws if the engine could not judge at all, as with a contract that cannot be read. */
export function verdictsOf(answer: Answer<Verdict[]>, place: Place): Verdict[] {
  if ("value" in answer) return answer.value;
  throw errorOf({ ...answer.failure, frames: [...answer.failure.frames, ...place()] });
}

const SUBJECTS: Record<Part, string> = {
  operation: "there can be no mock of",
  args: "these arguments do not fit",
  result: "this result does not fit",
  error: "this error does not fit",
};

/** Throws unless the claim holds. `name` is the operation as the test wrote it. */
export function meaningOf<Kind extends Meaning["kind"]>(
  { mistakes, meaning }: Verdict,
  part: Part,
  name: string,
  place: Place,
): Meaning & { kind: Kind } {
  if (mistakes.length === 0) return meaning as Meaning & { kind: Kind };
  const [{ pointer, hint }] = mistakes;
  const lines = mistakes.map((it) => (it.pointer ? `at ${it.pointer.slice(1)}: ${it.message}` : it.message));
  const message = `${SUBJECTS[part]} ${name}:${lines.length > 1 ? "\n  " : " "}${lines.join("\n  ")}`;
  throw errorOf({ name: "MockError", message, hint, frames: place(pointer) });
}
