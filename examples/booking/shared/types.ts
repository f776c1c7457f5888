/** What the server sends and the client shows. */

export type Role = "member" | "admin";

export interface Member {
  id: number;
  name: string;
  email: string;
  role: Role;
}

export interface NewClass {
  title: string;
  room: string;
  /** An ISO 8601 instant. */
  startsAt: string;
  capacity: number;
}

/** Where one person stands in one class. Positions count from 1. */
export type Standing = { kind: "none" } | { kind: "booked" } | { kind: "waiting"; position: number };

/** A class as anyone may see it: counts, and no names. */
export interface Listing extends NewClass {
  id: number;
  booked: number;
  waiting: number;
  standing: Standing;
}

/** A class as an admin sees it. */
export interface Register extends NewClass {
  id: number;
  booked: Member[];
  waiting: Member[];
}
