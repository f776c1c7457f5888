/** What the routes share in reading a request and acting on it. */
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ZodType } from "zod";
import type { Roster } from "./roster";
import * as store from "./store";

export async function body<T>(c: Context, schema: ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(await c.req.json<unknown>().catch(() => undefined));
  if (!parsed.success) throw new HTTPException(400, { message: parsed.error.issues[0]?.message });
  return parsed.data;
}

/** Changes the roster of the class that a path names, unless that class has begun. */
export async function changeRoster(id: string, change: (roster: Roster) => Roster): Promise<store.Class> {
  const updated = await store.updateRoster(Number(id), ({ startsAt, roster }) => {
    if (Date.parse(startsAt) <= Date.now())
      throw new HTTPException(409, { message: "This class has already started." });
    return change(roster);
  });
  if (!updated) throw new HTTPException(404, { message: "There is no such class." });
  return updated;
}
