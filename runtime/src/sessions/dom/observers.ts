// Resize and intersection observers. With no layout, an element is out of view until it is scrolled to or acted on.
import { define } from "../kit";
import type { Page } from "../page";

type Callback = (entries: object[], observer: object) => void;

interface Watcher {
  targets: Set<Element>;
  report(target: Element): void;
}

export class Observers {
  private readonly revealed = new WeakSet<Element>();
  private readonly intersecting = new Set<Watcher>();

  constructor(private readonly page: Page) {
    const resizing = new Set<Watcher>();
    page.onResize.push(() => resizing.forEach(({ targets, report }) => targets.forEach(report)));
    define(page.window, {
      ResizeObserver: this.observer("a ResizeObserver", resizing, (target) => {
        const contentRect = target.getBoundingClientRect();
        const size = [{ inlineSize: contentRect.width, blockSize: contentRect.height }];
        return { target, contentRect, borderBoxSize: size, contentBoxSize: size, devicePixelContentBoxSize: size };
      }),
      IntersectionObserver: this.observer("an IntersectionObserver", this.intersecting, (target) => {
        const [box, isIntersecting] = [target.getBoundingClientRect(), this.revealed.has(target)];
        const boxes = { boundingClientRect: box, intersectionRect: box, rootBounds: null };
        return { target, isIntersecting, intersectionRatio: Number(isIntersecting), time: performance.now(), ...boxes };
      }),
    });
  }

  /** Brings an element into view, with all that is around it and inside it. */
  reveal(element: Element): void {
    for (const { targets, report } of this.intersecting) {
      for (const target of targets) {
        if (this.revealed.has(target) || !(target.contains(element) || element.contains(target))) continue;
        this.revealed.add(target);
        report(target);
      }
    }
  }

  private observer(what: string, active: Set<Watcher>, entryFor: (target: Element) => object): unknown {
    const { page } = this;
    return class Observer {
      readonly thresholds = [0];
      #end?: () => void;
      readonly #watcher: Watcher;

      constructor(callback: Callback) {
        const [targets, due] = [new Set<Element>(), new Set<Element>()];
        const deliver = (): void => {
          const entries = [...due].filter((target) => targets.has(target)).map(entryFor);
          due.clear();
          if (entries.length > 0) callback(entries, this);
        };
        this.#watcher = { targets, report: (target) => void (due.add(target).size === 1 && page.soon(what, deliver)) };
      }

      observe(target: Element): void {
        this.#end ??= page.keep({ kind: "subscription", what, origin: new Error() });
        active.add(this.#watcher);
        this.#watcher.targets.add(target);
        this.#watcher.report(target);
      }

      unobserve(target: Element): void {
        this.#watcher.targets.delete(target);
        if (this.#watcher.targets.size === 0) this.disconnect();
      }

      disconnect(): void {
        this.#watcher.targets.clear();
        active.delete(this.#watcher);
        this.#end = void this.#end?.();
      }

      takeRecords(): object[] {
        return [];
      }
    };
  }
}
