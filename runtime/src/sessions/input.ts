// What a person's hands do to a page, as the events that a browser would send.
import { userEvent, type UserEvent } from "@testing-library/user-event";
import type * as api from "greenroom";
import { collapse, describe } from "./describe";
import { hiddenBy, isDisabled } from "./dom/visibility";
import { errorOf } from "./kit";
import type { Page } from "./page";

const CHORD =
  /^((?:(?:Control|Ctrl|Shift|Alt|Meta)\+)*)(Enter|Escape|Tab|Backspace|Delete|Space|Home|End|Insert|Page(?:Up|Down)|Arrow(?:Up|Down|Left|Right)|F\d\d?|.)$/;
const UNTYPED = ["button", "submit", "reset", "image"];

/** Takes `Shift+Tab` as well as Testing Library's own `{Shift>}{Tab}{/Shift}`. */
function keystrokes(keys: string): string {
  const [, held, key] = CHORD.exec(keys) ?? [];
  if (key === undefined) return keys;
  const modifiers = held.replace("Ctrl", "Control").split("+").slice(0, -1);
  const stroke = key === "Space" ? " " : key.length > 1 ? `{${key}}` : key.replace(/[{[]/, "$&$&");
  return [...modifiers.map((name) => `{${name}>}`), stroke, ...modifiers.map((name) => `{/${name}}`)].join("");
}

const isSubmitButton = (element: Element): boolean => ["submit", "image"].includes((element as HTMLInputElement).type);

export const submitButtonOf = (form: HTMLFormElement): HTMLElement | undefined =>
  [...form.elements].find((it) => isSubmitButton(it) && !hiddenBy(it)) as HTMLElement | undefined;

export class Hands {
  private own?: UserEvent;

  constructor(private readonly page: Page) {}

  /** Setting it up also gives the window a clipboard. */
  get user(): UserEvent {
    // Whether an element can be reached has been checked already, and with a better message.
    return (this.own ??= userEvent.setup({ document: this.page.window.document, delay: null, pointerEventsCheck: 0 }));
  }

  async click(element: HTMLElement): Promise<void> {
    if (isDisabled(element)) return;
    this.page.observers.reveal(element);
    const select = element.localName === "option" && element.closest("select");
    await (select ? this.user.selectOptions(select, element) : this.user.click(element));
  }

  press(keys: string): Promise<unknown> {
    return this.user.keyboard(keystrokes(keys));
  }

  blur(element: HTMLElement): void {
    element.focus();
    element.blur();
  }

  submit(element: HTMLElement): void {
    const form = (element as HTMLInputElement).form ?? element.closest("form");
    if (!form) throw errorOf({ message: `cannot submit ${describe(element)}: it is not in a form` });
    // As Enter does, this goes through the form's first button, and so is stopped by a disabled one.
    const button = isSubmitButton(element) ? element : submitButtonOf(form);
    if (!button || !isDisabled(button)) form.requestSubmit(button);
  }

  async change(element: HTMLElement, value: api.FieldValue): Promise<void> {
    const field = element as HTMLInputElement;
    const refuse = (reason: string, hint: string): Error =>
      errorOf({ message: `cannot change ${describe(element)}: ${reason}`, hint });
    if (isDisabled(element) || field.readOnly) return;
    this.page.observers.reveal(element);
    if (element.localName === "select") return this.choose(element as HTMLSelectElement, [value].flat().map(String));
    if (field.type === "file") return this.user.upload(element, value as File);
    if (field.type === "checkbox" || field.type === "radio" || element.hasAttribute("aria-checked")) {
      if (typeof value !== "boolean") throw refuse(`it is checked or not, and cannot be ${value}`, "pass a boolean");
      if (field.type === "radio" && field.checked && !value)
        throw refuse("it is chosen", "choose another of its group");
      if ((field.checked ?? element.getAttribute("aria-checked") === "true") !== value) await this.user.click(element);
    } else if (element.localName === "textarea" || (element.localName === "input" && !UNTYPED.includes(field.type))) {
      this.fill(field, String(value));
    } else if (["", "true", "plaintext-only"].includes(element.getAttribute("contenteditable") ?? "false")) {
      await this.user.clear(element);
      await this.user.paste(String(value));
    } else throw refuse("it is not a field", "for a control that opens a list, click it and then an option");
  }

  /** One edit, as when text is pasted over the old. */
  private fill(field: HTMLInputElement, text: string): void {
    const { window } = this.page;
    const data = field.maxLength >= 0 ? text.slice(0, field.maxLength) : text;
    const edit = { bubbles: true, composed: true, data, inputType: data ? "insertText" : "deleteContentBackward" };
    field.focus();
    if (!field.dispatchEvent(new window.InputEvent("beforeinput", { ...edit, cancelable: true }))) return;
    // React and user-event each watch the field's own `value`, and would take this for the app's doing.
    Reflect.set(Object.getPrototypeOf(field), "value", data, field);
    for (const key of Object.getOwnPropertySymbols(field))
      if (key.description?.includes("in UI")) Reflect.deleteProperty(field, key);
    if (data && !field.value) throw errorOf({ message: `a field of type ${field.type} cannot hold "${data}"` });
    field.dispatchEvent(new window.InputEvent("input", edit));
    field.dispatchEvent(new window.Event("change", { bubbles: true }));
  }

  private choose(select: HTMLSelectElement, wanted: string[]): void {
    const options = [...select.options];
    const chosen = wanted.map((text) => {
      const option = options.find((it) => it.value === text) ?? options.find((it) => collapse(it.text) === text);
      if (option && !isDisabled(option)) return option;
      const hint = `it offers ${options.flatMap((it) => (isDisabled(it) ? [] : [`"${it.text}"`])).join(", ")}`;
      throw errorOf({ message: `cannot change ${describe(select)}: "${text}" is not on offer`, hint });
    });
    select.focus();
    for (const option of select.multiple ? options : chosen) option.selected = chosen.includes(option);
    for (const type of ["input", "change"]) select.dispatchEvent(new this.page.window.Event(type, { bubbles: true }));
  }
}
