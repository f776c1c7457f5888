import { Hono } from "hono";

export interface Ticket {
  title: string;
  priority: string;
}

export const tickets: Ticket[] = [];

export default new Hono()
  .get("/api/tickets", (c) => c.json(tickets))
  .post("/api/tickets", async (c) => {
    const ticket = await c.req.json<Ticket>();
    if (tickets.some(({ title }) => title === ticket.title)) return c.text("That ticket exists already.", 409);
    tickets.push(ticket);
    return c.json(ticket, 201);
  });
