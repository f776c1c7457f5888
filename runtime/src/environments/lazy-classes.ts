// jsdom makes some three hundred classes for each window, and a test file uses a few dozen. The first window
// shows which names each installer defines. For later windows an installer runs when one of its names is read.
import type { Instance } from "../loader/instance";

type Holder = Record<PropertyKey, unknown>;
type Install = (window: Holder, globalNames: string[]) => void;

/** Where jsdom keeps each window's classes for its own use. */
export const CLASSES = Symbol.for("[webidl2js] constructor registry");
const windows = new WeakMap<object, Holder>();

/** Given each module of jsdom as it is evaluated. */
export function deferClasses({ code, exports }: Instance): void {
  const generated = exports as { install?: Install };
  if (/\/jsdom\/lib\/.*generated\//.test(code?.id ?? "") && generated.install)
    generated.install = deferred(generated.install);
}

function deferred(install: Install): Install {
  /** The properties that stand in for what it defines, on the window and among its classes. */
  let standIns: PropertyDescriptorMap[] | undefined;
  return (window, globalNames) => {
    const holders = [window, window[CLASSES] as Holder];
    if (!holders[1]) return install(window, globalNames);
    if (standIns) {
      windows.set(holders[1], window);
      return holders.forEach((holder, index) => Object.defineProperties(holder, standIns?.[index] ?? {}));
    }
    const counts = holders.map((holder) => Object.getOwnPropertyNames(holder).length);
    install(window, globalNames);
    const added = holders.map((holder, index) => Object.getOwnPropertyNames(holder).slice(counts[index]));

    function settle(holder: Holder): Holder {
      const owner = windows.get(holder) ?? holder;
      // What the window has been given in a class's place since then must outlast the installing.
      const replaced = added[0]
        .map((name) => [name, Object.getOwnPropertyDescriptor(owner, name)] as const)
        .filter(([name, present]) => present && present.get !== standIns?.[0][name].get);
      const blank = { value: undefined, writable: true };
      [owner, owner[CLASSES]].forEach((target, index) =>
        added[index].forEach((name) => Object.defineProperty(target, name, blank)),
      );
      install(owner, globalNames);
      for (const [name, present] of replaced) Object.defineProperty(owner, name, present as PropertyDescriptor);
      return holder;
    }
    const standIn = (name: string): PropertyDescriptor & ThisType<Holder> => ({
      get() {
        return settle(this)[name];
      },
      set(value) {
        settle(this)[name] = value;
      },
      configurable: true,
    });
    standIns = added.map((names) => Object.fromEntries(names.map((name) => [name, standIn(name)])));
  };
}
