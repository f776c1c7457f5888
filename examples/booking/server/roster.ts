/** Who has a place in a class, and who waits for one. These rules know nothing of storage or time. */
import type { Standing } from "../shared/types";

export interface Roster {
  capacity: number;
  booked: readonly number[];
  /** Longest waiting first. */
  waiting: readonly number[];
}

export function emptyRoster(capacity: number): Roster {
  return { capacity, booked: [], waiting: [] };
}

export function standing(roster: Roster, member: number): Standing {
  if (roster.booked.includes(member)) return { kind: "booked" };
  const position = roster.waiting.indexOf(member) + 1;
  return position > 0 ? { kind: "waiting", position } : { kind: "none" };
}

/** Joining twice changes nothing, so a double click cannot cost someone their turn. */
export function join(roster: Roster, member: number): Roster {
  if (standing(roster, member).kind !== "none") return roster;
  return promote({ ...roster, waiting: [...roster.waiting, member] });
}

export function leave(roster: Roster, member: number): Roster {
  const stays = (other: number) => other !== member;
  return promote({ ...roster, booked: roster.booked.filter(stays), waiting: roster.waiting.filter(stays) });
}

/** A place once given is never taken back, so a class shrinks no further than its bookings. */
export function resize(roster: Roster, capacity: number): Roster {
  return promote({ ...roster, capacity: Math.max(capacity, roster.booked.length) });
}

function promote({ capacity, booked, waiting }: Roster): Roster {
  const free = capacity - booked.length;
  return { capacity, booked: [...booked, ...waiting.slice(0, free)], waiting: waiting.slice(free) };
}
