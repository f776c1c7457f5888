// Scrolling, by the page's own code and by a person who is about to act. It is never smooth.
import type { ScrollAlignment } from "../../protocol";
import { define } from "../kit";
import type { Page } from "../page";
import { Refusal } from "./refusal";
import { metricOf } from "./geometry";

type Position = [x?: number | ScrollToOptions, y?: number];
type Offsets = [left: number, top: number];

const offsets = ([x, y]: Position): ScrollToOptions => (typeof x === "object" ? x : { left: x, top: y });
/** The engine takes plain numbers, and clamps them. */
const bounded = (offset: unknown): number => Math.max(-1e9, Math.min(1e9, Number(offset) || 0));

export class Scrolling {
  /** What has ever been scrolled. All else is at its start, which takes no layout to know. */
  readonly moved = new Map<Node, Offsets>();

  constructor(private readonly page: Page) {
    const { window, layout } = page;
    const read = (node: Node): Offsets => layout.orFail(() => this.offsetsOf(node));
    const move = (node: Node, { left, top }: ScrollToOptions): void => {
      const [x, y] = read(node);
      const wanted: Offsets = [bounded(left ?? x), bounded(top ?? y)];
      layout.orFail(() => this.moveLater(this.scroller(node), wanted));
    };
    const methods = (nodeOf: (receiver: Element) => Node): object => {
      function scrollTo(this: Element, ...position: Position): void {
        move(nodeOf(this), offsets(position));
      }
      function scrollBy(this: Element, ...position: Position): void {
        const [{ left = 0, top = 0 }, [x, y]] = [offsets(position), read(nodeOf(this))];
        move(nodeOf(this), { left: x + left, top: y + top });
      }
      return { scrollTo, scroll: scrollTo, scrollBy };
    };
    const bringIntoView = (element: Element, block: ScrollAlignment, inline: ScrollAlignment): void =>
      layout.orFail(() => this.plan(element, block, inline).forEach((step) => this.moveLater(...step)));
    define(
      window.Element.prototype,
      methods((element) => element),
    );
    define(window.Element.prototype, {
      get scrollLeft() {
        return read(this as Element)[0];
      },
      set scrollLeft(left) {
        move(this as Element, { left });
      },
      get scrollTop() {
        return read(this as Element)[1];
      },
      set scrollTop(top) {
        move(this as Element, { top });
      },
      scrollIntoView(this: Element, options: boolean | ScrollIntoViewOptions = true) {
        const { block = options === false ? "end" : "start", inline = "nearest" } = Object(options);
        bringIntoView(this, block, inline);
      },
    });
    define(
      window,
      methods(() => window.document),
    );
    for (const [name, axis] of Object.entries({ scrollX: 0, pageXOffset: 0, scrollY: 1, pageYOffset: 1 })) {
      const set = (value: unknown): void => define(window, { [name]: value });
      Object.defineProperty(window, name, { get: () => read(window.document)[axis], set, configurable: true });
    }
    define(window.document, {
      get scrollingElement() {
        return window.document.documentElement;
      },
    });
  }

  /** By default, scrolls as little as shows the element. The page hears of it before the action that follows. */
  reveal(element: Element, block: ScrollAlignment = "nearest"): void {
    try {
      for (const [node, wanted] of this.plan(element, block, "nearest"))
        if (this.move(node, wanted)) this.announce(node);
    } catch (error) {
      // That the element can be reached is known already. Only how far away it is, is not.
      if (!(error instanceof Refusal)) throw error;
    }
  }

  offsetsOf(given: Node): Offsets {
    const node = this.scroller(given);
    if (!this.moved.has(node)) return [0, 0];
    return [metricOf(this.page, node, "scrollLeft"), metricOf(this.page, node, "scrollTop")];
  }

  private scroller(node: Node): Node {
    const { document } = this.page.window;
    return node === document.documentElement ? document : node;
  }

  private plan(element: Element, block: ScrollAlignment, inline: ScrollAlignment): [Node, Offsets][] {
    const { layout } = this.page;
    const id = layout.idOf(element);
    if (id === undefined || ![block, inline].every((it) => /^(start|center|end|nearest)$/.test(it))) return [];
    const scrolls = layout.ask("scrolls", { scrollIntoView: [id, block, inline] });
    return scrolls.map(([scroller, x, y]) => [this.scroller(layout.elementOf(scroller)), [x, y]]);
  }

  /** Returns whether it moved. */
  private move(node: Node, wanted: Offsets): boolean {
    const { layout } = this.page;
    const before = String(this.offsetsOf(node));
    const id = before === String(wanted) ? undefined : layout.idOf(node);
    if (id === undefined) return false;
    this.moved.set(node, wanted);
    layout.tell({ scroll: [id, ...wanted] });
    // What is kept is the clamped offset, which stays put when the content grows.
    const reached = this.offsetsOf(node);
    this.moved.set(node, reached);
    if (String(reached) !== String(wanted)) layout.tell({ scroll: [id, ...reached] });
    return String(reached) !== before;
  }

  private moveLater(node: Node, wanted: Offsets): void {
    if (this.move(node, wanted)) this.page.soon("scrolling", () => this.announce(node));
  }

  private announce(node: Node): void {
    const { window } = this.page;
    for (const type of ["scroll", "scrollend"])
      node.dispatchEvent(new window.Event(type, { bubbles: node === window.document }));
  }
}
