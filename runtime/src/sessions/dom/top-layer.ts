// Dialogs and popovers.
import { byDefault } from "../history";
import { define } from "../kit";
import type { Page } from "../page";
import { isDisabled, isVisible } from "./visibility";

const FOCUSABLE = "a[href], button, input, select, textarea, [tabindex]";

export class TopLayer {
  private readonly modals = new Set<HTMLDialogElement>();
  readonly popovers = new Set<HTMLElement>();
  private readonly focusedBefore = new WeakMap<Element, HTMLElement>();

  constructor(private readonly page: Page) {
    this.addDialogs();
    this.addPopovers();
    const { prototype } = page.window.Element;
    const [{ matches }, { modals, popovers }] = [prototype, this];
    define(prototype, {
      matches(this: HTMLDialogElement, selector: string) {
        if (selector === ":modal") return modals.has(this) && this.open;
        return selector === ":popover-open" ? popovers.has(this) : matches.call(this, selector);
      },
    });
    byDefault(page, "keydown", ({ key }) => {
      if (key !== "Escape") return;
      const popover = this.dismissible().pop();
      if (popover) popover.hidePopover();
      else this.modal?.requestClose();
    });
    byDefault(page, "click", (_, path) => this.activate(path));
  }

  /** The modal dialog that keeps a person from the element, if there is one. */
  modalOver(element: Element): Element | undefined {
    const { modal } = this;
    return modal?.contains(element) ? undefined : modal;
  }

  get openModals(): HTMLDialogElement[] {
    return [...this.modals].filter((dialog) => dialog.open && dialog.isConnected);
  }

  private get modal(): HTMLDialogElement | undefined {
    return this.openModals.pop();
  }

  private dismissible(): HTMLElement[] {
    return [...this.popovers].filter((popover) => popover.isConnected && popover.popover !== "manual");
  }

  /** A click works the dialog or popover that its button names. */
  private activate(path: EventTarget[]): void {
    const { HTMLButtonElement, HTMLInputElement, document } = this.page.window;
    const button = path.find((it) => it instanceof HTMLButtonElement || it instanceof HTMLInputElement) as
      | Element
      | undefined;
    const id = button?.getAttribute("popovertarget") ?? button?.getAttribute("commandfor");
    const target = id ? (document.getElementById(id) as HTMLDialogElement | null) : null;
    const command =
      button?.getAttribute("command") ?? `${button?.getAttribute("popovertargetaction") ?? "toggle"}-popover`;
    const method = command.replace(/-(\w)/, (_, letter: string) => letter.toUpperCase());
    if (/^(showModal|close|requestClose|(show|hide|toggle)Popover)$/.test(method)) target?.[method as "close"]?.();
  }

  private toggle(element: Element, isOpening: boolean): boolean {
    const { window } = this.page;
    const states = { oldState: isOpening ? "closed" : "open", newState: isOpening ? "open" : "closed" };
    const event = (type: string, cancelable: boolean): Event =>
      Object.assign(new window.Event(type, { cancelable }), states);
    if (!element.dispatchEvent(event("beforetoggle", isOpening))) return false;
    this.page.soon("a toggle event", () => element.dispatchEvent(event("toggle", false)));
    return true;
  }

  private addDialogs(): void {
    const { page, modals, focusedBefore } = this;
    const { window } = page;
    const toggle = this.toggle.bind(this);
    function show(dialog: HTMLDialogElement, isModal: boolean): void {
      if (dialog.open && modals.has(dialog) === isModal) return;
      if (dialog.open || (isModal && !dialog.isConnected))
        throw new window.DOMException("The dialog is open already, or is not in a document.", "InvalidStateError");
      if (!toggle(dialog, true)) return;
      dialog.open = true;
      modals.delete(dialog);
      if (isModal) modals.add(dialog);
      focusedBefore.set(dialog, window.document.activeElement as HTMLElement);
      const controls = [...dialog.querySelectorAll<HTMLElement>(FOCUSABLE)].filter(
        (it) => !isDisabled(it) && isVisible(it),
      );
      (controls.find((control) => control.hasAttribute("autofocus")) ?? controls[0])?.focus();
    }
    const methods: Partial<HTMLDialogElement> & ThisType<HTMLDialogElement> = {
      returnValue: "",
      show() {
        show(this, false);
      },
      showModal() {
        show(this, true);
      },
      close(value) {
        if (!this.open) return;
        toggle(this, false);
        [this.open, this.returnValue] = [false, value ?? this.returnValue];
        modals.delete(this);
        focusedBefore.get(this)?.focus();
        page.soon("a close event", () => this.dispatchEvent(new window.Event("close")));
      },
      requestClose(value) {
        if (this.open && this.dispatchEvent(new window.Event("cancel", { cancelable: true }))) this.close(value);
      },
    };
    define(window.HTMLDialogElement.prototype, methods);
  }

  private addPopovers(): void {
    const [{ window }, { popovers }] = [this.page, this];
    const dismissOutside = (element: Element): void => {
      for (const popover of this.dismissible()) if (!popover.contains(element)) popover.hidePopover();
    };
    const set = (popover: HTMLElement, isOpening: boolean): boolean => {
      if (popover.popover === null) throw new window.DOMException("The element is not a popover.", "NotSupportedError");
      if (popovers.has(popover) === isOpening || !this.toggle(popover, isOpening)) return popovers.has(popover);
      if (isOpening && popover.popover !== "manual") dismissOutside(popover);
      popovers[isOpening ? "add" : "delete"](popover);
      return isOpening;
    };
    const methods: Partial<HTMLElement> & ThisType<HTMLElement> = {
      get popover() {
        const value = (this as HTMLElement).getAttribute("popover");
        return value === "" ? "auto" : value;
      },
      set popover(value) {
        if (value === null) (this as HTMLElement).removeAttribute("popover");
        else (this as HTMLElement).setAttribute("popover", value);
      },
      showPopover() {
        set(this, true);
      },
      hidePopover() {
        set(this, false);
      },
      togglePopover(force) {
        return set(this, (typeof force === "object" ? force.force : force) ?? !popovers.has(this));
      },
    };
    define(window.HTMLElement.prototype, methods);
    const onPress = ({ target }: Event): void => {
      if (this.popovers.size === 0) return;
      // A popover's own button toggles it, and would open it again after a dismissal.
      const id = (target as Element).closest("[popovertarget]")?.getAttribute("popovertarget");
      dismissOutside(window.document.getElementById(id ?? "") ?? (target as Element));
    };
    window.addEventListener("pointerdown", onPress, true);
  }
}
