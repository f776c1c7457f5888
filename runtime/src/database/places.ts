// Whether a socket leads to the Postgres that a URL names.
import { LOOPBACK, type Target } from "../world/target";

const NativeURL = URL;

export function isAt({ path, host, port }: Target, url: string): boolean {
  const given = /^postgres(ql)?:/.test(url) ? NativeURL.parse(url.replace("@/", "@localhost/")) : null;
  if (!given) return false;
  const named = given.searchParams.get("host") ?? decodeURIComponent(given.hostname).replace(/^\[|\]$/g, "");
  const number = Number(given.searchParams.get("port") || given.port || 5432);
  if (path) return path === `${named}/.s.PGSQL.${number}`;
  // A driver that cannot read the URL's `host` takes the name before the port.
  const hosts = [host, named.startsWith("/") ? given.hostname : named].map((name) => name || "localhost");
  return Number(port) === number && (hosts[0] === hosts[1] || hosts.every((name) => LOOPBACK.test(name)));
}

export const placeOf = ({ path, host, port }: Target): string => path || `${host || "localhost"}:${port}`;

export const ownDatabaseRefusal = (target: Target): string =>
  `a test may not connect to ${placeOf(target)}, where your own database is`;
