// Snapshot files, in Vitest's format or in Jest's.
import { basename, dirname, join, resolve } from "node:path";
import { equals, iterableEquality, subsetEquality } from "@vitest/expect";
import type { Test } from "@vitest/runner";
import { getNames } from "@vitest/runner/utils";
import {
  addSerializer,
  getSerializers,
  SnapshotClient,
  type SnapshotEnvironment,
  SnapshotState,
} from "@vitest/snapshot";
import { currentNode } from "../api/node";
import { jestPrinter } from "../jest/snapshots";
import type { SnapshotCounts } from "../protocol";
import { unit } from "../worker/unit";
import { ownFs, reading } from "../world/files";

export const client = new SnapshotClient({
  isEqual: (received, expected) => equals(received, expected, [iterableEquality, subsetEquality]),
});
const builtInSerializers = getSerializers().length;

export function read(file: string): string | null {
  reading("content", file);
  return ownFs.existsSync(file) ? ownFs.readFileSync(file, "utf8").replace(/^\uFEFF/, "") : null;
}

function environment(header: string): SnapshotEnvironment {
  return {
    getVersion: () => "1",
    getHeader: () => header,
    resolvePath: async (file) => file,
    resolveRawPath: async (file, raw) => resolve(dirname(file), raw),
    // An inline snapshot is written into a source file, which must keep its byte order mark.
    readSnapshotFile: async (file) => (ownFs.existsSync(file) ? ownFs.readFileSync(file, "utf8") : null),
    removeSnapshotFile: async (file) => ownFs.rmSync(file, { force: true }),
    async saveSnapshotFile(file, text) {
      ownFs.mkdirSync(dirname(file), { recursive: true });
      // A run that is stopped half-way must not leave half a file.
      const draft = `${file}.${process.pid}.tmp`;
      ownFs.writeFileSync(draft, text, { mode: ownFs.statSync(file, { throwIfNoEntry: false })?.mode });
      ownFs.renameSync(draft, file);
    },
  };
}

/** Which snapshots may be written. */
export const updateMode = (): string => (unit.context.updateSnapshots ? "all" : unit.context.ci ? "none" : "new");

export function openSnapshots(): SnapshotState {
  const { job, settings } = unit;
  const file = join(dirname(job.path), "__snapshots__", `${basename(job.path)}.snap`);
  const text = read(file);
  const link = settings.major >= 30 ? "https://jestjs.io/docs/snapshot-testing" : "https://goo.gl/fbAQLP";
  const header =
    settings.dialect === "jest"
      ? `// Jest Snapshot v1, ${link}`
      : "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html";
  const options = {
    updateSnapshot: updateMode(),
    snapshotFormat: settings.snapshotFormat ?? undefined,
    snapshotEnvironment: environment(header),
  };
  const state: SnapshotState = Reflect.construct(SnapshotState, [job.path, file, text, options]);
  client.snapshotStateMap.set(job.path, state);
  if (settings.dialect === "jest") addSerializer(jestPrinter);
  return state;
}

/** `isWhole` says that all the file's tests ran, without which a snapshot that none asked for may not be obsolete. */
export async function closeSnapshots(unfinished: Test[], isWhole: boolean): Promise<SnapshotCounts> {
  const { path } = unit.job;
  if (!isWhole) client.skipTest(path, "");
  else for (const test of unfinished) keepSnapshotsOf(client.getSnapshotState(path), nameOf(test));
  const { added, updated, unchecked, uncheckedKeys } = await client.finish(path);
  getSerializers().splice(0, getSerializers().length - builtInSerializers);
  if (
    unchecked > 0 &&
    unit.context.ci &&
    !unit.context.updateSnapshots &&
    unit.settings.dialect === "vitest" &&
    unit.settings.major >= 4
  ) {
    const message = `these snapshots belong to no test:\n${uncheckedKeys.join("\n")}`;
    unit.failures.push({
      name: "SnapshotError",
      message,
      hint: "remove them with `greenroom test -u`",
      diff: null,
      frames: [],
    });
  }
  return { written: added, updated, obsolete: unit.context.updateSnapshots ? 0 : unchecked };
}

function keepSnapshotsOf(state: SnapshotState, name: string): void {
  const unchecked: Set<string> = Reflect.get(state, "_uncheckedKeys");
  for (const key of unchecked)
    if (key.startsWith(name) && /^( \d+$| > |: )/.test(key.slice(name.length))) unchecked.delete(key);
}

/** The store refuses different snapshots at one place, which Jest allows: a helper may interpolate into one. */
export function forgetInlinePlaces(): void {
  Reflect.set(client.getSnapshotState(unit.job.path), "_inlineSnapshotStacks", []);
}

export function restartSnapshots(test: Test): void {
  client.clearTest(unit.job.path, test.id);
}

export function nameOf(test: Test, hint?: string): string {
  const [node, isJest] = [currentNode(), unit.settings.dialect === "jest"];
  const titles = node?.key.includes("/") ? [...node.ancestors, node.title] : getNames(test).slice(1);
  const name = titles.join(isJest ? " " : " > ") + (hint ? `${isJest ? ":" : " >"} ${hint}` : "");
  return isJest && unit.settings.major >= 30 ? name.replaceAll("\r", "\\r").replaceAll("\n", "\\n") : name;
}
