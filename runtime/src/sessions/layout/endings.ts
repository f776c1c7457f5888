// The engine takes CSS transitions and animations as finished. Code that has looked one up is waiting to hear so,
// and hears it as the page settles.
import type { Page } from "../page";
import { valuesOf } from "./computed";
import { innerOf } from "./nodes";

const PROPERTIES = ["animation-name", "animation-iteration-count", "transition-property", "transition-duration"];

export class Endings {
  private readonly watched = new Set<Element>();
  /** The animations that each element was last told of, and its version when it was last told of transitions. */
  private readonly told = new WeakMap<Element, { animations: string[]; version: number }>();

  constructor(private readonly page: Page) {}

  watch(element: Element): void {
    this.watched.add(element);
  }

  /** Returns whether the page is to hear of any. */
  announce(): boolean {
    if (this.watched.size === 0) return false;
    const { page } = this;
    const events = [...this.watched].flatMap((element) => page.layout.orFail(() => this.eventsOf(element)));
    this.watched.clear();
    for (const [element, type, details] of events) {
      const event = Object.assign(new page.window.Event(type, { bubbles: true }), { pseudoElement: "" }, details);
      page.soon(`an ${type} event`, () => element.dispatchEvent(event));
    }
    return events.length > 0;
  }

  private eventsOf(element: Element): [Element, string, object][] {
    const [animations, counts, properties, durations] = valuesOf(this.page, element, PROPERTIES).map((list) =>
      list.split(", "),
    );
    const [before, version] = [this.told.get(element), innerOf(element)._version];
    this.told.set(element, { animations, version });
    const events: [Element, string, object][] = [];
    animations.forEach((animationName, at) => {
      if (!animationName || animationName === "none" || before?.animations.includes(animationName)) return;
      events.push([element, "animationstart", { animationName }]);
      if (counts[at % counts.length] !== "infinite") events.push([element, "animationend", { animationName }]);
    });
    if (before?.version !== version && durations.some((duration) => Number.parseFloat(duration) > 0))
      for (const propertyName of properties) events.push([element, "transitionend", { propertyName }]);
    return events;
  }
}
