import { Hono } from "hono";
import type { Listing, Member } from "../../shared/types";
import { changeRoster } from "../requests";
import { join, leave, standing } from "../roster";
import { requireRole, viewer } from "../sessions";
import * as store from "../store";

function listing({ roster, ...details }: store.Class, member: Member | undefined): Listing {
  return {
    ...details,
    capacity: roster.capacity,
    booked: roster.booked.length,
    waiting: roster.waiting.length,
    standing: member ? standing(roster, member.id) : { kind: "none" },
  };
}

export const classes = new Hono()
  .get("/", async (c) => {
    const member = await viewer(c);
    const upcoming = await store.classesAfter(new Date());
    return c.json(upcoming.map((each) => listing(each, member)));
  })
  .put("/:id/booking", requireRole("member"), async (c) => {
    const { member } = c.var;
    return c.json(listing(await changeRoster(c.req.param("id"), (roster) => join(roster, member.id)), member));
  })
  .delete("/:id/booking", requireRole("member"), async (c) => {
    const { member } = c.var;
    return c.json(listing(await changeRoster(c.req.param("id"), (roster) => leave(roster, member.id)), member));
  });
