// Loaded first by each Node process and thread that a test or a `migrate` command starts. A `.env` file cannot lead
// it to the developer's own database: the variables stay as they are, and a connection there is refused.
import processes from "node:child_process";
import { appendFileSync } from "node:fs";
import net from "node:net";
import { targetOf } from "../world/target";
import { type Guard, guardProcesses } from "./children";
import { isAt, ownDatabaseRefusal } from "./places";

/** What these read differs from one terminal to the next, and only says how to start a script. */
const PACKAGE_MANAGER = /\/(npm|npx|pnpm|yarn)(-cli)?(\.[cm]?js)?$/;

function pinVariables({ env: pinned, forbidden }: Guard): void {
  // It may have been started with other values on purpose, but not with these.
  for (const [name, value] of Object.entries(pinned))
    if (forbidden.includes(process.env[name] as string)) process.env[name] = value;
  process.env = new Proxy(process.env, {
    set(env, name: string, value) {
      if (!Object.hasOwn(pinned, name)) return Reflect.set(env, name, value);
      if (value !== pinned[name]) forbidden.push(String(value));
      return Reflect.set(env, name, pinned[name]);
    },
  });
}

function refuseConnections({ env, forbidden }: Guard): void {
  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (this: net.Socket, ...values: unknown[]) {
    const target = targetOf(values);
    if (!isAt(target, env.DATABASE_URL) && forbidden.some((url) => isAt(target, url)))
      throw new Error(ownDatabaseRefusal(target));
    return Reflect.apply(connect, this, values);
  };
}

function logVariables(log: string): void {
  const logged = new Set<string | symbol>();
  // To copy the variables, as for a child, is not yet to depend on each. It asks for a descriptor before each value.
  let [listed, copied]: [Set<string | symbol>, string | symbol | undefined] = [new Set(), undefined];
  const note = (name: string | symbol): void => {
    if (typeof name === "string" && !logged.has(name)) appendFileSync(log, `${name}\n`);
    logged.add(name);
  };
  process.env = new Proxy(process.env, {
    ownKeys: (env) => [...(listed = new Set(Reflect.ownKeys(env)))],
    getOwnPropertyDescriptor: (env, name) => (
      listed.delete(name) ? (copied = name) : note(name),
      Reflect.getOwnPropertyDescriptor(env, name)
    ),
    set: (env, name, value) => Reflect.set(env, name, value),
    has: (env, name) => (note(name), name in env),
    get: (env, name: string) => (name === copied ? (copied = undefined) : note(name), env[name]),
  });
}

if (process.env.GREENROOM_GUARD) {
  const guard: Guard = { ...JSON.parse(process.env.GREENROOM_GUARD), script: __filename };
  if (guard.log && !PACKAGE_MANAGER.test(process.argv[1] ?? "")) logVariables(guard.log);
  pinVariables(guard);
  refuseConnections(guard);
  guardProcesses(processes, () => guard);
}
