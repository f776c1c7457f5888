/** The server that `npm run dev` starts: the app, with a few accounts and classes to try. */
import type { Role } from "../shared/types";
import app from "./app";
import { hashPassword } from "./passwords";
import { join } from "./roster";
import * as store from "./store";

const ACCOUNTS: [name: string, role: Role][] = [
  ["Admin", "admin"],
  ["Member", "member"],
  ["Potter", "member"],
  ["Printer", "member"],
  ["Weaver", "member"],
];

const CLASSES = [
  { title: "Throwing on the wheel", room: "Clay room", inDays: 1, capacity: 2, members: [3, 4, 5] },
  { title: "Linocut printing", room: "Print room", inDays: 2, capacity: 4, members: [2, 4, 5] },
  { title: "Bookbinding by hand", room: "The loft", inDays: 4, capacity: 8, members: [3] },
  { title: "Spoon carving", room: "Wood shop", inDays: 6, capacity: 2, members: [3, 5] },
];

if (!(await store.findAccount("admin@example.com"))) {
  const passwordHash = await hashPassword("workshop");
  for (const [name, role] of ACCOUNTS) {
    await store.addMember({ name, role, email: `${name.toLowerCase()}@example.com` }, passwordHash);
  }
  for (const { inDays, members, ...details } of CLASSES) {
    const start = new Date();
    start.setDate(start.getDate() + inDays);
    start.setHours(18, 30, 0, 0);
    const { id } = await store.addClass({ ...details, startsAt: start.toISOString() });
    await store.updateRoster(id, ({ roster }) => members.reduce(join, roster));
  }
}

export default app;
