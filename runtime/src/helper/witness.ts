// What Vite's plugins read through native code or other processes, known by the files that they ask to have watched.
import { dirname, resolve } from "node:path";
import { ownFs, reading } from "../world/files";
import type { Handler, Plugin } from "./vite";

export class Witness {
  private started = 0;
  private readonly files = new Set<string>();

  constructor(private readonly root: string) {}

  watch(plugins: Plugin[]): void {
    const note = this.note.bind(this);
    const watched = (handler: Handler): Handler =>
      function (...values) {
        const { addWatchFile } = this;
        // Vite's server gives all of a module's plugins one context.
        if (addWatchFile && !noting.has(addWatchFile))
          noting.add((this.addWatchFile = (id) => (note(id), addWatchFile.call(this, id))));
        return handler.apply(this, values);
      };
    for (const plugin of plugins) {
      for (const name of ["buildStart", "load", "transform"] as const) {
        const hook = plugin[name];
        if (typeof hook === "function") plugin[name] = watched(hook);
        else if (hook?.handler) plugin[name] = { ...hook, handler: watched(hook.handler) };
      }
    }
  }

  begin(): void {
    this.started = Date.now();
    this.files.clear();
  }

  /** A file is named only after it was read, so an edit in between would pass for what was read. */
  sawEdit(): boolean {
    const changedAt = (file: string): number => ownFs.statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0;
    return [...this.files].some((file) => changedAt(file) > this.started);
  }

  /** Takes a file or a glob. */
  note(id: string): void {
    const path = resolve(this.root, id);
    if (id.includes("\0") || this.files.has(path)) return;
    const folder = path.includes("*") ? dirname(`${path.split(/[*{]/)[0]}x`) : undefined;
    if (folder) return this.noteFolder(folder, true);
    this.files.add(path);
    reading("content", path.split("?")[0]);
  }

  private noteFolder(folder: string, isBase: boolean): void {
    const entries = ownFs.existsSync(folder) ? ownFs.readdirSync(folder, { withFileTypes: true }) : [];
    if (this.files.has(folder) || (!isBase && entries.some(({ name }) => name === "CACHEDIR.TAG"))) return;
    this.files.add(folder);
    reading("listing", folder);
    for (const entry of entries) {
      if (entry.name === ".gitignore") reading("content", `${folder}/${entry.name}`);
      if (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
        this.noteFolder(`${folder}/${entry.name}`, false);
    }
  }
}

const noting = new WeakSet<Function>();
