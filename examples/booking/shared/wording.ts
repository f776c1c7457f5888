import type { Listing } from "./types";

const SUFFIXES: Partial<Record<Intl.LDMLPluralRule, string>> = { one: "st", two: "nd", few: "rd" };
const ordinals = new Intl.PluralRules("en", { type: "ordinal" });

export function ordinal(position: number): string {
  return `${position}${SUFFIXES[ordinals.select(position)] ?? "th"}`;
}

export function availability({ capacity, booked, waiting }: Pick<Listing, "capacity" | "booked" | "waiting">): string {
  const free = capacity - booked;
  if (free > 0) return free === 1 ? "1 place left" : `${free} places left`;
  return waiting > 0 ? `Full, ${waiting} waiting` : "Full";
}

/** The day and time in the reader's own time zone. */
export function when(instant: string): string {
  const parts = { weekday: "long", day: "numeric", month: "long", hour: "2-digit", minute: "2-digit" } as const;
  return new Date(instant).toLocaleString("en-GB", parts);
}

if (import.meta.test) {
  const { assert, equal, gen, law, test } = import.meta.test;

  test("the teens are all th", () => {
    equal([1, 2, 3, 11, 12, 13, 21].map(ordinal), ["1st", "2nd", "3rd", "11th", "12th", "13th", "21st"]);
  });

  law("an ordinal starts with its number", [gen.integer({ min: 1 })], (position: number) => {
    assert(Number.parseInt(ordinal(position), 10) === position);
  });
}
