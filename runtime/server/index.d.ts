/** Add to this interface, by declaration merging, to give `session.current` your app's fields. */
export interface Person {
  [field: string]: unknown;
}

export const session: {
  /** Who the request or the test is for, or `null` if nobody is signed in. */
  readonly current: Person | null;
  /** Lasts for the rest of the enclosing `withSession`, or of the test. */
  login(who: {}): void;
  logout(): void;
};

/** Runs `fn`, and all the asynchronous work that it starts, as `who`. */
export function withSession<T>(who: unknown, fn: () => T): T;

/** What was sent is not acceptable. */
export class ValidationError extends Error {}

/** This person may not do that. */
export class ForbiddenError extends Error {}

/** Logs the reason beside a new id, and returns the id, which is safe to show. */
export function conceal(error: unknown): string;
