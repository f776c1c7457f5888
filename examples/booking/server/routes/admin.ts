import { Hono } from "hono";
import * as z from "zod";
import type { Register } from "../../shared/types";
import { body, changeRoster } from "../requests";
import { resize } from "../roster";
import { requireRole } from "../sessions";
import * as store from "../store";

const size = z.object({ capacity: z.int().min(1, "A class needs at least one place.").max(200) });
const newClass = size.extend({
  title: z.string().trim().min(1, "Give the class a title.").max(80),
  room: z.string().trim().min(1, "Say which room it is in.").max(80),
  startsAt: z.iso.datetime().refine((instant) => Date.parse(instant) > Date.now(), "Choose a time in the future."),
});

async function register({ roster, ...details }: store.Class): Promise<Register> {
  const [booked, waiting] = await Promise.all([store.findMembers(roster.booked), store.findMembers(roster.waiting)]);
  return { ...details, capacity: roster.capacity, booked, waiting };
}

export const admin = new Hono()
  .use(requireRole("admin"))
  .get("/classes", async (c) => c.json(await Promise.all((await store.classesAfter(new Date())).map(register))))
  .post("/classes", async (c) => c.json(await register(await store.addClass(await body(c, newClass))), 201))
  .patch("/classes/:id", async (c) => {
    const { capacity } = await body(c, size);
    return c.json(await register(await changeRoster(c.req.param("id"), (roster) => resize(roster, capacity))));
  });
