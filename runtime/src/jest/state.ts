// What Jest's API remembers while one unit runs.
import type { ModuleMocker } from "jest-mock";
import type { Plugin } from "pretty-format";
import { library } from "../loader/library";
import type { Mock } from "../loader/mocks";
import { unit } from "../worker/unit";
import type { JestExpect } from "./expect";

/** The file, or one `describe`. */
export interface Block {
  /** What it declares, to be handed to the runner once the whole file has been read. */
  entries: (() => void)[];
  hasTests: boolean;
  /** Made where its first hook is written. */
  hook?: Error;
}

/** Jest's matchers, mock functions and printer. Those of 29 and 30 give different verdicts. */
export const tools = () =>
  library(unit.settings.dialect === "jest" && unit.settings.major < 30 ? "jest-29" : "jest-30");

export class JestState {
  readonly file: Block = { entries: [], hasTests: false };
  /** The block whose function is running. */
  open = this.file;
  /** `this` in a test and in its hooks. */
  context: object = {};
  /** Set while the function of a `test.failing` runs. */
  expectsFailure = false;
  /** Newest first. */
  readonly serializers: Plugin[] = [];
  readonly mockListeners: ((path: string, mock: unknown) => unknown)[] = [];
  /** Each module's mock, whether or not it is in use. */
  readonly mocks = new Map<number | string, Mock>();
  isIsolating = false;
  /** Those of Node's globals that jsdom has taken away. */
  readonly hiddenGlobals = new Map<string, PropertyDescriptor>();
  /** Made where each of the runner's tests is written. */
  readonly origins = new WeakMap<object, Error>();
  /** While timers are legacy ones, the fake behind each global. */
  legacyTimers?: [name: string, fake: () => unknown][];
  expect?: JestExpect;
  usedMocker?: ModuleMocker;

  get mocker(): ModuleMocker {
    return (this.usedMocker ??= new (tools().ModuleMocker)(globalThis));
  }
}

export const state = (): JestState => (unit.jest ??= new JestState());
