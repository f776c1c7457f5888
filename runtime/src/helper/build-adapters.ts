// A session patches a framework's entry to learn of each app that is mounted. A bundle's bindings cannot be patched
// from outside, so this plugin puts a module before that entry, which hands over what the session needs of it.
import type { Resolving } from "./build";

interface Adapted {
  /** The exports that a session replaces, and those that it only calls. */
  replaced: string[];
  used: string[];
  peer?: [specifier: string, used: string[]];
}

const PREFIX = "\0greenroom-adapter:";
const INTERNALS = [
  "__CLIENT_INTERNALS_DO_NOT_USE_OR_WARN_USERS_THEY_CANNOT_UPGRADE",
  "__SECRET_INTERNALS_DO_NOT_USE_OR_YOU_WILL_BE_FIRED",
];
const ADAPTED = new Map<string, Adapted>(
  Object.entries({
    "react-dom/client": {
      replaced: ["createRoot", "hydrateRoot"],
      used: [],
      peer: ["react", ["Component", "createElement", ...INTERNALS]],
    },
    preact: { replaced: [], used: ["h", "render", "options"] },
    vue: { replaced: ["createApp", "createSSRApp"], used: ["getCurrentInstance", "h"] },
    "solid-js/web": {
      replaced: ["render"],
      used: [],
      peer: ["solid-js", ["ErrorBoundary", "createComponent", "createSignal", "getOwner", "onCleanup"]],
    },
  }),
);

const picked = (from: string, names: string[]): string => `{${names.map((name) => `${name}: ${from}.${name}`)}}`;

export const adapters = {
  name: "greenroom:adapters",
  enforce: "pre",
  async resolveId(this: Resolving, specifier: string, importer: string | undefined): Promise<object | null> {
    const adapted = ADAPTED.get(specifier);
    const found = adapted && (await this.resolve(specifier, importer, { skipSelf: true }))?.id;
    // Under an alias React's name may lead to Preact, which is noticed by its own.
    if (!found?.startsWith("/") || (specifier !== "preact" && found.includes("/preact/"))) return null;
    const peer = adapted?.peer && (await this.resolve(adapted.peer[0], found, { skipSelf: true }))?.id;
    const name = Buffer.from(JSON.stringify([specifier, found, peer])).toString("hex");
    return { id: PREFIX + name, moduleSideEffects: true };
  },
  load(id: string): string | null {
    if (!id.startsWith(PREFIX)) return null;
    const [specifier, real, peerId]: string[] = JSON.parse(Buffer.from(id.slice(PREFIX.length), "hex").toString());
    const { replaced, used, peer } = ADAPTED.get(specifier) as Adapted;
    const quote = JSON.stringify;
    return [
      `import * as real from ${quote(real)}; export * from ${quote(real)};`,
      peer ? `import * as peer from ${quote(peerId)};` : "",
      `const own = ${picked("real", [...replaced, ...used])};`,
      `__gr.page.adapt(${quote(specifier)}, own, ${picked("peer", peer?.[1] ?? [])});`,
      `export const {${replaced}} = own;`,
      specifier === "react-dom/client" ? "export default own;" : "",
    ].join("\n");
  },
};
