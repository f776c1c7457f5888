// Builds stylesheets with the project's own Vite: its plugins, preprocessors, PostCSS and CSS modules.
import fs from "node:fs";
import { join } from "node:path";
import type { BuiltSheet, ConfigSource } from "../protocol";
import { STYLESHEET } from "../stylesheet";
import { seen } from "../world/seen";
import { mergeConfig } from "./modules";
import { classNamer, type Container, describe, flatten, importVite, quietly, type Server } from "./vite";
import { readViteConfig } from "./vite-config";
import { Witness } from "./witness";

/** Vite's own last steps rewrite imports for a browser. */
const FOR_BROWSERS = /^vite:(import-analysis|client-inject|css-analysis)$/;
/** What Vite's server makes of a stylesheet: its text, and then the exports of a CSS module. */
const SERVED = /^const __vite__css = ("[^\n]*")\n__vite__updateStyle.*\n([^]*)\nimport\.meta\.hot\.prune/m;

export class Stylist {
  private revision?: number;

  private constructor(
    private readonly container: Container,
    private readonly witness: Witness,
  ) {}

  /** Gives nothing for a project without Vite. */
  static async open(source: ConfigSource, module: number | null, root: string): Promise<Stylist | undefined> {
    const vite = await importVite(root);
    if (!vite) return undefined;
    const config = await readViteConfig(source, module);
    const witness = new Witness(root);
    const trim = {
      name: "greenroom:trim",
      configResolved({ plugins }: Server["config"]): void {
        for (const plugin of plugins) if (FOR_BROWSERS.test(plugin.name)) delete plugin.transform;
        witness.watch(plugins);
      },
    };
    const base = { mode: "test", css: { modules: { generateScopedName: classNamer(config, root) } } };
    // What a preprocessor read in another thread would not be seen.
    const own = mergeConfig(mergeConfig(base, config), { css: { preprocessorMaxWorkers: 0, devSourcemap: false } });
    const plugins = [...(await flatten(config.plugins)), trim];
    const server = await vite.createServer({ ...own, ...quietly(root), base: "/", plugins });
    const container = server.environments?.client.pluginContainer ?? server.pluginContainer;
    await container.buildStart({});
    const stylist = new Stylist(container, witness);
    // PostCSS's configuration is loaded for the first sheet and then kept, so it must count among what this read.
    await stylist.transform(join(root, "greenroom.css"), "");
    return stylist;
  }

  /** `source` is the file's text, and `revision` is another whenever the disk may be. */
  async build(id: string, source: string | null, revision: number): Promise<BuiltSheet> {
    const [path, query] = id.split("?");
    if (this.revision !== (this.revision = revision)) forgetTailwind3();
    for (let attempt = 0; ; attempt++) {
      // A block of a component comes from what its plugin kept of the whole file.
      if (source !== null && !STYLESHEET.test(path)) await this.transform(path, source);
      // Tailwind adds to the classes that it found for an id, so one that is gone would stay. A CSS
      // module's names come from its id.
      const isFixed = source === null || id.includes(".module.");
      const unique = isFixed ? id : `${path}?revision=${revision}.${attempt}${query ? `&${query}` : ""}`;
      const code = await this.transform(unique, source);
      if (this.witness.sawEdit() && attempt < 3) continue;
      const [, text, rest] = SERVED.exec(code) ?? [];
      if (!text) throw describe(new Error("it made something of this stylesheet that is not one"), id);
      return { text: JSON.parse(text), exports: rest.startsWith("import.meta.hot") ? "" : rest };
    }
  }

  private async transform(id: string, source: string | null): Promise<string> {
    // The engine keeps apart what each sheet read, and must hear of each path anew.
    seen.reads.clear();
    this.witness.begin();
    try {
      const loaded = await this.container.load(id, {});
      const text = (typeof loaded === "string" ? loaded : loaded?.code) ?? source ?? fs.readFileSync(id, "utf8");
      return (await this.container.transform(text, id, {})).code;
    } catch (error) {
      throw describe(error as Error, id);
    }
  }
}

/** Tailwind 3 keeps the classes that it has found for each configuration, whatever the sheet's id. */
function forgetTailwind3(): void {
  for (const [file, module] of Object.entries(require.cache))
    if (/\/tailwindcss[^/]*\/lib\/lib\/sharedState\.js$/.test(file))
      for (const state of Object.values(module?.exports)) if (state instanceof Map) state.clear();
}
