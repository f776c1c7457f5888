// As much of a session's page as the code in a marked build calls, with the same adapters and the same names.
import type { Instance } from "../loader/instance";
import { Bundled } from "../sessions/compiled/bundled";
import { adapt, type Framework, frameworkAt } from "../sessions/frameworks";
import { State } from "../sessions/names/state";
import type { Page } from "../sessions/page";
import type { Declaration } from "../sessions/view";
import { nextTask, run } from "./clock";

const registry = { instances: new Map<number, Instance>() };
const activity = { round: 0, admit: () => true, giveUp: (reason: string) => new Error(reason) };
const conceal = (error: unknown): string => (console.error(error), "error e00000");
const frameworks: Framework[] = [];

export const page = {
  window,
  frameworks,
  built: true,
  modules: { registry },
  tab: { conceal, stage: { activity, unit: { registry } } },
  uncaught: (error: unknown) => reportError(error),
  run,
  soon: (_: string, callback: () => void) => void nextTask().then(callback),
} as unknown as Page;

const [state, bundled] = [new State(page), new Bundled(page)];
Object.assign(page, { state });
page.modules.bundled = bundled;

const last = (...values: unknown[]): unknown => values.at(-1);

export const hooks = {
  note: state.note.bind(state),
  module: (id: string) => bundled.hooksFor(id),
  adapt: (entry: string, exports: object, peer: never) => adapt(page, entry, exports, () => peer),
  wire: last,
  made: last,
  bind: last,
};

export function mount(
  entry: string,
  view: Declaration,
  wrappers: Declaration[],
  props: Record<string, unknown>,
  tag: string,
): void {
  function find({ id, name, isExport }: Declaration): unknown {
    const { exports, declared } = bundled.get(id);
    return isExport ? Object(exports)[name] : declared?.find(([it]) => it === name)?.[2]();
  }
  frameworkAt(page, entry).mount(find(view), props, wrappers.map(find), document.querySelector(tag) as HTMLElement);
}
