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

let ownConnect: unknown;

export const areSocketsMocked = (): boolean => net.Socket.prototype.connect !== ownConnect;

/** Call it once, after the world has hooked sockets and before anything has taken a snapshot of them. */
export function divertSockets(): void {
  const [{ connect }, { listen }] = [net.Socket.prototype, net.Server.prototype];
  net.Socket.prototype.connect = function (this: net.Socket, ...values: unknown[]) {
    const { database } = unit;
    const target = targetOf(values);
    if (database && forbidden(database).some((url) => isAt(target, url))) {
      throw errorOf({
        message: ownDatabaseRefusal(target),
        hint: "read process.env.DATABASE_URL as the test runs, which is the test database; to have greenroom use this server, name it in `database.url`",
      });
    }
    // A socket whose writes a mock has taken over dials nothing.
    const isOutside = !Object.hasOwn(this, "_writeGeneric") && !isOwnServer(target);
    if (isOutside && unit.fixtures?.forbids(placeOf(target))) return this.destroy(new Error("held back"));
    return Reflect.apply(connect, this, values);
  };
  ownConnect = net.Socket.prototype.connect;
  divertEachSocket();
  net.Server.prototype.listen = function (this: net.Server, ...values: unknown[]) {
    const start = (): net.Server => Reflect.apply(listen, this, values);
    return unit.database?.owners.run(undefined, start) ?? start();
  };
  watchers.onOutsider = () => unit.database?.isClosed === false && unit.database.listen();
  watchers.guard = () =>
    unit.database && { env: unit.database.access.env, forbidden: forbidden(unit.database), script: GUARD };
}

/**
 * MSW 3 replaces `connect` on the prototype, and would take a driver's socket for an idle one of HTTP. So a socket
 * gets a `connect` of its own when its constructor first sets `connecting`.
 */
function divertEachSocket(): void {
  function connect(this: net.Socket, ...values: unknown[]): net.Socket {
    const { database } = unit;
    const target = targetOf(values);
    if (!database || !isAt(target, database.access.env.DATABASE_URL))
      return Reflect.apply(Object.getPrototypeOf(this).connect, this, values);
    const listener = values.flat().find((value) => typeof value === "function");
    if (listener) this.once("connect", listener as () => void);
    return (void new Wire(database, this, target.onread), this);
  }
  const changeable = { configurable: true, writable: true };
  Object.defineProperty(net.Socket.prototype, "connecting", {
    configurable: true,
    set(this: net.Socket, value: boolean) {
      Object.defineProperty(this, "connecting", { ...changeable, enumerable: true, value });
      if (unit?.database) Object.defineProperty(this, "connect", { ...changeable, value: connect });
    },
  });
}

/** Code can still come by one: from a `.env` file that it parses itself, or as a constant that Vite defined. */
const forbidden = ({ access }: TestDatabase): string[] =>
  [...access.forbidden, ...overruled].filter((url) => url.startsWith("postgres"));
