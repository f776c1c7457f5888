import { type Context, Hono } from "hono";
import { deleteCookie, setCookie } from "hono/cookie";
import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import type { Member } from "../../shared/types";
import { hashPassword, matchesPassword } from "../passwords";
import { body } from "../requests";
import { COOKIE, SESSION_SECONDS, startSession, viewer } from "../sessions";
import * as store from "../store";

const credentials = z.object({ email: z.email("Enter an email address.").toLowerCase(), password: z.string() });
const newMember = credentials.extend({
  name: z.string().trim().min(1, "Enter your name.").max(80),
  password: z.string().min(8, "Choose a password of at least 8 characters."),
});

async function signIn(c: Context, member: Member): Promise<void> {
  const secure = new URL(c.req.url).protocol === "https:";
  setCookie(c, COOKIE, await startSession(member), {
    httpOnly: true,
    sameSite: "Strict",
    secure,
    maxAge: SESSION_SECONDS,
  });
}

export const accounts = new Hono()
  .post("/members", async (c) => {
    const { password, ...details } = await body(c, newMember);
    const member = await store.addMember({ ...details, role: "member" }, await hashPassword(password));
    if (!member) throw new HTTPException(409, { message: "That email address already has an account." });
    await signIn(c, member);
    return c.json(member, 201);
  })
  .get("/session", async (c) => c.json((await viewer(c)) ?? null))
  .post("/session", async (c) => {
    const { email, password } = await body(c, credentials);
    const account = await store.findAccount(email);
    const matches = await matchesPassword(password, account?.passwordHash);
    if (!account || !matches) throw new HTTPException(401, { message: "The email address or password is wrong." });
    await signIn(c, account.member);
    return c.json(account.member);
  })
  .delete("/session", async (c) => {
    const token = deleteCookie(c, COOKIE);
    if (token) await store.removeSession(token);
    return c.json(null);
  });
