import type { AsyncLocalStorage } from "node:async_hooks";

export interface Seat {
  who: unknown;
}

export const seats: { storage: AsyncLocalStorage<Seat>; fallback(): Seat | undefined };
