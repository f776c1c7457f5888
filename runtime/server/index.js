// `greenroom/server`. It runs in production, and so imports nothing of the test engine.
export { session, withSession } from "./seat.js";

export class ValidationError extends Error {
  name = "ValidationError";
}

export class ForbiddenError extends Error {
  name = "ForbiddenError";
}

export function conceal(error) {
  const id = crypto.randomUUID();
  console.error(`error ${id}:`, error);
  return id;
}
