// Notes processes, sockets and threads, and closes those that a unit leaves open.
import type { ChildProcess } from "node:child_process";
import type dgram from "node:dgram";
import type net from "node:net";
import type threads from "node:worker_threads";
import { guardProcesses, guardThread } from "../database/children";
import { closePorts, expectThreads } from "./ports";
import { precede, seen, watchers as outsiders } from "./seen";
import { LOOPBACK, type Target, targetOf } from "./target";

const closers: (() => void)[] = [];
const servers = new Set<net.Server>();
/** Hosts that were let through as part of a connection, whose names Node goes on to look up. */
const connected = new Set<string>();

function watchProcesses(module: typeof import("node:child_process")): void {
  const name = (command: unknown): string => String(command).split(/\s/, 1)[0].slice(0, 80);
  guardProcesses(module, () => outsiders.guard?.());
  for (const method of ["spawnSync", "execSync", "execFileSync"])
    precede(module, method, (command) => seen.effect({ process: name(command) }));
  precede(
    module.ChildProcess.prototype,
    "spawn",
    function (this: ChildProcess, { file, args }: { file: string; args: string[] }) {
      seen.effect({ process: name(args?.[1] === "-c" ? args[2] : file) });
      closers.push(() => this.kill("SIGKILL"));
    },
  );
}

/** Whether the unit itself is listening there. */
export function isOwnServer({ path, port, host }: Target): boolean {
  return [...servers].some((server) => {
    const address = server.address();
    return path
      ? address === path
      : LOOPBACK.test(host || "localhost") && (address as net.AddressInfo | null)?.port === Number(port);
  });
}

function watchSockets(module: typeof net): void {
  precede(module.Server.prototype, "listen", function (this: net.Server) {
    servers.add(this);
    closers.push(() => this.close());
  });
  precede(module.Socket.prototype, "connect", function (this: net.Socket, ...values: unknown[]) {
    const { path, port, host, lookup } = targetOf(values);
    function note(): void {
      if (!isOwnServer({ path, port, host })) seen.effect({ network: path || `${host || "localhost"}:${port}` });
    }
    // MSW 3 connects each socket that it answers for, with a `lookup` of its own and a handle that dials nothing.
    if (lookup && !path)
      this.on("connectionAttempt", () => Object.hasOwn(Reflect.get(this, "_handle"), "connect") || note());
    else note();
    if (host && !lookup) connected.add(host);
    closers.push(() => this.destroy());
  });
}

function watchDatagrams(module: typeof dgram): void {
  precede(module.Socket.prototype, "bind", function (this: dgram.Socket) {
    seen.effect({ network: "the network by UDP" });
    closers.push(() => this.close());
  });
}

function watchNames(module: typeof import("node:dns")): void {
  const note = (host: string): void =>
    void (LOOPBACK.test(host) || connected.has(host) || seen.effect({ network: String(host) }));
  for (const holder of [module, module.promises, module.Resolver.prototype, module.promises.Resolver.prototype]) {
    for (const name of Object.keys(module.promises))
      if (/^(lookup|resolve|reverse)/.test(name)) precede(holder, name, note);
  }
}

function watchThreads(module: typeof threads): void {
  const Watched = class Worker extends module.Worker {
    constructor(script: string | URL, options?: threads.WorkerOptions) {
      seen.effect({ thread: options?.eval ? "a string" : String(script).slice(0, 200) });
      expectThreads();
      super(script, guardThread(options, outsiders.guard?.()));
      closers.push(() => void this.terminate());
    }
  };
  Object.assign(module, { Worker: Watched });
}

function watchRandomness(module: object): void {
  for (const name of [
    "randomUUID",
    "randomBytes",
    "randomInt",
    "randomFill",
    "randomFillSync",
    "generateKeyPair",
    "generateKeyPairSync",
  ]) {
    precede(module, name, () => void (seen.volatile = true));
  }
}

/** SQLite opens files without going through `fs`. */
function watchSqlite(module: { DatabaseSync: new (location: string) => object }): void {
  module.DatabaseSync = new Proxy(module.DatabaseSync, {
    construct(target, values, newTarget) {
      if (values[0] !== ":memory:") seen.effect({ write: String(values[0]) });
      return Reflect.construct(target, values, newTarget);
    },
  });
}

const watchers = new Map<string, (module: never) => void>([
  ["node:child_process", watchProcesses],
  ["node:net", watchSockets],
  ["node:dgram", watchDatagrams],
  ["node:dns", watchNames],
  ["node:worker_threads", watchThreads],
  ["node:crypto", watchRandomness],
  ["node:sqlite", watchSqlite],
]);
const REACHES: Record<string, string> = { "node:dns/promises": "node:dns", "node:cluster": "node:child_process" };

/** Hooks a built-in module before its first use. Loading them all at the start would slow every run. */
export function watchBuiltin(id: string): void {
  const name = REACHES[id] ?? id;
  const watcher = watchers.get(name);
  watchers.delete(name);
  watcher?.(require(name) as never);
}

export function closeLeftovers(): void {
  for (const close of closers.splice(0).reverse()) {
    try {
      close();
    } catch {
      // It was closed already.
    }
  }
  closePorts();
  servers.clear();
  connected.clear();
}
