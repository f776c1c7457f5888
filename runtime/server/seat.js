// Who is signed in, carried along with the work that is done for them.
import { AsyncLocalStorage } from "node:async_hooks";

export const seats = {
  storage: new AsyncLocalStorage(),
  /** The seat outside `withSession`. Only a test has one. */
  fallback: () => undefined,
};

const currentSeat = () => seats.storage.getStore() ?? seats.fallback();

function seatFor(call) {
  const seat = currentSeat();
  if (seat) return seat;
  // One seat for the whole process would sign every visitor in as the same person.
  throw new Error(`${call} was called outside a request or a test: wrap the work in withSession(who, fn)`);
}

export const session = {
  get current() {
    return currentSeat()?.who ?? null;
  },
  login(who) {
    seatFor("session.login()").who = who;
  },
  logout() {
    seatFor("session.logout()").who = null;
  },
};

export const withSession = (who, fn) => seats.storage.run({ who }, fn);
