// Resize and intersection observers. They look at the page when all else has settled, as a browser's do in a frame.
import type { Rect } from "../../protocol";
import { defineLazily } from "../kit";
import type { Page } from "../page";
import { valuesOf } from "./computed";
import { boxOf, domRect, metricOf, NO_BOX } from "./geometry";

type Callback = (entries: object[], observer: object) => void;
/** What an observer sees of a target. It is told when the key is not the last one. */
type Sighting = [key: string, entry: () => object];
type Look = (target: Element, options: ResizeObserverOptions | undefined) => Sighting;

interface Watcher {
  what: string;
  targets: Map<Element, { key?: string; options?: ResizeObserverOptions }>;
  look: Look;
  deliver(entries: object[]): void;
}

function lookAtSize(page: Page, target: Element, options: ResizeObserverOptions | undefined): Sighting {
  const size = (box: "content" | "border"): ResizeObserverSize => ({
    inlineSize: metricOf(page, target, `${box}Width`),
    blockSize: metricOf(page, target, `${box}Height`),
  });
  const [content, border] = [size("content"), size("border")];
  const entry = (): object => {
    const [x, y] = valuesOf(page, target, ["padding-left", "padding-top"]).map((it) => Number.parseFloat(it) || 0);
    const contentRect = domRect(page, { x, y, width: content.inlineSize, height: content.blockSize });
    const sizes = { borderBoxSize: [border], contentBoxSize: [content], devicePixelContentBoxSize: [content] };
    return { target, contentRect, ...sizes };
  };
  return [JSON.stringify(options?.box === "border-box" ? border : content), entry];
}

function lookAtIntersection(page: Page, target: Element, observer: IntersectionObserver): Sighting {
  const { layout, tab, window } = page;
  const { root, rootMargin, thresholds } = observer;
  const frame = root instanceof window.Element ? boxOf(page, root) : { x: 0, y: 0, ...tab.size };
  const given = rootMargin.trim().split(/\s+/);
  const [top, right, bottom, left] = [0, 1, 2, 3].map((side) => {
    const margin = given[side] ?? given[side - 2] ?? given[0];
    const whole = side % 2 ? frame.width : frame.height;
    return (Number.parseFloat(margin) || 0) * (margin.endsWith("%") ? whole / 100 : 1);
  });
  const [id, rootId] = [layout.idOf(target), layout.idOf(root ?? window.document)];
  const isPlaced = id !== undefined && rootId !== undefined;
  const shown = isPlaced ? layout.ask("rect", { intersection: [id, rootId, [top, right, bottom, left]] }) : null;
  const [box, area] = [boxOf(page, target), ({ width, height }: Rect): number => width * height];
  const intersectionRatio = shown ? Math.min(1, area(box) > 0 ? area(shown) / area(box) : 1) : 0;
  // The engine's lengths are single floats, which could leave a whole box a hair short of 1.
  const passed = shown ? thresholds.filter((threshold) => threshold <= intersectionRatio + 1e-5).length : 0;
  const [width, height] = [frame.width + left + right, frame.height + top + bottom];
  const entry = (): object => ({
    target,
    intersectionRatio,
    isIntersecting: passed > 0,
    boundingClientRect: domRect(page, box),
    intersectionRect: domRect(page, shown ?? NO_BOX),
    rootBounds: domRect(page, { x: frame.x - left, y: frame.y - top, width, height }),
    time: window.performance.now(),
  });
  return [String(passed), entry];
}

export class Observers {
  private readonly watchers = new Set<Watcher>();
  /** The layout's revision when they last looked. */
  private seen?: number;

  constructor(private readonly page: Page) {
    defineLazily(page.window, {
      ResizeObserver: () => {
        const Observer = this.observer("a ResizeObserver");
        return class ResizeObserver extends Observer {
          constructor(callback: Callback) {
            super(callback, (target, options) => lookAtSize(page, target, options));
          }
        };
      },
      IntersectionObserver: () => {
        const Observer = this.observer("an IntersectionObserver");
        return class IntersectionObserver extends Observer {
          readonly root: Element | Document | null;
          readonly rootMargin: string;
          readonly thresholds: number[];

          constructor(callback: Callback, { root, rootMargin, threshold }: IntersectionObserverInit = {}) {
            super(callback, (target) => lookAtIntersection(page, target, this as never));
            [this.root, this.rootMargin] = [root ?? null, rootMargin || "0px"];
            this.thresholds = [threshold ?? 0].flat().sort((a, b) => a - b);
          }
        };
      },
    });
  }

  /** Returns whether any has something to hear. */
  look(): boolean {
    const { page, watchers } = this;
    if (watchers.size === 0) return false;
    return page.layout.hold(() => {
      if (this.seen === (this.seen = page.layout.revision)) return false;
      return [...watchers].filter((watcher) => this.report(watcher)).length > 0;
    });
  }

  private report({ what, targets, look, deliver }: Watcher): boolean {
    const entries = [...targets].flatMap(([target, last]) =>
      this.page.layout.orFail(() => {
        const [key, entry] = look(target, last.options);
        return last.key === (last.key = key) ? [] : [{ target, entry: entry() }];
      }),
    );
    if (entries.length === 0) return false;
    this.page.soon(what, () => deliver(entries.flatMap(({ target, entry }) => (targets.has(target) ? [entry] : []))));
    return true;
  }

  private observer(what: string) {
    const { page, watchers } = this;
    const lookAgain = (): void => void (this.seen = undefined);
    return class Observer {
      #end?: () => void;
      readonly #watcher: Watcher;

      constructor(callback: Callback, look: Look) {
        const deliver = (entries: object[]): void => void (entries.length > 0 && callback(entries, this));
        this.#watcher = { what, targets: new Map(), look, deliver };
      }

      observe(target: Element, options?: ResizeObserverOptions): void {
        if (!(target instanceof page.window.Element)) throw new TypeError(`${what} can observe only an element.`);
        this.#end ??= page.keep({ kind: "subscription", what, origin: new Error() });
        if (!this.#watcher.targets.has(target)) this.#watcher.targets.set(target, { options });
        watchers.add(this.#watcher);
        lookAgain();
      }

      unobserve(target: Element): void {
        this.#watcher.targets.delete(target);
        if (this.#watcher.targets.size === 0) this.disconnect();
      }

      disconnect(): void {
        this.#watcher.targets.clear();
        watchers.delete(this.#watcher);
        this.#end = void this.#end?.();
      }

      takeRecords(): object[] {
        return [];
      }
    };
  }
}
