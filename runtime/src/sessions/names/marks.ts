// What the compiled code says of elements: where each was made, what it is bound to, and what it is wired to.
import { inside } from "../kit";
import type { Page } from "../page";

interface Made {
  /** Gives an error whose stack starts where the element is written. */
  locate?(): Error;
  /** The names that its value mentions, with spaces between them. */
  bound: string;
}

interface Wiring {
  names: string;
  /** The probes of the functions whose text those names came from. */
  hits: Uint8Array;
  parts: number[];
}

type Listeners = Record<string, { callback: { objectReference?: unknown } }[]>;

const FIELDS = new Set(["input", "select", "textarea"]);
const mentions = (names: string, name: string): boolean => names.split(" ").includes(name);
const isObject = (value: unknown): value is Record<PropertyKey, unknown> => typeof value === "object" && value !== null;

export class Marks {
  private readonly elements = new WeakMap<object, Made>();
  private readonly listeners = new WeakMap<object, Wiring[]>();

  constructor(private readonly page: Page) {}

  /** Frameworks copy a virtual element, but keep its props. */
  made<T>(locate: () => Error, bound: string, element: T): T {
    if (isObject(element)) this.elements.set(isObject(element.props) ? element.props : element, { locate, bound });
    return element;
  }

  bind<T extends object>(bound: string, element: T): T {
    this.elements.set(element, { ...this.elements.get(element), bound });
    return element;
  }

  wire<T>(names: string, hits: Uint8Array, parts: number[], listener: T): T {
    // Solid takes a listener with its argument as a pair.
    const callback: unknown = Array.isArray(listener) ? listener[0] : listener;
    if (typeof callback !== "function") return listener;
    const known = this.listeners.get(callback);
    if (!known) this.listeners.set(callback, [{ names, hits, parts }]);
    else if (!known.some((wiring) => wiring.names === names)) known.push({ names, hits, parts });
    return listener;
  }

  /** The line of the element or, if a library made it, of the nearest thing around it that the project did. */
  placeOf(element: Element | null): string | undefined {
    if (!element) return undefined;
    const made = [element, ...this.origins(element)].map((key) => this.elements.get(key)).find((it) => it?.locate);
    return made ? this.page.tab.stage.place(made.locate?.()) : this.placeOf(element.parentElement);
  }

  wiredTo(name: string, elements: HTMLElement[]): HTMLElement[] {
    const isNamed = (listener: unknown): boolean => this.isNamed(listener, name);
    const direct = elements.filter((element) => listenersOf(element).some(isNamed));
    if (direct.length > 0) return direct;
    // A component kit wraps the function that it is given, but passes it on under the same prop.
    return elements.filter((element) => {
      const [own = {}, ...outer] = this.origins(element) as Record<string, unknown>[];
      const events = Object.keys(own).filter((key) => key.startsWith("on") && own[key]);
      return outer.some((props) => events.some((event) => isNamed(props[event])));
    });
  }

  boundTo(name: string, elements: HTMLElement[]): HTMLElement[] {
    const fields = elements.filter((element) => FIELDS.has(element.localName));
    const isBound = (key: object | undefined): boolean => mentions((key && this.elements.get(key)?.bound) ?? "", name);
    const setter = `set${name.charAt(0).toUpperCase()}${name.slice(1)}`;
    const ways: ((field: HTMLElement) => boolean)[] = [
      (field) => isBound(field) || isBound(this.origins(field)[0]),
      (field) => this.origins(field).some(isBound),
      // `v-model` compiles to a listener that assigns the state.
      (field) => listenersOf(field).some((listener) => this.isNamed(listener, name) || this.isNamed(listener, setter)),
      (field) => this.origins(field).some((props) => this.isNamed(Reflect.get(props, "onUpdate:modelValue"), name)),
    ];
    return ways.map((way) => fields.filter(way)).find((found) => found.length > 0) ?? [];
  }

  private origins(element: Element): object[] {
    return this.page.frameworks.flatMap((framework) => framework.origins(element));
  }

  private isNamed(listener: unknown, name: string): boolean {
    if (typeof listener !== "function") return false;
    const wirings = this.listeners.get(listener) ?? [];
    // The answer rests on the text of these functions, whether or not they run.
    for (const { hits, parts } of wirings) for (const part of parts) hits[part] = 1;
    return listener.name.replace(/^bound /, "") === name || wirings.some(({ names }) => mentions(names, name));
  }
}

/** Each framework keeps an element's listeners on it, as properties or in an object; Vue wraps each once more. */
function listenersOf(element: Element): unknown[] {
  const added = Object.values(inside<{ _eventListeners: Listeners }>(element)._eventListeners).flat();
  const held = Reflect.ownKeys(element).flatMap((key) => {
    if (/^(Symbol\(impl|__reactFiber|__reactContainer|__vnode|__vueParent|__vue_app|_vnode|__k$)/.test(String(key)))
      return [];
    const { value } = Object.getOwnPropertyDescriptor(element, key) as PropertyDescriptor;
    if (!isObject(value)) return [value];
    const isProps = String(key).startsWith("__reactProps");
    return Object.entries(value).flatMap(([name, entry]) =>
      isProps && !/^on|^(formA|a)ction$/.test(name) ? [] : [entry],
    );
  });
  const all = [...held, ...added.map(({ callback }) => callback.objectReference)];
  return all.filter((it) => typeof it === "function").flatMap((it) => [it, Reflect.get(it, "value")].flat());
}
