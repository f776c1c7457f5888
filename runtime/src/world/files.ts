// Notes each path that code reads, and each that it writes outside temporary folders.
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { ask } from "../engine";
import type { Aspect } from "../protocol";
import { time } from "./schedule";
import { precede, seen } from "./seen";
import { noteWholePath } from "./whereabouts";

/** For the runtime's own use: out of reach of mocks, and unobserved even where one function calls another. */
export const ownFs = new Proxy(
  { ...fs },
  {
    get:
      (functions, name) =>
      (...values: unknown[]) => {
        const wasOn = seen.isOn;
        seen.isOn = false;
        try {
          return Reflect.get(functions, name)(...values);
        } finally {
          seen.isOn = wasOn;
        }
      },
  },
);
const { dirname, isAbsolute, resolve } = path;
const TEMPORARY = [tmpdir(), "/tmp", "/var/tmp", "/dev"].map((folder) => `${folder}/`);

type Options = string | number | { flag?: string; flags?: string; recursive?: boolean } | undefined;

function absolute(target: unknown): string | undefined {
  if (typeof target === "string" || target instanceof Uint8Array) return resolve(String(target));
  return (target as URL | undefined)?.protocol === "file:" ? fileURLToPath((target as URL).href) : undefined;
}

/** Whether it is absolute, and not of the code's own making. */
function isWholePath(target: unknown): boolean {
  const isRelative = (typeof target === "string" || target instanceof Uint8Array) && !isAbsolute(String(target));
  const file = isRelative ? undefined : absolute(target);
  return file !== undefined && !isMade(file);
}

function isMade(file: string): boolean {
  for (let folder = file; seen.made.size > 0 && folder !== "/"; folder = dirname(folder))
    if (seen.made.has(folder)) return true;
  return false;
}

/** The engine looks at the path before the code does, so a change in between cannot pass for what was read. */
export function reading(aspect: Aspect, target: unknown): void {
  const file = absolute(target);
  if (!file || !seen.isOn || seen.reads.has(aspect + file) || isMade(file)) return;
  seen.reads.add(aspect + file);
  if (/^\/(dev|proc|sys)\//.test(file)) seen.volatile = true;
  else ask({ kind: "reading", aspect, path: file });
}

/** Runs `work`, for which reading the file is no news, since the engine has just given it as `text`. */
export async function readingAgain<T>(file: string, text: string, work: () => Promise<T>): Promise<T> {
  const key = `content${file}`;
  if (seen.reads.has(key)) return work();
  seen.reads.add(key);
  try {
    return await work();
  } finally {
    seen.reads.delete(key);
    if (!ownFs.existsSync(file) || new TextDecoder().decode(ownFs.readFileSync(file)) !== text)
      reading("content", file);
  }
}

function readingTree(target: unknown, withContent: boolean): void {
  const file = absolute(target);
  if (!file) return;
  const isFolder = ownFs.statSync(file, { throwIfNoEntry: false })?.isDirectory();
  if (!isFolder) return reading(withContent ? "content" : "kind", file);
  reading("listing", file);
  for (const entry of ownFs.readdirSync(file, { withFileTypes: true })) {
    if (entry.isDirectory() || (withContent && entry.isFile())) readingTree(`${file}/${entry.name}`, withContent);
  }
}

function writing(target: unknown): void {
  const file = absolute(target);
  if (!file || !seen.isOn) return;
  // A file's times come from the system's clock, which does not skip.
  time.maySkip = false;
  seen.mayHaveWritten = true;
  const isInProject = `${file}/`.startsWith(`${seen.root}/`);
  if (isInProject || !TEMPORARY.some((folder) => file.startsWith(folder))) return seen.effect({ write: file });
  // What is already there, this code did not make.
  if (!ownFs.existsSync(file)) seen.made.add(file);
}

function opening(target: unknown, options: Options): void {
  const flags = typeof options === "object" ? (options?.flags ?? options?.flag) : options;
  const writes = typeof flags === "number" ? (flags & 3) !== 0 : typeof flags === "string" && /[wa+]/.test(flags);
  if (writes) writing(target);
  if (!(typeof flags === "string" && flags.includes("w"))) reading("content", target);
}

/** `stat` is the aspect that a `stat` counts as. Build tools use it only to see what is there. */
export function watchFiles(stat: Aspect): void {
  const listing = (target: unknown, options: Options): void => {
    if (typeof options === "object" && options?.recursive) readingTree(target, false);
    else reading("listing", target);
  };
  const hooks: Record<string, (first: never, second: never) => void> = {
    "readFile openAsBlob": (target) => reading("content", target),
    open: opening,
    "readdir opendir": listing,
    "access exists realpath readlink": (target) => reading("kind", target),
    "stat lstat": (target) => (reading("kind", target), reading(stat, target)),
    glob: (_, options?: { cwd?: string }) => readingTree(options?.cwd ?? ".", false),
    "writeFile appendFile truncate unlink rm rmdir chmod lchmod chown lchown utimes lutimes": writing,
    mkdir: (target) => void (ownFs.existsSync(target) ? reading("kind", target) : writing(target)),
    "copyFile cp link": (source, target) => (readingTree(source, true), writing(target)),
    symlink: (_, target) => writing(target),
    rename: (source, target) => (writing(source), writing(target)),
    "watch watchFile": () => void (time.maySkip = false),
  };
  for (const [names, record] of Object.entries(hooks)) {
    const hook = (first: never, second: never): void => {
      if ([first, second].some(isWholePath)) noteWholePath();
      record(first, second);
    };
    for (const name of names.split(" ")) {
      precede(fs, name, hook);
      precede(fs, `${name}Sync`, hook);
      precede(fs.promises, name, hook);
    }
  }
  for (const realpath of [fs.realpath, fs.realpathSync])
    precede(realpath, "native", (target) => (noteWholePath(), reading("kind", target)));
  for (const holder of [fs, fs.promises]) precede(holder, "realpath", noteWholePath);
  precede(fs, "realpathSync", noteWholePath);
  watchTemporaryFolders();
}

/** The name of a temporary folder is known only afterwards. */
function watchTemporaryFolders(): void {
  const made = <T>(folder: T): T => (seen.made.add(resolve(String(folder))), folder);
  const { mkdtemp } = fs.promises;
  Object.assign(fs.promises, { mkdtemp: (prefix: string, options?: never) => mkdtemp(prefix, options).then(made) });
  Object.assign(fs, {
    mkdtempSync: (prefix: string, options?: never) => made(ownFs.mkdtempSync(prefix, options)),
    mkdtemp(prefix: string, ...rest: unknown[]) {
      const callback = rest.pop() as (error: unknown, folder: string) => void;
      ownFs.mkdtemp(prefix, rest[0] as never, (error, folder) => callback(error, error ? folder : made(folder)));
    },
  });
  for (const [holder, name] of [
    [fs, "mkdtemp"],
    [fs, "mkdtempSync"],
    [fs.promises, "mkdtemp"],
  ] as const) {
    precede(holder, name, (prefix: string) => writing(`${prefix}XXXXXX`));
  }
}
