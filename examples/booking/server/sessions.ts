/** Who is asking: a random token in a cookie, which the store maps to a member. */
import { randomUUID } from "node:crypto";
import type { Context } from "hono";
import { getCookie } from "hono/cookie";
import { createMiddleware } from "hono/factory";
import { HTTPException } from "hono/http-exception";
import type { Member, Role } from "../shared/types";
import * as store from "./store";

export const COOKIE = "session";
export const SESSION_SECONDS = 14 * 24 * 60 * 60;

export async function startSession(member: Member): Promise<string> {
  const token = randomUUID();
  await store.addSession(token, { memberId: member.id, expiresAt: Date.now() + SESSION_SECONDS * 1000 });
  return token;
}

export async function viewer(c: Context): Promise<Member | undefined> {
  const token = getCookie(c, COOKIE);
  return token ? store.memberWithSession(token) : undefined;
}

/** An admin may do all that a member may. */
export function requireRole(role: Role) {
  return createMiddleware<{ Variables: { member: Member } }>(async (c, next) => {
    const member = await viewer(c);
    if (!member) throw new HTTPException(401, { message: "Sign in first." });
    if (role === "admin" && member.role !== "admin")
      throw new HTTPException(403, { message: "Only admins can do that." });
    c.set("member", member);
    await next();
  });
}
