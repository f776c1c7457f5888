// A Postgres that greenroom did not start, as a developer's own would be: on a port, and with a password.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { until } from "./processes.mjs";

/** Debian keeps the server's programs off the PATH. */
const debian = fs.existsSync("/usr/lib/postgresql") ? fs.readdirSync("/usr/lib/postgresql").sort().at(-1) : undefined;
const program = (name) => (debian ? `/usr/lib/postgresql/${debian}/bin/${name}` : name);

/** Its user `dev` may make databases and is no superuser. Call `stop` when done. */
export async function startPostgres() {
  const [home, password] = [fs.mkdtempSync(path.join(os.tmpdir(), "greenroom-peer-")), randomUUID()];
  const id = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  const options = { cwd: home, stdio: "ignore", ...(process.getuid() === 0 && { uid: id("-u"), gid: id("-g") }) };
  if (options.uid) fs.chownSync(home, options.uid, options.gid);
  const setUp = ["-D", "data", "-U", "postgres", "--auth-local=trust", "--auth-host=scram-sha-256", "--no-sync"];
  execFileSync(program("initdb"), [...setUp, "-E", "UTF8", "--locale=C.UTF-8"], options);

  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const settings = ["-h", "127.0.0.1", "-p", port, "-k", home, "-F", "-c", "timezone=UTC"];
  const server = spawn(program("postgres"), ["-D", "data", ...settings], options);
  const psql = (text, database = "postgres") =>
    execFileSync("psql", ["-XqAt", "-h", home, "-p", port, "-U", "postgres", "-d", database, "-c", text], {
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  await until("Postgres is up", () => {
    try {
      return psql("select 1");
    } catch {
      return false;
    }
  });
  psql(`create role dev login createdb password '${password}'`);
  psql("create database development owner dev");
  return {
    url: `postgres://dev:${password}@127.0.0.1:${port}/development`,
    psql,
    async stop() {
      server.kill("SIGQUIT");
      await once(server, "exit");
      fs.rmSync(home, { recursive: true, force: true });
    },
  };
}
