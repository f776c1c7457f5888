/** All that the app remembers. It is in memory, behind async functions so that a database can take its place. */
import type { Member, NewClass } from "../shared/types";
import { emptyRoster, type Roster } from "./roster";

export interface Class extends Omit<NewClass, "capacity"> {
  id: number;
  roster: Roster;
}

export interface Account {
  member: Member;
  passwordHash: string;
}

export interface Session {
  memberId: number;
  /** Milliseconds since the Unix epoch. */
  expiresAt: number;
}

const accounts = new Map<string, Account>();
const members = new Map<number, Member>();
const sessions = new Map<string, Session>();
const classes = new Map<number, Class>();

/** Gives nothing if the email address is taken. */
export async function addMember(details: Omit<Member, "id">, passwordHash: string): Promise<Member | undefined> {
  if (accounts.has(details.email)) return undefined;
  const member = { id: members.size + 1, ...details };
  members.set(member.id, member);
  accounts.set(member.email, { member, passwordHash });
  return member;
}

export async function findAccount(email: string): Promise<Account | undefined> {
  return accounts.get(email);
}

export async function findMembers(ids: readonly number[]): Promise<Member[]> {
  return ids.flatMap((id) => members.get(id) ?? []);
}

export async function addSession(token: string, session: Session): Promise<void> {
  sessions.set(token, session);
}

export async function findSession(token: string): Promise<Session | undefined> {
  return sessions.get(token);
}

export async function removeSession(token: string): Promise<void> {
  sessions.delete(token);
}

export async function addClass({ capacity, ...details }: NewClass): Promise<Class> {
  const added = { id: classes.size + 1, ...details, roster: emptyRoster(capacity) };
  classes.set(added.id, added);
  return added;
}

/** Soonest first. */
export async function classesAfter(instant: Date): Promise<Class[]> {
  const later = [...classes.values()].filter(({ startsAt }) => new Date(startsAt) > instant);
  return later.sort((a, b) => Date.parse(a.startsAt) - Date.parse(b.startsAt));
}

/** Reads and writes in one step, so two people cannot both take the last place. */
export async function updateRoster(id: number, change: (current: Class) => Roster): Promise<Class | undefined> {
  const current = classes.get(id);
  if (!current) return undefined;
  const updated = { ...current, roster: change(current) };
  classes.set(id, updated);
  return updated;
}
