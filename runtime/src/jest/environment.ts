// Jest's environments: its jsdom, in which tests see a window and little of Node, and classes that extend its own.
import { createDom, type Dom, type Jsdom, openJsdom } from "../environments/jsdom";
import { errorOf } from "../failure";
import { unit } from "../worker/unit";
import { state } from "./state";

type Options = Record<string, unknown>;

/** Node has these too, but under Jest they are the window's. Its timers have numbers for ids. */
const FROM_WINDOW =
  "AbortController AbortSignal Headers URL URLSearchParams setTimeout clearTimeout setInterval clearInterval".split(
    " ",
  );

/** Node's own, which a window may lack. Libraries choose what to do by whether they exist. */
const FROM_NODE = `BroadcastChannel ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy CryptoKey
  DecompressionStream MessageChannel MessagePort PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
  PerformanceObserverEntryList PerformanceResourceTiming ReadableByteStreamController ReadableStream
  ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader Request
  Response SubtleCrypto TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream
  TransformStreamDefaultController WritableStream WritableStreamDefaultController WritableStreamDefaultWriter
  clearImmediate fetch setImmediate structuredClone`.split(/\s+/);

/** `added` names what an environment's class put on the window. */
export function openJestJsdom(dom: Dom, added: string[] = []): () => void {
  const close = openJsdom(dom, "jest", [...FROM_WINDOW, ...FROM_NODE, ...added]);
  // An environment that brings in Node's `fetch` needs them all, since that finds them as globals in this one realm.
  for (const name of added.includes("fetch") ? [] : FROM_NODE) {
    const descriptor = Object.getOwnPropertyDescriptor(globalThis, name);
    if (descriptor && !(name in dom.window) && Reflect.deleteProperty(globalThis, name))
      state().hiddenGlobals.set(name, descriptor);
  }
  // Jest assigns these to the window, so a copy of it has them.
  for (const name of ["addEventListener", "removeEventListener"]) define(globalThis, name, { enumerable: true });
  Object.defineProperty(globalThis, Symbol.toStringTag, { value: "Window" });
  const isWindow = (value: unknown): boolean =>
    Object.prototype.isPrototypeOf.call(
      dom.window.Window.prototype,
      (value === globalThis ? dom.window : value) as object,
    );
  Object.defineProperty(dom.window.Window, Symbol.hasInstance, { value: isWindow });
  Object.assign(Object, { defineProperty });
  return close;
}

/** A UI session and the app's server run on Node's own `fetch` and streams. */
export function revealNodeGlobals(): void {
  for (const [name, descriptor] of unit.jest?.hiddenGlobals ?? [])
    if (!(name in globalThis)) Object.defineProperty(globalThis, name, descriptor);
}

const define = Object.defineProperty;

/**
 * Setup files define the likes of `window.matchMedia` and leave out `configurable`. Such a global could not be
 * removed again, and each test file would cost a new worker.
 */
function defineProperty(target: object, key: PropertyKey, descriptor: PropertyDescriptor): object {
  const isLasting = target === globalThis && descriptor.configurable === undefined && !Object.hasOwn(target, key);
  return define(target, key, isLasting ? { ...descriptor, configurable: true } : descriptor);
}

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
