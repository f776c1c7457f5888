// The list of tests. Only the rows in view exist as elements, so its cost does not grow with the suite.
import { dot, fill, make } from "./dom.ts";
import type { Forest, TreeNode } from "./forest.ts";

/** In pixels, as in style.css. */
const ROW_HEIGHT = 28;
const SPARE_ROWS = 12;

export class Tree {
  selected?: string;
  private rows: TreeNode[] = [];
  /** An element is kept while it looks the same, so that a click during a run is not lost. */
  private drawn = new Map<string, { look: string; element: HTMLElement }>();
  private readonly canvas = make("div.rows", { role: "none" });

  constructor(
    private readonly element: HTMLElement,
    private readonly forest: Forest,
    private readonly onSelect: () => void,
  ) {
    element.append(this.canvas);
    element.addEventListener("scroll", () => this.draw(), { passive: true });
    new ResizeObserver(() => this.draw()).observe(element);
  }

  update(): void {
    this.rows = this.forest.rows();
    // A server that has just started has no tests yet, and the list must not lose its place meanwhile.
    if (this.forest.total > 0) this.canvas.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.element.classList.toggle("empty", this.rows.length === 0 && this.forest.total > 0);
    this.draw();
  }

  select(node: TreeNode | undefined): void {
    if (!node) return;
    this.selected = node.key;
    for (let holder = node.parent; holder; holder = holder.parent) this.forest.open(holder, true);
    this.update();
    const { element } = this;
    const top = this.rows.findIndex((row) => row.key === node.key) * ROW_HEIGHT;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + ROW_HEIGHT - element.clientHeight));
    this.draw();
    this.onSelect();
  }

  /** The innermost failures are the ones with something to read. */
  nextFailure(): TreeNode | undefined {
    const all = this.forest.rows(true);
    const isFailure = (node: TreeNode): boolean =>
      node.entry?.status === "failed" &&
      (node.depth === 0 || node.children.every((child) => child.status !== "failed"));
    const from = all.findIndex((node) => node.key === this.selected) + 1;
    return all.slice(from).find(isFailure) ?? all.find(isFailure);
  }

  /** Returns whether the key is one of a tree's. */
  press(key: string): boolean {
    const { rows, forest } = this;
    const index = rows.findIndex((node) => node.key === this.selected);
    const [node, page] = [rows[index] as TreeNode | undefined, Math.floor(this.element.clientHeight / ROW_HEIGHT)];
    const steps = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    const isBranch = node !== undefined && node.children.length > 0;
    if (key in steps)
      this.select(rows[Math.max(0, Math.min(rows.length - 1, index + steps[key as keyof typeof steps]))]);
    else if (key !== "ArrowLeft" && key !== "ArrowRight") return false;
    else if (isBranch && forest.isOpen(node) === (key === "ArrowLeft")) this.toggle(node);
    else this.select(key === "ArrowLeft" ? node?.parent : isBranch ? rows[index + 1] : undefined);
    return true;
  }

  private toggle(node: TreeNode): void {
    this.forest.open(node, !this.forest.isOpen(node));
    this.update();
  }

  private draw(): void {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const inView = this.rows.slice(first, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS);
    const before = this.drawn;
    this.drawn = new Map();
    this.element.removeAttribute("aria-activedescendant");
    inView.forEach((node, offset) => {
      const isSelected = node.key === this.selected;
      const look = JSON.stringify([
        first + offset,
        node.title,
        node.status,
        node.entry?.flaky,
        node.size,
        isSelected,
        this.forest.isOpen(node),
      ]);
      const old = before.get(node.key);
      const element =
        old?.element ?? make("div.row", { role: "treeitem", click: () => this.select(this.forest.node(node.key)) });
      if (old?.look !== look) this.paint(element, node, first + offset);
      if (isSelected) this.element.setAttribute("aria-activedescendant", element.id);
      this.drawn.set(node.key, { look, element });
    });
    const elements = [...this.drawn.values()].map(({ element }) => element);
    const { children } = this.canvas;
    if (children.length !== elements.length || elements.some((element, at) => element !== children[at]))
      fill(this.canvas, elements);
  }

  private paint(row: HTMLElement, node: TreeNode, index: number): void {
    const isBranch = node.children.length > 0;
    row.id = `row-${index}`;
    row.title = node.title;
    row.dataset.status = node.status;
    row.style.cssText = `top: ${index * ROW_HEIGHT}px; --depth: ${node.depth}`;
    row.ariaLevel = String(node.depth + 1);
    row.ariaSelected = String(node.key === this.selected);
    row.ariaExpanded = isBranch ? String(this.forest.isOpen(node)) : null;
    const cut = node.depth === 0 ? node.title.lastIndexOf("/") + 1 : 0;
    fill(
      row,
      make("span.twisty", { "aria-hidden": true, click: () => isBranch && this.toggle(node) }),
      dot(node.status),
      make("span.name", {}, cut > 0 && make("span.folder", {}, node.title.slice(0, cut)), node.title.slice(cut)),
      node.entry?.flaky && make("span.flaky", {}, "flaky"),
      isBranch && make("span.size", { "aria-hidden": true }, node.size.toLocaleString()),
    );
  }
}
