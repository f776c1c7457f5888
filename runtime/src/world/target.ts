// Where a socket is asked to connect to.
import type net from "node:net";

export const LOOPBACK = /^(localhost|127\.[\d.]+|::1?|0\.0\.0\.0|::ffff:127\.[\d.]+)$/;

export interface Target {
  path?: string;
  port?: number | string;
  host?: string;
  lookup?: net.LookupFunction;
  onread?: net.OnReadOpts;
}

/** Where the arguments of a socket's `connect` lead. */
export function targetOf([first, second]: unknown[]): Target {
  const given = Array.isArray(first) ? first[0] : first;
  if (typeof given === "object") return given ?? {};
  return Number.isNaN(Number(given))
    ? { path: given }
    : { port: given, host: typeof second === "string" ? second : undefined };
}
