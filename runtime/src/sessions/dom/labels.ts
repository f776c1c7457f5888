// Which labels belong to which control. jsdom's own `labels` searches the whole page once for each label on it.
import { innerOf } from "../layout/nodes";

const LABELABLE = "button, input:not([type=hidden]), meter, output, progress, select, textarea";
const indexes = new WeakMap<Document, { version: number; labels: Map<Element, HTMLLabelElement[]> }>();

function controlOf(label: HTMLLabelElement): Element | null {
  if (!label.hasAttribute("for")) return label.control;
  const named = label.ownerDocument.getElementById(label.htmlFor);
  return named && (named.localName.includes("-") || named.matches(LABELABLE)) ? named : null;
}

export function labelsOf(control: Element): HTMLLabelElement[] {
  const { ownerDocument: document } = control;
  const version = innerOf(document)._version;
  let index = indexes.get(document);
  if (index?.version !== version) {
    indexes.set(document, (index = { version, labels: new Map() }));
    for (const label of document.querySelectorAll("label")) {
      const labelled = controlOf(label);
      if (labelled) index.labels.set(labelled, [...(index.labels.get(labelled) ?? []), label]);
    }
  }
  return index.labels.get(control) ?? [];
}

/** For a library that reads `labels` itself. */
export function withLabels<T>(element: Element, work: () => T): T {
  if (!("labels" in element) || Object.hasOwn(element, "labels")) return work();
  Object.defineProperty(element, "labels", { value: labelsOf(element), configurable: true });
  try {
    return work();
  } finally {
    Reflect.deleteProperty(element, "labels");
  }
}

/** What a control inside a label holds is not part of its words. */
function wordsOf(node: Node): string {
  if (node.nodeType === node.TEXT_NODE) return node.nodeValue as string;
  return /^(BUTTON|METER|OUTPUT|PROGRESS|SELECT|TEXTAREA)$/.test(node.nodeName)
    ? ""
    : [...node.childNodes].map(wordsOf).join("");
}

/** Each text that Testing Library's `getByLabelText` finds it by: a label's, several labels' together, or `aria-label`. */
export function labelTexts(element: Element): string[] {
  const ids = element.getAttribute("aria-labelledby")?.split(" ");
  const labels = ids ? ids.flatMap((id) => element.ownerDocument.getElementById(id) ?? []) : labelsOf(element);
  const texts = labels.map((label) =>
    label.localName === "label" ? wordsOf(label) : (label as HTMLInputElement).value || (label.textContent ?? ""),
  );
  const together = texts.length > 1 ? [texts, ...texts.map((_, at) => texts.toSpliced(at, 1))] : [];
  return [...texts, ...together.map((some) => some.join(" ")), element.getAttribute("aria-label") ?? ""].filter(
    Boolean,
  );
}
