// Boxes and sizes, as a page's own code reads them.
import type { Metric, Rect } from "../../protocol";
import { isVisible } from "../dom/visibility";
import { define } from "../kit";
import type { Page } from "../page";

export const NO_BOX: Rect = { x: 0, y: 0, width: 0, height: 0 };
const OF_ELEMENTS = ["clientLeft", "clientTop", "clientWidth", "clientHeight", "scrollWidth", "scrollHeight"] as const;
const OF_HTML = ["offsetLeft", "offsetTop", "offsetWidth", "offsetHeight"] as const;

export function boxOf({ layout }: Page, element: Element): Rect {
  const id = layout.idOf(element);
  return (id !== undefined && layout.ask("rect", { box: id })) || NO_BOX;
}

export function metricOf({ layout }: Page, node: Node, metric: Metric): number {
  const id = layout.idOf(node);
  return id === undefined ? 0 : layout.ask("number", { metric: [id, metric] });
}

export const domRect = ({ window }: Page, { x, y, width, height }: Rect): DOMRect =>
  new window.DOMRect(x, y, width, height);

export function rectList(page: Page, find: () => Rect[]): DOMRect[] {
  const rects = page.layout.orFail(find).map((rect) => domRect(page, rect));
  return Object.defineProperty(rects, "item", { value: (index: number) => rects[index] ?? null });
}

export function addGeometry(page: Page): void {
  const { window, layout } = page;
  const metrics = (names: readonly Metric[]): PropertyDescriptorMap => {
    const descriptor = (name: Metric): PropertyDescriptor => ({
      get(this: Element) {
        return layout.orFail(() => metricOf(page, this, name));
      },
      configurable: true,
    });
    return Object.fromEntries(names.map((name) => [name, descriptor(name)]));
  };
  Object.defineProperties(window.Element.prototype, metrics(OF_ELEMENTS));
  Object.defineProperties(window.HTMLElement.prototype, metrics(OF_HTML));
  define(window.Element.prototype, {
    getBoundingClientRect(this: Element) {
      return domRect(
        page,
        layout.orFail(() => boxOf(page, this)),
      );
    },
    getClientRects(this: Element) {
      return rectList(page, () => {
        const id = layout.idOf(this);
        return id === undefined ? [] : layout.ask("rects", { rects: id });
      });
    },
    checkVisibility(this: Element, { visibilityProperty, checkVisibilityCSS }: CheckVisibilityOptions = {}) {
      return (visibilityProperty ?? checkVisibilityCSS) ? isVisible(this) : this.getClientRects().length > 0;
    },
  });
  define(window.HTMLElement.prototype, {
    get offsetParent() {
      return layout.orFail(() => {
        const id = layout.idOf(this as Element);
        const parent = id === undefined ? null : layout.ask("node", { metric: [id, "offsetParent"] });
        return parent === null ? null : layout.elementOf(parent);
      });
    },
  });
  function elementsFromPoint(x: number, y: number): Element[] {
    if (!Number.isFinite(x + y)) throw new TypeError("The point is not finite.");
    return layout.orFail(() => layout.ask("nodes", { elementsAt: [x, y] }).map((id) => layout.elementOf(id)));
  }
  define(window.document, {
    elementsFromPoint,
    elementFromPoint: (x: number, y: number) => elementsFromPoint(x, y)[0] ?? null,
  });
}
