import { assert, equal, errorf, gen, law, test } from "greenroom";
import { emptyRoster, join, leave, resize, standing } from "./roster";

test("a class for two that four have joined", () => {
  const full = [1, 2, 3, 4].reduce(join, emptyRoster(2));

  test("gives places in order of arrival", () => {
    equal(full, { capacity: 2, booked: [1, 2], waiting: [3, 4] });
  });

  test("keeps the turn of someone who joins again", () => {
    equal(standing(join(full, 3), 3), { kind: "waiting", position: 1 });
  });

  test("after a cancellation", () => {
    const after = leave(full, 1);
    test("promotes the first person waiting", () => equal(standing(after, 3), { kind: "booked" }));
    test("moves the others up", () => equal(standing(after, 4), { kind: "waiting", position: 1 }));
  });

  test("fills new places from the waiting list", () => equal(resize(full, 3).booked, [1, 2, 3]));
  test("takes no place back", () => equal(resize(full, 1), full));
});

const moves = { join, leave, resize };
const move = gen.tuple(
  gen.constantFrom<keyof typeof moves>("join", "leave", "resize"),
  gen.integer({ min: 1, max: 8 }),
);

law("no history overbooks a class or leaves someone waiting beside a free place", [gen.array(move)], (history) => {
  const roster = history.reduce((before, [name, value]) => moves[name](before, value), emptyRoster(3));

  assert(roster.booked.length <= roster.capacity);
  assert(roster.waiting.length === 0 || roster.booked.length === roster.capacity);
  for (const member of roster.waiting) {
    if (roster.booked.includes(member)) errorf("member %v has a place and is also waiting: %v", member, roster);
  }
});
