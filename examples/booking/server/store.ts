/** All that the app remembers, in Postgres. The tables are in `migrations/`. */
import type { Member, NewClass } from "../shared/types";
import { pool, transaction } from "./database";
import type { Roster } from "./roster";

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

interface ClassRow extends Omit<NewClass, "startsAt"> {
  id: number;
  starts_at: Date;
  line: number[];
}

const MEMBER = "id, name, email, role";
const CLASS = "*, array(select member_id from bookings where class_id = classes.id order by turn) as line";

function classOf({ id, title, room, starts_at, capacity, line }: ClassRow): Class {
  const roster = { capacity, booked: line.slice(0, capacity), waiting: line.slice(capacity) };
  return { id, title, room, startsAt: starts_at.toISOString(), roster };
}

/** Gives nothing if the email address is taken. */
export async function addMember(details: Omit<Member, "id">, passwordHash: string): Promise<Member | undefined> {
  const { rows } = await pool.query<Member>(
    `insert into members (name, email, role, password_hash) values ($1, $2, $3, $4)
     on conflict (email) do nothing returning ${MEMBER}`,
    [details.name, details.email, details.role, passwordHash],
  );
  return rows[0];
}

export async function findAccount(email: string): Promise<Account | undefined> {
  const { rows } = await pool.query<Member & { hash: string }>(
    `select ${MEMBER}, password_hash as hash from members where email = $1`,
    [email],
  );
  return rows.map(({ hash, ...member }) => ({ member, passwordHash: hash }))[0];
}

/** In the order of `ids`. */
export async function findMembers(ids: readonly number[]): Promise<Member[]> {
  const text = `select ${MEMBER} from members where id = any($1) order by array_position($1, id)`;
  return (await pool.query<Member>(text, [ids])).rows;
}

export async function addSession(token: string, { memberId, expiresAt }: Session): Promise<void> {
  await pool.query("insert into sessions values ($1, $2, $3)", [token, memberId, new Date(expiresAt)]);
}

/** Gives nothing once the session has run out. */
export async function memberWithSession(token: string): Promise<Member | undefined> {
  const text = `select ${MEMBER} from sessions join members on id = member_id where token = $1 and expires_at > $2`;
  return (await pool.query<Member>(text, [token, new Date()])).rows[0];
}

export async function removeSession(token: string): Promise<void> {
  await pool.query("delete from sessions where token = $1", [token]);
}

export async function addClass({ title, room, startsAt, capacity }: NewClass): Promise<Class> {
  const text = `insert into classes (title, room, starts_at, capacity) values ($1, $2, $3, $4) returning ${CLASS}`;
  return classOf((await pool.query<ClassRow>(text, [title, room, startsAt, capacity])).rows[0]!);
}

/** Soonest first. */
export async function classesAfter(instant: Date): Promise<Class[]> {
  const text = `select ${CLASS} from classes where starts_at > $1 order by starts_at, id`;
  return (await pool.query<ClassRow>(text, [instant])).rows.map(classOf);
}

/** Locks the class before it reads the line, so two people cannot both take the last place. */
export async function updateRoster(id: number, change: (current: Class) => Roster): Promise<Class | undefined> {
  if (!Number.isSafeInteger(id)) return undefined;
  return transaction(async (client) => {
    await client.query("select from classes where id = $1::bigint for update", [id]);
    const { rows } = await client.query<ClassRow>(`select ${CLASS} from classes where id = $1::bigint`, [id]);
    const [current] = rows.map(classOf);
    if (!current) return undefined;
    const roster = change(current);
    await client.query("update classes set capacity = $2 where id = $1", [id, roster.capacity]);
    await client.query("delete from bookings where class_id = $1", [id]);
    await client.query("insert into bookings select $1, * from unnest($2::int[]) with ordinality", [
      id,
      [...roster.booked, ...roster.waiting],
    ]);
    return { ...current, roster };
  });
}
