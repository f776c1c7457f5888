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

/**
 * Its user `dev` may make databases and roles, and is no superuser. With `tls` it takes nothing else on its port, and
 * its `certificate` is for `localhost`. Call `stop` when done.
 */
export async function startPostgres({ tls = false } = {}) {
  const [home, password] = [fs.mkdtempSync(path.join(os.tmpdir(), "greenroom-peer-")), randomUUID()];
  const id = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  const options = { cwd: home, stdio: "ignore", ...(process.getuid() === 0 && { uid: id("-u"), gid: id("-g") }) };
  if (options.uid) fs.chownSync(home, options.uid, options.gid);
  const setUp = ["-D", "data", "-U", "postgres", "--auth-local=trust", "--auth-host=scram-sha-256", "--no-sync"];
  execFileSync(program("initdb"), [...setUp, "-E", "UTF8", "--locale=C.UTF-8"], options);
  if (tls) {
    const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=localhost";
    const files = "-addext subjectAltName=DNS:localhost -keyout data/server.key -out data/server.crt";
    execFileSync("openssl", `${request} ${files}`.split(" "), options);
    fs.writeFileSync(`${home}/data/pg_hba.conf`, "local all all trust\nhostssl all all all scram-sha-256");
  }

  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const settings = ["-h", "127.0.0.1", "-p", port, "-k", home, "-F", "-c", "timezone=UTC", "-c", `ssl=${tls}`];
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
  psql(`create role dev login createdb createrole password '${password}'`);
  psql("create database development owner dev");
  return {
    url: `postgres://dev:${password}@127.0.0.1:${port}/development`,
    certificate: `${home}/data/server.crt`,
    psql,
    async stop() {
      server.kill("SIGQUIT");
      await once(server, "exit");
      fs.rmSync(home, { recursive: true, force: true });
    },
  };
}
