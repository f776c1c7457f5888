// Jest's two classes of environment, and the project's own that extend them.
import { createDom, type Dom, type Jsdom } from "../environments/jsdom";
import { errorOf } from "../failure";
import { unit } from "../worker/unit";
import { openJestJsdom } from "./environment";
import { state } from "./state";

type Options = Record<string, unknown>;

class NodeEnvironment {
  global: object = globalThis;
  dom?: Dom;
  customExportConditions = ["node", "node-addons"];
  protected readonly options: Options;

  constructor({ projectConfig }: { projectConfig: { testEnvironmentOptions: Options } }) {
    this.options = projectConfig.testEnvironmentOptions;
  }

  get moduleMocker(): object {
    return state().mocker;
  }

  async setup(): Promise<void> {}

  async teardown(): Promise<void> {}

  exportConditions(): string[] {
    return (this.options.customExportConditions as string[] | undefined) ?? this.customExportConditions;
  }
}

let loadJsdom: () => Jsdom | undefined = () => undefined;
/** Each window's properties before the project's class could change them. */
const pristine = new WeakMap<Dom, PropertyDescriptorMap>();

/** The class works on the window while the global object is still Node's, which is how it finds both under Jest. */
class JsdomEnvironment extends NodeEnvironment {
  override customExportConditions = ["browser"];

  constructor(config: ConstructorParameters<typeof NodeEnvironment>[0]) {
    super(config);
    const jsdom = loadJsdom();
    if (!jsdom) throw errorOf({ message: "jsdom is not installed", hint: "install jest-environment-jsdom" });
    this.dom = createDom(jsdom, this.options, "jest");
    this.global = this.dom.window;
    pristine.set(this.dom, Object.getOwnPropertyDescriptors(this.global));
  }
}

/** What `jest-environment-node` and `jest-environment-jsdom` export. */
export function environmentModule(kind: "node" | "jsdom"): object {
  const base = kind === "node" ? NodeEnvironment : JsdomEnvironment;
  return { __esModule: true, default: base, TestEnvironment: base };
}

function refuse(reason: string, hint = "move what it does to a setup file"): never {
  const message = `greenroom cannot honour this file's test environment, because ${reason}`;
  throw errorOf({ name: "ConfigError", message, hint });
}

export async function openJestClass(module: number, given: Options, jsdom: typeof loadJsdom): Promise<() => unknown> {
  const { registry, settings, job } = unit;
  const { $conditions, ...testEnvironmentOptions } = given;
  const Custom = (await registry.import(registry.instance(module))).default as new (
    ...values: object[]
  ) => NodeEnvironment;
  if (!(Custom?.prototype instanceof NodeEnvironment) && Custom !== NodeEnvironment)
    refuse("it extends neither jest-environment-node nor jest-environment-jsdom");
  loadJsdom = jsdom;
  const projectConfig = { testEnvironmentOptions, rootDir: settings.root, globals: settings.defines };
  const environment = new Custom(
    { projectConfig, globalConfig: { rootDir: settings.root } },
    { console, testPath: job.path, docblockPragmas: {} },
  );
  for (const method of ["handleTestEvent", "getVmContext"]) if (method in environment) refuse(`it has \`${method}\``);
  const conditions = JSON.stringify(environment.exportConditions());
  if (conditions !== JSON.stringify($conditions)) {
    const hint = "name the environment in `testEnvironment`, in a project of its own if need be";
    refuse(`it resolves packages with the conditions ${conditions}, unlike the configuration's environment`, hint);
  }
  await environment.setup();
  // Under Jest, tests share no module with their environment.
  registry.instances.clear();
  const { dom } = environment;
  const before = dom && pristine.get(dom);
  if (!dom || !before) return () => environment.teardown();
  const added = Object.entries(Object.getOwnPropertyDescriptors(dom.window))
    .filter(([name, now]) => !before[name] || !Object.is(now.value, before[name].value) || now.get !== before[name].get)
    .map(([name]) => name);
  const close = openJestJsdom(dom, added);
  return () => Promise.resolve(environment.teardown()).finally(close);
}
