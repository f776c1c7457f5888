// Opens the environment that a test file asks for.
import { main } from "../engine";
import { openJestJsdom } from "../jest/environment";
import { openJestClass } from "../jest/environment-classes";
import type { Registry } from "../loader/registry";
import { View } from "../loader/instance";
import type { Dialect, Environment, JsonValue } from "../protocol";
import { unit } from "../worker/unit";
import { watchWithClasses } from "../world/guard";
import { createDom, type Jsdom, openJsdom } from "./jsdom";
import { resident, startResident } from "./resident";
import { type Exposure, exposeWindow, type Window } from "./window";

type Close = () => unknown;

interface HappyDom {
  GlobalWindow: new (options: object) => Window & { happyDOM: { abort(): Promise<void> }; close(): void };
}

interface Custom {
  default: { setup(global: object, options: object): { teardown(global: object): unknown } };
}

/** Opens a DOM for the custom environment that is being set up. */
let openNamed: (name: "jsdom" | "happy-dom", options: JsonValue) => Promise<Close>;

const HAPPY_DOM_WINS = [
  "AbortController",
  "AbortSignal",
  "Headers",
  "MessagePort",
  "Request",
  "Response",
  "URL",
  "URLSearchParams",
  "fetch",
];

export async function openEnvironment(
  { kind, module, jsdom, options }: Environment,
  dialect: Dialect,
  own: Registry,
): Promise<Close> {
  const settings = options as Record<string, unknown>;
  if (kind === "custom" && dialect === "jest")
    return openJestClass(module, settings, () =>
      jsdom === null ? undefined : (startResident(jsdom).exports as Jsdom),
    );
  if (kind === "custom") {
    openNamed = (name, given) => {
      const importer = `${unit.settings.root}/index.js`;
      const [[, module]] = own.lookUp({ resolve: { from: main, importer, specifier: name, how: "import" } });
      return openEnvironment({ kind: name, module, jsdom: null, options: given }, dialect, own);
    };
    const { default: custom } = (await own.import(own.instance(module))) as unknown as Custom;
    const opened = await custom.setup(globalThis, settings);
    return () => opened.teardown(globalThis);
  }
  const isFirst = !resident.instances.has(module);
  const instance = startResident(module);
  await instance.pending;
  const library = instance.view(View.Named, false);
  if (kind === "jsdom") {
    const dom = createDom(library as unknown as Jsdom, settings, dialect);
    return dialect === "jest" ? openJestJsdom(dom) : openJsdom(dom, dialect);
  }
  // Its classes are shared by all its windows.
  if (isFirst) watchWithClasses({ ...library });
  const url = dialect === "jest" ? "http://localhost/" : "http://localhost:3000";
  const window = new (library as unknown as HappyDom).GlobalWindow({
    url,
    ...settings,
    console,
    settings: { ...(settings.settings as object), disableErrorCapturing: true },
  });
  exposeWindow(window, { also: HAPPY_DOM_WINS });
  return () => window.happyDOM.abort().then(() => window.close());
}

function populateGlobal(_: object, window: Window, options: Exposure & { additionalKeys?: string[] } = {}): object {
  const keys = exposeWindow(window, { also: options.additionalKeys, bindFunctions: options.bindFunctions ?? false });
  return { keys, skipKeys: [], originals: new Map() };
}

const builtIn = (name: "jsdom" | "happy-dom", key: string) => ({
  name,
  setup: async (_: object, options: Record<string, JsonValue> = {}) => ({
    teardown: await openNamed(name, options[key] ?? options[name] ?? {}),
  }),
});

/** What projects write environments of their own with. */
export const vitestEnvironments = {
  populateGlobal,
  builtinEnvironments: {
    node: { name: "node", setup: () => ({ teardown() {} }) },
    jsdom: builtIn("jsdom", "jsdom"),
    "happy-dom": builtIn("happy-dom", "happyDOM"),
  },
};
