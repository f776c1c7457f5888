// jsdom's own objects for nodes, which are several times quicker to walk than those that a page sees.
import { holderOf, inside } from "../kit";

export const [ELEMENT, TEXT] = [1, 3];
export const HTML = "http://www.w3.org/1999/xhtml";

export interface Inner {
  nodeType: number;
  /** Rises when it, or anything below it, gains or loses a child or an attribute's value. */
  _version: number;
  parentNode: Inner | null;
  firstChild: Inner | null;
  lastChild: Inner | null;
  nextSibling: Inner | null;
  _data: string;
  _localName: string;
  _namespaceURI: string | null;
  _attributeList: { _qualifiedName: string; _value: string }[];
  _attached: boolean;
  _shadowRoot: Inner | null;
  _ceState: string;
  _checkedness?: boolean;
  _selectedness?: boolean;
  _customValidityErrorMessage?: string;
  _lastFocusedElement?: Inner | null;
  indeterminate?: boolean;
  value?: string;
}

let wrapper: symbol | undefined;

export const innerOf = (node: Node): Inner => inside<Inner>(node);

export function outerOf<Outer extends Node = HTMLElement>(node: Inner): Outer {
  wrapper ??= Object.getOwnPropertySymbols(node).find(({ description }) => description === "wrapper");
  return Reflect.get(node, wrapper as symbol);
}

let areVersionsComplete = false;

/** jsdom leaves the versions as they are after an edit to text, or a new shadow root. All windows share these classes. */
export function completeVersions(document: Document): void {
  if (areVersionsComplete) return;
  areVersionsComplete = true;
  const samples = { replaceData: document.createTextNode(""), attachShadow: document.createElement("div") };
  for (const [name, sample] of Object.entries(samples)) {
    const holder: object = holderOf(innerOf(sample), name);
    const method: (...values: unknown[]) => unknown = Reflect.get(holder, name);
    Reflect.set(holder, name, function (this: Inner, ...values: unknown[]) {
      touch(this);
      return method.apply(this, values);
    });
  }
}

function touch(changed: Inner): void {
  for (let node: Inner | null = changed; node; node = node.parentNode) node._version++;
}
