// What selectors can see that is not in the markup: values, focus, the pointer and the top layer.
import type { Change, ElementState } from "../../protocol";
import type { Page } from "../page";
import type { Mirror } from "./mirror";
import { type Inner, innerOf, outerOf } from "./nodes";

interface Control {
  version: number;
  value?: string;
  checked?: boolean;
  indeterminate?: boolean;
  message?: string;
  isDefined?: boolean;
}

type Holders = Partial<Record<ElementState, (Element | null | undefined)[]>>;

const TYPED = /^(text|search|url|tel|email|password|number|date.*|time|month|week|textarea)$/;

export class States {
  private readonly controls = new Map<Inner, Control>();
  private readonly held = new Map<ElementState, number[]>();

  constructor(
    private readonly page: Page,
    private readonly mirror: Mirror,
    private readonly changes: Change[],
  ) {}

  update(): void {
    for (const node of this.mirror.stateful) if (node._attached) this.compare(node);
    for (const [state, elements] of Object.entries(this.holders()) as [ElementState, Element[]][]) {
      const ids = elements.flatMap((element) => (element && this.mirror.idOf(innerOf(element))) ?? []);
      const before = this.held.get(state) ?? [];
      for (const id of before) if (!ids.includes(id)) this.changes.push({ state: [id, state, false] });
      for (const id of ids) if (!before.includes(id)) this.changes.push({ state: [id, state, true] });
      this.held.set(state, ids);
    }
  }

  private holders(): Holders {
    const { window, hands, topLayer } = this.page;
    const { hash } = window.location;
    const inFocus = innerOf(window.document)._lastFocusedElement;
    const focused = inFocus && outerOf<HTMLInputElement>(inFocus);
    const showsFocus = !hands.isPointing || (focused && TYPED.test(focused.type));
    return {
      focus: [focused],
      focusVisible: showsFocus ? [focused] : [],
      hover: [hands.hovered],
      edited: [...hands.edited],
      target: [hash ? window.document.getElementById(hash.slice(1)) : null],
      modal: topLayer.openModals,
      popoverOpen: [...topLayer.popovers],
    };
  }

  private compare(node: Inner): void {
    const [old, tag] = [this.controls.get(node), node._localName];
    const value = tag === "input" || tag === "textarea" || tag === "select" ? node.value : undefined;
    const { _version: version, _customValidityErrorMessage: message, indeterminate } = node;
    const [checked, isDefined] = [node._checkedness ?? node._selectedness, node._ceState === "custom"];
    const isSame = old?.version === version && old.value === value && old.checked === checked;
    if (isSame && old.indeterminate === indeterminate && old.message === message && old.isDefined === isDefined) return;
    this.controls.set(node, { version, value, checked, indeterminate, message, isDefined });
    const id = this.mirror.idOf(node) as number;
    const set = (state: ElementState, isOn: boolean): void => void this.changes.push({ state: [id, state, isOn] });
    if (isDefined) set("defined", true);
    if (checked !== undefined && checked !== old?.checked) set("checked", checked);
    if (Boolean(indeterminate) !== Boolean(old?.indeterminate)) set("indeterminate", Boolean(indeterminate));
    if (value === undefined) return;
    if (tag !== "select" && value !== old?.value) this.changes.push({ value: [id, value] });
    const { willValidate, validity } = outerOf<HTMLInputElement>(node);
    set("invalid", willValidate && !validity.valid);
  }
}
