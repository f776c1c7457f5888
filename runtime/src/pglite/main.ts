// PGlite as a server: `pglite.cjs SOCKET [TEMPLATE]`. A path on standard input asks for a template to be saved there.
// It has one session, which connections take turns with.
import fs from "node:fs";
import net from "node:net";
import { text } from "node:stream/consumers";
import { PGlite } from "@electric-sql/pglite";

const [socketPath, template] = process.argv.slice(2);
const EXTENSIONS =
  "bloom btree_gin btree_gist citext cube dict_int earthdistance fuzzystrmatch hstore intarray isn lo ltree moddatetime pg_trgm pgcrypto seg tablefunc tcn tsm_system_rows tsm_system_time unaccent uuid_ossp";

function frame(tag: string, body: string | Buffer): Buffer {
  const bytes = Buffer.concat([Buffer.from(`${tag}\0\0\0\0`), Buffer.from(body)]);
  bytes.writeUInt32BE(bytes.length - 1, 1);
  return bytes;
}

class Client {
  private input = Buffer.alloc(0);
  private unread: Buffer[] = [];
  private isOpen = false;
  /** PGlite must be given a `COPY` together with its data. */
  private isCopying = false;
  private batch: Buffer[] = [];
  readonly ready: Buffer[] = [];

  constructor(
    readonly socket: net.Socket,
    private readonly greeting: Buffer,
  ) {}

  read(chunk: Buffer): void {
    this.unread.push(chunk);
    const at = Number(this.isOpen);
    const length = this.unread.reduce((sum, part) => sum + part.length, this.input.length);
    if (this.input.length >= at + 4 && length < at + this.input.readUInt32BE(at)) return;
    this.input = Buffer.concat([this.input, ...this.unread.splice(0)]);
    for (let message; (message = this.take());) {
      if (this.isOpen) this.add(message);
      else {
        // What is not a start-up is a request for encryption, or to cancel.
        this.isOpen = message.readUInt16BE(4) === 3;
        this.socket.write(this.isOpen ? this.greeting : "N");
      }
    }
  }

  private take(): Buffer | undefined {
    const at = Number(this.isOpen);
    const length = this.input.length < at + 4 ? Infinity : at + Math.max(4, this.input.readUInt32BE(at));
    if (length > this.input.length) return undefined;
    const message = this.input.subarray(0, length);
    this.input = this.input.subarray(length);
    return message;
  }

  private add(message: Buffer): void {
    const tag = String.fromCharCode(message[0]);
    if (tag === "X") return void this.socket.end();
    this.batch.push(message);
    if ("QP".includes(tag)) this.isCopying = /\bcopy\b[^;']*\bfrom\s+stdin\b/i.test(message.toString("latin1"));
    if ("cf".includes(tag)) this.isCopying = false;
    if (!this.isCopying && "QSHcf".includes(tag)) this.ready.push(Buffer.concat(this.batch.splice(0)));
  }
}

async function main(): Promise<void> {
  const load = (name: string) => [name, require(`@electric-sql/pglite/contrib/${name}`)[name]];
  const database = await PGlite.create({
    loadDataDir: template ? new Blob([fs.readFileSync(template)]) : undefined,
    extensions: template ? {} : Object.fromEntries(EXTENSIONS.split(" ").map(load)),
  });
  const run = (bytes: Buffer): Promise<Uint8Array> => database.execProtocolRaw(bytes, { syncToFs: false });
  const names =
    "'server_version', 'client_encoding', 'DateStyle', 'TimeZone', 'integer_datetimes', 'standard_conforming_strings'";
  const { rows } = await database.query<{ name: string; setting: string }>(
    `select * from pg_settings where name in (${names})`,
  );
  const parameters = rows.map(({ name, setting }) => frame("S", `${name}\0${setting}\0`));
  const greeting = Buffer.concat([
    frame("R", Buffer.alloc(4)),
    ...parameters,
    frame("K", Buffer.alloc(8)),
    frame("Z", "I"),
  ]);

  const clients = new Set<Client>();
  let [holder, work]: [Client | undefined, Promise<unknown>] = [undefined, Promise.resolve()];
  async function serve(): Promise<void> {
    for (let client; (client = [...clients].find((it) => it.ready.length > 0 && (holder ?? it) === it));) {
      const answer = Buffer.from(await run(Buffer.concat(client.ready.splice(0))));
      holder = answer.subarray(-6).equals(frame("Z", "I")) ? undefined : client;
      client.socket.write(answer);
    }
  }
  async function part(client: Client): Promise<void> {
    clients.delete(client);
    if (holder === client) await run(Buffer.concat([frame("S", ""), frame("Q", "rollback\0")]));
    if (holder === client) holder = undefined;
    if (clients.size === 0) await run(frame("Q", "discard all\0"));
  }
  const server = net.createServer((socket) => {
    const client = new Client(socket, greeting);
    work = work.then(() => clients.add(client));
    socket.on("data", (chunk: Buffer) => (client.read(chunk), (work = work.then(serve))));
    socket.on("close", () => (work = work.then(() => part(client)).then(serve)));
    socket.on("error", () => socket.destroy());
  });
  server.listen(socketPath, () => console.log("listening"));

  const path = await text(process.stdin);
  await work;
  if (path) fs.writeFileSync(path, new Uint8Array(await (await database.dumpDataDir("none")).arrayBuffer()));
  console.log("saved");
  process.exit();
}

// What Node would print is a whole line of minified code.
process.on("uncaughtException", (error) => (console.error(error?.message), process.exit(1)));
void main();
