// A production build of one app, by the project's own Vite with its own configuration.
import { createHash } from "node:crypto";
import { dirname, join, resolve } from "node:path";
import { ask } from "../engine";
import { errorOf } from "../failure";
import type { Built, Task } from "../protocol";
import { ownFs, reading } from "../world/files";
import { adapters } from "./build-adapters";
import { leaveOutside } from "./build-outside";
import { describe, importVite, lackOfVite, type Plugin } from "./vite";
import { Witness } from "./witness";

export interface Output {
  fileName: string;
  code?: string;
  source?: string | Uint8Array;
  facadeModuleId?: string | null;
  imports?: string[];
  dynamicImports?: string[];
  viteMetadata?: { importedCss: Set<string> };
}

interface Config {
  base?: string;
  define?: Record<string, unknown>;
  build?: Record<string, unknown> & { rollupOptions?: Bundling; rolldownOptions?: Bundling };
}

interface Bundling {
  input?: unknown;
  output?: object | object[];
}

export interface Resolving {
  resolve(specifier: string, importer: string | undefined, options: object): Promise<{ id: string } | null>;
}

const ENTRY = "\0greenroom-view";
const SCRIPT = /\.([cm]?[jt]sx?|vue)$|html-proxy.*\.js$/;
const EXTENSIONS = [".mjs", ".js", ".mts", ".ts", ".jsx", ".tsx", ".json"];

export async function build({ request, config, root, folder }: Task & { kind: "build" }): Promise<Built> {
  process.env.NODE_ENV = "production";
  const vite = (await importVite(root)) ?? lackOfVite("a production build");
  const witness = new Witness(root);
  const input = "code" in request.entry ? ENTRY : join(root, request.entry.page);
  let base = "/";
  const first = {
    name: "greenroom:entry",
    enforce: "pre",
    config: { order: "post", handler: (own: Config) => void (base = adjust(own, input, folder)) },
    configResolved({ plugins, configFileDependencies }: { plugins: Plugin[]; configFileDependencies: string[] }) {
      for (const file of configFileDependencies) witness.note(file);
      witness.watch(plugins);
    },
    resolveId: (specifier: string) => (specifier === ENTRY ? ENTRY : null),
    load: (id: string) => (id === ENTRY && "code" in request.entry ? request.entry.code : void noteModule(witness, id)),
    transform(code: string, id: string): void {
      if (!id.includes("/node_modules/") && /import\.meta\.glob|(import\(|new URL\()\s*`/.test(code))
        witness.note(`${root}/**`);
    },
  };
  const last = {
    name: "greenroom:names",
    enforce: "post",
    transform(source: string, id: string): object | null {
      const isOwn = id.startsWith("/") && !id.includes("/node_modules/") && !/[?&](raw|url|worker|type=style)/.test(id);
      const code = isOwn && [id, id.split("?")[0]].some((it) => SCRIPT.test(it)) && ask({ kind: "mark", id, source });
      return code ? { code, map: null } : null;
    },
  };
  for (let attempt = 0; ; attempt++) {
    witness.begin();
    const outside = leaveOutside(request);
    const options = {
      root,
      configFile: config ?? false,
      logLevel: "error",
      plugins: [first, outside.plugin, adapters, last],
    };
    const result = await vite.build(options).catch((error) => Promise.reject(failureOfBuild(error, root)));
    if (witness.sawEdit() && attempt < 3) continue;
    const [{ output }] = [result].flat() as { output: Output[] }[];
    const entry = output.find(({ facadeModuleId }) => facadeModuleId === ENTRY);
    const styles = entry ? stylesOf(entry, output, new Set()) : [];
    return {
      folder: keep(output, folder),
      base,
      script: entry?.fileName ?? "",
      styles,
      ...outside.describe(output),
    };
  }
}

/** Changes only where the build starts and where it goes. Returns the path that it is served under. */
function adjust(config: Config, input: string, folder: string): string {
  const build = (config.build ??= {});
  const bundling = build.rolldownOptions ?? (build.rollupOptions ??= {});
  const sourcemapPathTransform = (source: string, map: string): string => resolve(dirname(map), source);
  Object.assign(bundling, { input, output: { ...[bundling.output].flat()[0], format: "es", sourcemapPathTransform } });
  const outDir = join(folder, "unused");
  Object.assign(build, { outDir, write: false, sourcemap: "hidden", lib: false, ssr: false, watch: null });
  // A stylesheet would otherwise be the only one, whatever a view imports.
  if (input === ENTRY) build.cssCodeSplit = true;
  config.define = { "import.meta.test": "undefined", "import.meta.vitest": "undefined", ...config.define };
  return (config.base = config.base?.startsWith("/") ? config.base.replace(/\/?$/, "/") : "/");
}

/** The bundler reads in native code. A module's file counts, and so do those that would be found in its place. */
function noteModule(witness: Witness, id: string): void {
  const [path] = id.split("?");
  if (!path.startsWith("/")) return;
  witness.note(path);
  if (path.includes("/node_modules/")) return;
  const stem = path.replace(/(\/index)?\.\w+$/, "");
  for (const extension of EXTENSIONS) for (const it of [stem, `${stem}/index`]) reading("kind", it + extension);
  for (let folder = dirname(path); folder !== "/"; folder = dirname(folder))
    for (const name of ["package.json", "tsconfig.json", "tsconfig.app.json", "tsconfig.base.json"])
      reading("content", join(folder, name));
}

function stylesOf(chunk: Output, all: Output[], seen: Set<Output>): string[] {
  if (seen.has(chunk)) return [];
  seen.add(chunk);
  const imported = all.filter(({ fileName }) => chunk.imports?.includes(fileName));
  return [...imported.flatMap((it) => stylesOf(it, all, seen)), ...(chunk.viteMetadata?.importedCss ?? [])];
}

/**
 * The same output keeps its folder, so that results which rest on it hold. No path is ever given other content,
 * or comes back once it has gone, since the engine may have looked at it already.
 */
function keep(output: Output[], home: string): string {
  const hash = createHash("sha1");
  for (const { fileName, code, source } of output) hash.update(fileName).update(code ?? source ?? "");
  const digest = hash.digest("hex").slice(0, 16);
  ownFs.mkdirSync(home, { recursive: true });
  const older = ownFs.readdirSync(home).filter((name) => !name.startsWith("."));
  const same = older.find((name) => name.startsWith(digest));
  if (same) return join(home, same);
  const [draft, folder] = [join(home, `.${process.pid}`), join(home, `${digest}-${Date.now().toString(36)}`)];
  ownFs.mkdirSync(draft, { recursive: true });
  for (const { fileName, code, source } of output) {
    ownFs.mkdirSync(dirname(join(draft, fileName)), { recursive: true });
    ownFs.writeFileSync(join(draft, fileName), code ?? source ?? "");
  }
  ownFs.renameSync(draft, folder);
  for (const name of older) ownFs.rmSync(join(home, name), { recursive: true, force: true });
  return folder;
}

function failureOfBuild(thrown: Error & { errors?: Error[] }, root: string): Error {
  const error: Error & { id?: string; loc?: { file?: string; line?: number } } = thrown.errors?.[0] ?? thrown;
  const file = error.loc?.file ?? error.id;
  const message = `the production build failed: ${require("node:util").stripVTControlCharacters(error.message)}`;
  if (!file?.startsWith(root))
    return errorOf({ name: "BuildError", message, hint: "see whether `vite build` does too" });
  return describe(Object.assign(error, { message }), file);
}
