// Runs the project's own Vite plugins, inside the project's own Vite.
import type { PluginOutput } from "../protocol";
import { reading, readingAgain } from "../world/files";
import { mergeConfig } from "./modules";
import { packageFolder } from "./packages";
import { isStock } from "./stock-plugins";
import {
  classNamer,
  type Container,
  describe,
  type Environment,
  flatten,
  type Handler,
  importVite,
  lackOfVite,
  type Plugin,
  quietly,
  type Server,
} from "./vite";
import type { ViteConfig } from "./vite-config";

/** These matter only for stylesheets. */
const STYLE_ONLY = /^@tailwindcss\/vite/;
/** Vite's own last steps rewrite imports for a browser. */
const FOR_BROWSERS =
  /^(vite:(import-analysis|client-inject|css-analysis|import-glob|dynamic-import-vars|define)|builtin:vite-(import-glob|dynamic-import-vars))$/;
const STYLES = /\.(css|less|sass|scss|styl|stylus|pcss|postcss|sss)($|[?&])/;

const isTsconfigPaths = (plugin: Plugin): boolean => plugin.name === "vite-tsconfig-paths" && isStock(plugin);

export class PluginHost {
  /** The configuration as the plugins left it. */
  config!: ViteConfig;
  isNeeded = false;
  resolvesFirst = false;
  private server!: Server;
  /** Whether one of the project's plugins has answered since this was last cleared. */
  private wasTouched = false;
  private readonly started = new Set<Container>();
  /** Each file as the plugins last saw it. */
  private readonly sources = new Map<string, string>();

  /** Gives nothing for a configuration that has no need of Vite. */
  static async open(config: ViteConfig, root: string): Promise<PluginHost | undefined> {
    const plugins = await flatten(config.plugins);
    const css = config.test?.css as boolean | { include?: unknown } | undefined;
    const processesCss = typeof css === "object" ? Boolean(css.include) : Boolean(css);
    if (plugins.length === 0 && !processesCss) return undefined;
    const host = new PluginHost();
    await host.start(config, root, plugins, processesCss);
    return host;
  }

  private async start(config: ViteConfig, root: string, plugins: Plugin[], processesCss: boolean): Promise<void> {
    const vite = (await importVite(root)) ?? lackOfVite("it");
    const resolve = {
      conditions: vite.defaultServerConditions?.filter((name) => name !== "module") ?? [],
      mainFields: [],
    };
    const base = {
      mode: "test",
      resolve,
      test: {},
      css: { modules: { generateScopedName: classNamer(config, root) } },
    };
    const capture = {
      name: "greenroom:capture",
      config: { order: "post", handler: (merged: ViteConfig) => void (this.config = { ...merged }) },
    };
    const used = plugins.filter(
      (plugin) => !isTsconfigPaths(plugin) && (processesCss || !STYLE_ONLY.test(plugin.name)),
    );
    const trim = {
      name: "greenroom:trim",
      configResolved: (resolved: Server["config"]) => this.trim(resolved.plugins, used),
    };
    this.server = await vite.createServer({
      ...mergeConfig(base, config),
      ...quietly(root),
      plugins: [...used, capture, trim],
    });

    const { client, ssr } = this.server.environments ?? {};
    const own = this.config.resolve as { conditions?: string[] };
    const conditions = (side?: Environment, given = own.conditions): unknown =>
      side?.config.resolve.conditions ?? given;
    const tsconfigPaths = plugins.some(isTsconfigPaths) || undefined;
    const noExternal = [client, ssr].flatMap((side) => side?.config.resolve.noExternal ?? []);
    this.config = mergeConfig(this.config, {
      resolve: { tsconfigPaths },
      ssr: { noExternal, resolve: { conditions: conditions(ssr, []) } },
    });
    // The plugin for SWC turns Vite's own compiler off, and with it goes what would have said this.
    if (plugins.some(({ name }) => name.startsWith("vite:react-swc")))
      this.config.oxc = { jsx: { runtime: "automatic" } };
    Object.assign(this.config.resolve as object, { conditions: conditions(client) });
    // A plugin may add test settings, which must not make an app that Jest tests look like one for Vitest.
    if (!config.test && !(packageFolder(root, "vitest") && Object.keys(this.config.test ?? {}).length > 0))
      delete this.config.test;
    this.isNeeded ||= processesCss;
  }

  /** By now each plugin has seen the configuration, and some have dropped hooks that they will not need. */
  private trim(all: Plugin[], own: Plugin[]): void {
    for (const plugin of all) if (FOR_BROWSERS.test(plugin.name)) delete plugin.transform;
    for (const plugin of own.filter((candidate) => all.includes(candidate))) {
      for (const name of ["resolveId", "load", "transform"] as const) {
        const hook = plugin[name];
        if (hook && isStock(plugin)) delete plugin[name];
        else if (hook) {
          plugin[name] = typeof hook === "function" ? this.watch(hook) : { ...hook, handler: this.watch(hook.handler) };
          this.isNeeded = true;
          this.resolvesFirst ||=
            name === "resolveId" && (plugin.enforce === "pre" || (typeof hook === "object" && hook.order === "pre"));
        }
      }
    }
  }

  private watch(handler: Handler): Handler {
    const note = (result: unknown, input: unknown): void => {
      const answer = (result as { code?: string })?.code ?? result;
      this.wasTouched ||= answer !== undefined && answer !== null && answer !== input;
    };
    return async function watched(...values) {
      const { addWatchFile } = this;
      this.addWatchFile = (id) => (reading("content", id), addWatchFile?.call(this, id));
      const result = await handler.apply(this, values);
      note(result, typeof values[1] === "string" && typeof result !== "string" ? values[0] : undefined);
      return result;
    };
  }

  private async container(web: boolean): Promise<Container> {
    const container = this.server.environments?.[web ? "client" : "ssr"].pluginContainer ?? this.server.pluginContainer;
    if (!this.started.has(container) && this.server.environments) await container.buildStart({});
    this.started.add(container);
    this.wasTouched = false;
    return container;
  }

  async resolve(importer: string, specifier: string, web: boolean): Promise<string | null> {
    const resolved = await (await this.container(web)).resolveId(specifier, importer, { ssr: !web });
    return this.wasTouched && resolved ? resolved.id : null;
  }

  /**
   * Vue's plugin reads the very file that it is given. If that counted as a read, each save of a component would
   * cost a new helper. So the plugins are told of the change instead, as under Vite's own server.
   */
  async transform(id: string, source: string | null, web: boolean): Promise<PluginOutput | null> {
    const [path] = id.split("?");
    if (source === null) return this.run(id, source, web);
    return readingAgain(path, source, async () => {
      const before = this.sources.get(path);
      this.sources.set(path, source);
      if (before !== undefined && before !== source) {
        await (await this.container(web)).watchChange?.(path, { event: "update" });
        // A part of a file, such as one of its style blocks, is cut from what the plugin last saw of the whole.
        if (id !== path) await this.run(path, source, web).catch(() => {});
      }
      return this.run(id, source, web);
    });
  }

  private async run(id: string, source: string | null, web: boolean): Promise<PluginOutput | null> {
    const container = await this.container(web);
    const loaded = await container.load(id, { ssr: !web });
    const text = typeof loaded === "string" ? loaded : (loaded?.code ?? source);
    if (text === null) return null;
    const transformed = container.transform(text, id, { ssr: !web });
    // If no plugin had a hand in it, the mistake is in the file, and the engine describes it better.
    const result = await transformed.catch((error) =>
      this.wasTouched || !/\.[cm]?[jt]sx?$/.test(id) || !/^vite:(oxc|esbuild)$/.test(error?.plugin)
        ? Promise.reject(describe(error, id))
        : null,
    );
    if (!result || (!this.wasTouched && !STYLES.test(id))) return null;
    const map = result.map?.mappings
      ? JSON.stringify({
          version: 3,
          sources: [id],
          names: Reflect.get(result.map, "names") ?? [],
          mappings: result.map.mappings,
        })
      : null;
    return { code: result.code, map };
  }
}
