// What a build imports from the session that runs it: mocks, and what the test file around a view imports.
import { isBuiltin } from "node:module";
import type { BuildRequest, Built } from "../protocol";
import { MOCK } from "../sessions/compiled/mock";
import type { Output, Resolving } from "./build";

interface Emitting extends Resolving {
  emitFile(file: object): string;
}

interface Outside {
  plugin: object;
  describe(output: Output[]): Pick<Built, "mocked" | "external">;
}

const TEST_API = /^(greenroom|vitest|@jest\/globals|msw\/node)$/;
const NAMED_IMPORT = /import[\w$\s,]*\{([^{}]*)\}\s*from\s*["'`](.*?)["'`]/g;

export function leaveOutside({ entry, mocked }: BuildRequest): Outside {
  /** The real module behind each mock that has a chunk. */
  const reals = new Map<string, string>();
  async function resolveId(this: Emitting, specifier: string, importer: string | undefined): Promise<object | null> {
    if (TEST_API.test(specifier) || ("code" in entry && isBuiltin(specifier))) return { id: specifier, external: true };
    if (mocked.length === 0 || !importer) return null;
    const found = (await this.resolve(specifier, importer, { skipSelf: true }))?.id;
    const [id, hasChunk] = mocked.find(([it]) => it === specifier || it === found) ?? [];
    // A marked module imports itself.
    if (!id || found === importer) return null;
    if (hasChunk && found && !reals.has(id)) {
      reals.set(id, found);
      this.emitFile({ type: "chunk", id: found, preserveSignature: "strict" });
    }
    return { id: MOCK + id, external: true };
  }
  function describe(output: Output[]): Pick<Built, "mocked" | "external"> {
    const imported = new Set(
      output.flatMap(({ imports = [], dynamicImports = [] }) => [...imports, ...dynamicImports]),
    );
    for (const { fileName } of output) imported.delete(fileName);
    const chunkOf = (id: string): string | null =>
      (reals.has(id) && output.find(({ facadeModuleId }) => facadeModuleId === reals.get(id))?.fileName) || null;
    const used = mocked.filter(([id]) => imported.delete(MOCK + id));
    const clauses = imported.size > 0 ? output.flatMap(({ code = "" }) => [...code.matchAll(NAMED_IMPORT)]) : [];
    const namesFrom = (specifier: string): string[] =>
      clauses.flatMap(([, names, from]) => (from === specifier && names.match(/(?<=^\s*|,\s*)[\w$]+/g)) || []);
    return { mocked: used.map(([id]) => [id, chunkOf(id)]), external: [...imported].map((it) => [it, namesFrom(it)]) };
  }
  return { plugin: { name: "greenroom:outside", enforce: "pre", resolveId }, describe };
}
