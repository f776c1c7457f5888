// Pointer capture and scrolling.
import { define } from "../kit";
import type { Page } from "../page";

type Position = [x: number | ScrollToOptions | undefined, y?: number];

function offsets([x, y]: Position): ScrollToOptions {
  return typeof x === "object" ? x : { left: x, top: y };
}

export function addPointerAndScrolling(page: Page): void {
  const { window } = page;
  const captured = new Map<number, Element>();
  const announce = (element: Element, type: string, pointerId: number): boolean =>
    element.dispatchEvent(new window.PointerEvent(type, { bubbles: true, pointerId }));
  const release = (pointerId: number): void => {
    const element = captured.get(pointerId);
    captured.delete(pointerId);
    if (element) announce(element, "lostpointercapture", pointerId);
  };
  // A capture ends when the button comes up, after that event's own listeners.
  window.addEventListener(
    "pointerup",
    () => captured.size && queueMicrotask(() => [...captured.keys()].map(release)),
    true,
  );

  const scrolled = (target: EventTarget): void =>
    page.soon("scrolling", () =>
      target.dispatchEvent(new window.Event("scroll", { bubbles: target === window.document })),
    );
  define(window.Element.prototype, {
    setPointerCapture(this: Element, pointerId: number) {
      captured.set(pointerId, this);
      announce(this, "gotpointercapture", pointerId);
    },
    hasPointerCapture(this: Element, pointerId: number) {
      return captured.get(pointerId) === this;
    },
    releasePointerCapture(this: Element, pointerId: number) {
      if (captured.get(pointerId) === this) release(pointerId);
    },
    scrollIntoView(this: Element) {
      page.observers.reveal(this);
    },
    scrollTo(this: Element, ...position: Position) {
      const { left = this.scrollLeft, top = this.scrollTop } = offsets(position);
      if (left !== this.scrollLeft || top !== this.scrollTop) scrolled(this);
      [this.scrollLeft, this.scrollTop] = [left, top];
    },
    scrollBy(this: Element, ...position: Position) {
      const { left = 0, top = 0 } = offsets(position);
      this.scrollTo(this.scrollLeft + left, this.scrollTop + top);
    },
  });
  function scrollTo(...position: Position): void {
    const { left = window.scrollX, top = window.scrollY } = offsets(position);
    if (left !== window.scrollX || top !== window.scrollY) scrolled(window.document);
    define(window, { scrollX: left, pageXOffset: left, scrollY: top, pageYOffset: top });
  }
  function scrollBy(...position: Position): void {
    const { left = 0, top = 0 } = offsets(position);
    scrollTo(window.scrollX + left, window.scrollY + top);
  }
  define(window, { scrollTo, scroll: scrollTo, scrollBy });
  define(window.Element.prototype, { scroll: window.Element.prototype.scrollTo });
}
