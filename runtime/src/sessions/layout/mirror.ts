// Keeps the engine's copy of a document up to date. Nothing is logged as the page changes: jsdom gives each node a
// version, and a read follows those that have risen.
import type { Change } from "../../protocol";
import { ELEMENT, HTML, type Inner, TEXT } from "./nodes";

interface Copy {
  id: number;
  version: number;
  text: string;
  attributes: Map<string, string>;
  children: number[];
}

const STATEFUL = /^(input|textarea|select|option)$|-/;
const NO_ATTRIBUTES = new Map<string, string>();
const NONE: number[] = [];

export class Mirror {
  readonly nodes: Inner[] = [];
  /** Elements of which selectors see more than the attributes. */
  readonly stateful: Inner[] = [];
  /** Whether the body has ever had an element that gives a stylesheet. */
  hasSheetsInBody = false;
  private readonly copies = new Map<Inner, Copy>();
  /** Where the engine has each node. */
  private readonly parents: number[] = [];

  /** `noteAttribute` hears of each value that the engine is given. */
  constructor(
    private readonly document: Inner,
    private readonly changes: Change[],
    private readonly noteAttribute: (name: string, value: string) => void,
  ) {
    this.add(document);
  }

  idOf(node: Inner): number | undefined {
    return this.copies.get(node)?.id;
  }

  update(): void {
    this.visit(this.document, this.copies.get(this.document) as Copy);
  }

  private add(node: Inner): Copy {
    const copy = { id: this.nodes.push(node) - 1, version: -1, text: "", attributes: NO_ATTRIBUTES, children: NONE };
    this.copies.set(node, copy);
    return copy;
  }

  private describe(node: Inner): Copy {
    const copy = this.add(node);
    if (node.nodeType === TEXT) return (this.changes.push({ text: [copy.id, (copy.text = node._data)] }), copy);
    const { _localName: tag, _namespaceURI: namespace } = node;
    const attributes = [...(copy.attributes = attributesOf(node))];
    for (const [name, value] of attributes) this.noteAttribute(name, value);
    this.changes.push(
      namespace === HTML
        ? { element: [copy.id, tag, attributes] }
        : { foreign: [copy.id, namespace ?? "", tag, attributes] },
    );
    if (namespace === HTML && STATEFUL.test(tag)) this.stateful.push(node);
    return copy;
  }

  private visit(node: Inner, copy: Copy): void {
    if (node.nodeType === TEXT) {
      if (copy.text !== node._data) this.changes.push({ text: [copy.id, (copy.text = node._data)] });
      return;
    }
    if (copy.version === node._version) return;
    if (copy.version >= 0 && node.nodeType === ELEMENT) this.compareAttributes(node, copy);
    if (node._shadowRoot) this.changes.push({ state: [copy.id, "shadowHost", true] });
    copy.version = node._version;
    if (node._localName === "style" || node._localName === "link")
      this.hasSheetsInBody ||= node.parentNode?._localName !== "head";
    if (node._localName === "style" || node._localName === "script") return;
    const children: number[] = [];
    for (let child = node.firstChild; child; child = child.nextSibling) {
      if (child.nodeType !== ELEMENT && child.nodeType !== TEXT) continue;
      const known = this.copies.get(child) ?? this.describe(child);
      this.visit(child, known);
      children.push(known.id);
    }
    // While this node was out of the document, a child may have gone to another and come back.
    const isSame = children.length === copy.children.length && children.every((id, at) => id === copy.children[at]);
    if (isSame && children.every((id) => this.parents[id] === copy.id)) return;
    for (const id of children) this.parents[id] = copy.id;
    this.changes.push({ children: [copy.id, (copy.children = children)] });
  }

  private compareAttributes(node: Inner, copy: Copy): void {
    const [old, { _attributeList: list }] = [copy.attributes, node];
    if (list.length === old.size && list.every((it) => old.get(it._qualifiedName) === it._value)) return;
    copy.attributes = attributesOf(node);
    for (const name of old.keys())
      if (!copy.attributes.has(name)) this.changes.push({ attribute: [copy.id, name, null] });
    for (const [name, value] of copy.attributes) {
      if (old.get(name) === value) continue;
      this.noteAttribute(name, value);
      this.changes.push({ attribute: [copy.id, name, value] });
    }
  }
}

const attributesOf = ({ _attributeList: list }: Inner): Map<string, string> =>
  list.length === 0 ? NO_ATTRIBUTES : new Map(list.map((it) => [it._qualifiedName, it._value]));
