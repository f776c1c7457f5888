// The types of the functions that tests in TypeScript mock. tsc is asked as a test ends, of all the values that it gave.
import type { Claim, Part, Returns } from "../protocol";
import { kit } from "../sessions/kit";
import type { Stage } from "../sessions/stage";
import type { Export, Signature } from "./functions";
import { misuse, type Place } from "./model";
import { dataOf } from "./values";
import { ask, claimOf, meaningOf, verdictsOf } from "./vet";

/** The longest string that the engine takes in a claim. */
const STRING_LIMIT = 10_000;

interface Given {
  claim: Claim;
  name: string;
  place: Place;
  /** For the function itself: whether the test left it to be taken as returning a promise. */
  isPromised?: boolean;
}

/** Whether JSON would lose nothing of it. Any other value is left to the editor and to `greenroom check`. */
function isJson(value: unknown, above: unknown[] = []): boolean {
  if (typeof value === "string") return value.length <= STRING_LIMIT;
  if (typeof value !== "object") return typeof value === "boolean" || Number.isFinite(value);
  if (value === null) return true;
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && !above.includes(value) && Object.values(value).every((part) => isJson(part, [...above, value]));
}

export class Typed {
  /** By the module that exports the function. */
  private readonly given = new Map<string, Given[]>();

  constructor(private readonly stage: Stage) {}

  signatureOf({ id, name }: Export, returns: Returns | undefined, declared: Place): Signature {
    const isTyped = /\.[cm]?tsx?$/.test(id) && this.hasCompiler(id);
    const note = (part: Part, value: unknown, place: Place): void => {
      if (!isTyped || !isJson(value)) return;
      const claim = claimOf(`${id}#${name}`, part, value);
      if (!this.given.has(id)) this.given.set(id, []);
      this.given.get(id)?.push({ claim, name, place, isPromised: part === "operation" && !returns });
      this.stage.atEnd(() => this.verify(id));
    };
    return {
      returns: returns ?? "promise",
      check(part, value, place) {
        note("operation", null, declared);
        note(part, part === "args" ? dataOf(value as unknown[]) : value, place);
        return value;
      },
    };
  }

  private hasCompiler(importer: string): boolean {
    const { registry, job } = this.stage.unit;
    try {
      registry.lookUp({ resolve: { from: job.file, importer, specifier: "typescript/package.json", how: "require" } });
      return true;
    } catch {
      return false;
    }
  }

  private verify(id: string): Error | undefined {
    const given = this.given.get(id)?.splice(0) ?? [];
    if (given.length === 0) return undefined;
    try {
      const answer = kit.offTheClock(() => ask(given.map(({ claim }) => claim)));
      for (const [index, verdict] of verdictsOf(answer, given[0].place).entries()) {
        const { claim, name, place, isPromised } = given[index];
        const meaning = meaningOf<"function">(verdict, claim.part, name, place);
        if (isPromised && meaning.returns !== "promise")
          return misuse(`${name} does not return a promise`, `give its mock \`returns: "${meaning.returns}"\``, place);
      }
      return undefined;
    } catch (error) {
      return error as Error;
    }
  }
}
