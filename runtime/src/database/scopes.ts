// The suites and tests that are under way, each of which the database undoes and fixtures keep apart.
import { post } from "../engine";
import type { Unit } from "../worker/unit";

export class Scopes {
  /** The name of each, from the file's inwards. */
  private readonly names: string[] = [];
  /** The keys of the tests that have each name, since two may have the same. */
  private readonly namesakes = new Map<string, string[]>();

  constructor(private readonly unit: Unit) {}

  get depth(): number {
    return this.names.length;
  }

  get name(): string {
    return this.names.at(-1) ?? "(import)";
  }

  /** A name that is the same whichever tests are chosen to run, as long as all have been named in order. */
  nameOf(key: string, titles: string[]): string {
    const name = titles.join(" > ");
    const keys = this.namesakes.get(name) ?? [];
    this.namesakes.set(name, keys);
    const number = keys.indexOf(key) + 1 || keys.push(key);
    return number > 1 ? `${name} (${number})` : name;
  }

  /** `key` is absent for a suite. With `afresh`, what an earlier try did is forgotten. */
  enter(depth: number, key: string | null, name: string, afresh: boolean): void {
    this.names.splice(depth, Infinity, name);
    if (afresh && this.unit.fixtures) post({ kind: "fixture", call: { start: { scope: name, key } } });
    if (this.unit.database?.isClosed === false)
      post({ kind: "databaseNews", news: { enter: { depth, key, name, afresh } } });
  }

  leave(depth: number): void {
    this.names.splice(depth);
    if (this.unit.database?.isClosed === false) post({ kind: "databaseNews", news: { leave: { depth } } });
  }
}
