// Leads a unit's drivers to its own database, and keeps them from the developer's and, in a replay, from any other.
import net from "node:net";
import { errorOf } from "../failure";
import { library } from "../loader/library";
import { unit } from "../worker/unit";
import { isOwnServer, LOOPBACK, type Target, targetOf } from "../world/effects";
import { overruled } from "../world/env";
import { ownFs } from "../world/files";
import { watchers } from "../world/seen";
import { Wire } from "./wire";

const NativeURL = URL;
const ENV_FILES = ["", ".local", ".development", ".development.local", ".production", ".test", ".test.local"];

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
    const place = target.path || `${target.host ?? "localhost"}:${target.port}`;
    if (database && developersUrls(Object.keys(database.access.env)).some((url) => isAt(target, url))) {
      throw errorOf({
        message: `a test may not connect to ${place}, where your own database is`,
        hint: "read process.env.DATABASE_URL as the test runs, which is the test database; to have greenroom use this server, name it in `database.url`",
      });
    }
    if (unit.fixtures?.isReplaying && !isOwnServer(target)) {
      const hint =
        "fixtures answer for the test's database, `fetch` and `node:http`; mock this, or run without --fixtures";
      throw unit.fixtures.refuse(
        { name: "FixtureError", message: `no fixture can answer a connection to ${place}`, hint },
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
}

function isAt({ path, host, port }: Target, url: string): boolean {
  const given = /^postgres(ql)?:/.test(url) ? NativeURL.parse(url.replace("@/", "@localhost/")) : null;
  if (!given) return false;
  const [folder, number] = [
    given.searchParams.get("host") ?? decodeURIComponent(given.hostname),
    Number(given.port || 5432),
  ];
  if (path) return path === `${folder}/.s.PGSQL.${number}`;
  const hosts = [host || "localhost", given.hostname.replace(/^\[|\]$/g, "") || "localhost"];
  return Number(port) === number && (hosts[0] === hosts[1] || hosts.every((name) => LOOPBACK.test(name)));
}

/** Code can still come by one: from a `.env` file that it parses itself, or as a constant that Vite defined. */
function developersUrls(names: string[]): string[] {
  const files = ENV_FILES.map((suffix) => `${unit.settings.root}/.env${suffix}`);
  const written = files
    .filter((file) => ownFs.statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => library("dotenv").parse(ownFs.readFileSync(file, "utf8")));
  return [...[unit.context.env, ...written].flatMap((env) => names.flatMap((name) => env[name] ?? [])), ...overruled];
}
