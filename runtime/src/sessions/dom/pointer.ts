// Pointer capture.
import { define } from "../kit";
import type { Page } from "../page";

export function addPointerCapture({ window }: Page): void {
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
  });
}
