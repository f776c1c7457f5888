/** What tests put in the store before they start. */
import { join } from "../server/roster";
import * as store from "../server/store";
import type { Member, Role } from "../shared/types";

/** It has no password, because hashing one is slow by design. */
export async function member(name: string, role: Role = "member"): Promise<Member> {
  const added = await store.addMember({ name, role, email: `${name}@example.com` }, "");
  if (!added) throw new Error(`this test already has an account named ${name}`);
  return added;
}

/** A class tomorrow, which `members` have joined in that order. */
export async function pottery(capacity: number, members: Member[] = []): Promise<void> {
  const startsAt = new Date(Date.now() + 24 * 60 * 60 * 1000).toISOString();
  const { id } = await store.addClass({ title: "Pottery", room: "Clay room", startsAt, capacity });
  for (const each of members) await store.updateRoster(id, ({ roster }) => join(roster, each.id));
}
