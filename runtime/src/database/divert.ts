// Leads a unit's drivers to its own database, and keeps them from the developer's and, in a replay, from any other.
import net from "node:net";
import { errorOf } from "../failure";
import { unit } from "../worker/unit";
import { isOwnServer } from "../world/effects";
import { overruled } from "../world/env";
import { watchers } from "../world/seen";
import { targetOf } from "../world/target";
import type { TestDatabase } from "./index";
import { isAt, ownDatabaseRefusal, placeOf } from "./places";
import { Wire } from "./wire";

const GUARD = `${__dirname}/guard.cjs`;

/** Call it once, after the world has hooked sockets and before anything has taken a snapshot of them. */
export function divertSockets(): void {
  const [{ connect }, { listen }] = [net.Socket.prototype, net.Server.prototype];
  net.Socket.prototype.connect = function (this: net.Socket, ...values: unknown[]) {
    const { database } = unit;
    const target = targetOf(values);
    if (database && isAt(target, database.access.env.DATABASE_URL)) {
      const listener = values.flat().find((value) => typeof value === "function");
      if (listener) this.once("connect", listener as () => void);
      return (void new Wire(database, this, target.onread), this);
    }
    if (database && forbidden(database).some((url) => isAt(target, url))) {
      throw errorOf({
        message: ownDatabaseRefusal(target),
        hint: "read process.env.DATABASE_URL as the test runs, which is the test database; to have greenroom use this server, name it in `database.url`",
      });
    }
    if (unit.fixtures?.isReplaying && !isOwnServer(target)) {
      const hint =
        "fixtures answer for the test's database, `fetch` and `node:http`; mock this, or run without --fixtures";
      throw unit.fixtures.refuse(
        { name: "FixtureError", message: `no fixture can answer a connection to ${placeOf(target)}`, hint },
        new Error(),
      );
    }
    return Reflect.apply(connect, this, values);
  };
  net.Server.prototype.listen = function (this: net.Server, ...values: unknown[]) {
    const start = (): net.Server => Reflect.apply(listen, this, values);
    return unit.database?.owners.run(undefined, start) ?? start();
  };
  watchers.onOutsider = () => unit.database?.isClosed === false && unit.database.listen();
  watchers.guard = () =>
    unit.database && { env: unit.database.access.env, forbidden: forbidden(unit.database), script: GUARD };
}

/** Code can still come by one: from a `.env` file that it parses itself, or as a constant that Vite defined. */
const forbidden = ({ access }: TestDatabase): string[] =>
  [...access.forbidden, ...overruled].filter((url) => url.startsWith("postgres"));
