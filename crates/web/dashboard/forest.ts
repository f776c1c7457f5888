// Every test as a tree under its file, and which of its nodes are in view. It touches no element.
import type { Entry, Light } from "./api.ts";

/** The first of these that a branch holds is its own status. */
export const WORST_FIRST: Light[] = ["failed", "running", "stale", "passed", "not-runnable", "skipped"];
/** Past this many tests, only the files that fail start open. */
const FEW = 300;

export interface TreeNode {
  key: string;
  title: string;
  parent?: TreeNode;
  depth: number;
  children: TreeNode[];
  status: Light;
  /** Absent for a suite, and for a file unless it stands in for tests that it could not list. */
  entry?: Entry;
  /** How many tests it is and holds. */
  size: number;
  /** Its file and its titles, in lower case. */
  text: string;
}

export const everyNode = (node: TreeNode): TreeNode[] => [node, ...node.children.flatMap(everyNode)];

function grow(key: string, entries: Entry[]): TreeNode {
  const [{ file, project }] = entries;
  const title = project ? `[${project}] ${file}` : file;
  const root: TreeNode = { key, title, depth: 0, children: [], status: "skipped", size: 0, text: title.toLowerCase() };
  function add(parent: TreeNode, title: string, key: string): TreeNode {
    const text = `${parent.text} ${title.toLowerCase()}`;
    parent.children.push({
      key,
      title,
      parent,
      depth: parent.depth + 1,
      children: [],
      status: "skipped",
      size: 0,
      text,
    });
    return parent.children[parent.children.length - 1];
  }
  // A parent comes just before its children, so it can only be the last node at its depth.
  const descend = (parent: TreeNode, title: string): TreeNode =>
    parent.children.at(-1)?.title === title
      ? parent.children[parent.children.length - 1]
      : add(parent, title, `${parent.key}/${parent.children.length}`);
  for (const entry of entries) {
    const isFile = !entry.id.includes("-");
    const node = isFile ? root : add(entry.ancestorTitles.reduce(descend, root), entry.name, entry.id);
    node.entry = entry;
    for (let holder: TreeNode | undefined = node; holder; holder = holder.parent) {
      holder.size += 1;
      if (WORST_FIRST.indexOf(entry.status) < WORST_FIRST.indexOf(holder.status)) holder.status = entry.status;
    }
  }
  return root;
}

export class Forest {
  readonly counts = Object.fromEntries(WORST_FIRST.map((status) => [status, 0])) as Record<Light, number>;
  total = 0;
  filter?: Light;
  search: string[] = [];
  private readonly files = new Map<string, { root: TreeNode; entries: Entry[] }>();
  private readonly nodes = new Map<string, TreeNode>();
  /** The branches that the user has opened or closed, and the files that a failure opened. */
  private readonly opened = new Map<string, boolean>();
  private order?: string[];

  node = (key: string | undefined): TreeNode | undefined => this.nodes.get(key ?? "");

  /** A file that is gone has no entries. */
  set(key: string, entries: Entry[]): void {
    const before = this.files.get(key);
    if (!before || entries.length === 0) this.order = undefined;
    for (const { status } of before?.entries ?? []) this.counts[status] -= 1;
    for (const { status } of entries) this.counts[status] += 1;
    this.total += entries.length - (before?.entries.length ?? 0);
    for (const node of before ? everyNode(before.root) : []) this.nodes.delete(node.key);
    if (entries.length === 0) return void this.files.delete(key);
    const root = grow(key, entries);
    for (const node of everyNode(root)) this.nodes.set(node.key, node);
    this.files.set(key, { root, entries });
    if (root.status === "failed" && !this.opened.has(key)) this.opened.set(key, true);
  }

  clear(): void {
    for (const key of this.files.keys()) this.set(key, []);
  }

  isOpen(node: TreeNode): boolean {
    return this.isNarrowed || (this.opened.get(node.key) ?? (node.depth > 0 || this.total <= FEW));
  }

  open(node: TreeNode, isOpen: boolean): void {
    this.opened.set(node.key, isOpen);
  }

  /** The nodes to show, in order. With `isWhole`, those in closed branches too. */
  rows(isWhole = false): TreeNode[] {
    const rows: TreeNode[] = [];
    const { filter, search, isNarrowed } = this;
    const visit = (node: TreeNode): void => {
      const length = rows.push(node);
      if (node.children.length > 0 && (isWhole || this.isOpen(node))) node.children.forEach(visit);
      if (!isNarrowed || rows.length > length) return;
      const fits = node.entry && (filter ?? node.entry.status) === node.entry.status;
      if (!fits || !search.every((word) => node.text.includes(word))) rows.pop();
    };
    this.order ??= [...this.files.keys()].toSorted();
    for (const key of this.order) visit(this.nodes.get(key) as TreeNode);
    return rows;
  }

  private get isNarrowed(): boolean {
    return this.filter !== undefined || this.search.length > 0;
  }
}
