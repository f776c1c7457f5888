// What a person's hands do to a page, as the events that a browser would send.
import { userEvent, type UserEvent } from "@testing-library/user-event";
import type * as api from "greenroom";
import { pathOf } from "../browser/outline";
import { collapse, describe } from "./describe";
import { isDisabled, isVisible } from "./dom/visibility";
import { pick, typeInto } from "./fields";
import { errorOf, inside } from "./kit";
import type { Page } from "./page";
import type { Twin } from "./served";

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
  [...form.elements].find((it) => isSubmitButton(it) && isVisible(it)) as HTMLElement | undefined;

export class Hands {
  /** What the pointer was last over. */
  hovered?: Element;
  /** Whether the pointer was used after the keyboard, so that focus needs no ring. */
  isPointing = false;
  readonly edited = new Set<Element>();
  private own?: UserEvent;

  constructor(private readonly page: Page) {}

  watch(): void {
    const on = (type: string, listener: (target: Element) => unknown): void =>
      this.page.window.addEventListener(type, ({ target }) => listener(target as Element), true);
    on("pointerover", (target) => (this.hovered = target));
    on("pointerdown", () => (this.isPointing = true));
    on("keydown", () => (this.isPointing = false));
    on("change", (target) => this.edited.add(target));
  }

  /** Setting it up also gives the window a clipboard. */
  get user(): UserEvent {
    // Whether an element can be reached has been checked already, and with a better message.
    return (this.own ??= userEvent.setup({ document: this.page.window.document, delay: null, pointerEventsCheck: 0 }));
  }

  async click(element: HTMLElement): Promise<void> {
    if (isDisabled(element)) return;
    this.page.scrolling.reveal(element);
    const select = element.localName === "option" && element.closest("select");
    const path = select && this.twin ? pathOf(select) : [];
    if (!select) return this.pointAndClick(element);
    await this.user.selectOptions(select, element);
    this.twin?.note({ kind: "choose", path, indices: [...select.selectedOptions].map(({ index }) => index) });
  }

  hover(element: HTMLElement): Promise<void> {
    this.page.scrolling.reveal(element);
    this.twin?.note({ kind: "hover", path: pathOf(element) });
    return this.user.hover(element);
  }

  press(keys: string): Promise<unknown> {
    const { window } = this.page;
    const note = ({ key, type }: KeyboardEvent): void =>
      this.twin?.note({ kind: "key", key, isDown: type === "keydown" });
    // The browser is given the keys that the notation came to.
    const types = this.twin ? (["keydown", "keyup"] as const) : [];
    for (const type of types) window.addEventListener(type, note, true);
    return this.user
      .keyboard(keystrokes(keys))
      .finally(() => types.forEach((type) => window.removeEventListener(type, note, true)));
  }

  blur(element: HTMLElement): void {
    this.twin?.note({ kind: "blur", path: pathOf(element) });
    element.focus();
    element.blur();
  }

  submit(element: HTMLElement): void {
    const form = (element as HTMLInputElement).form ?? element.closest("form");
    if (!form) throw errorOf({ message: `cannot submit ${describe(element)}: it is not in a form` });
    // As Enter does, this goes through the form's first button, and so is stopped by a disabled one.
    const button = isSubmitButton(element) ? element : submitButtonOf(form);
    if (button && isDisabled(button)) return;
    this.twin?.note({ kind: "submit", path: pathOf(button ?? form) });
    form.requestSubmit(button);
  }

  async change(element: HTMLElement, value: api.FieldValue): Promise<void> {
    const field = element as HTMLInputElement;
    const refuse = (reason: string, hint: string): Error =>
      errorOf({ message: `cannot change ${describe(element)}: ${reason}`, hint });
    if (isDisabled(element) || field.readOnly) return;
    this.page.scrolling.reveal(element);
    if (element.localName === "select") return this.choose(element as HTMLSelectElement, [value].flat().map(String));
    if (field.type === "file") return this.upload(element, [value].flat() as File[]);
    if (field.type === "checkbox" || field.type === "radio" || element.hasAttribute("aria-checked")) {
      if (typeof value !== "boolean") throw refuse(`it is checked or not, and cannot be ${value}`, "pass a boolean");
      if (field.type === "radio" && field.checked && !value)
        throw refuse("it is chosen", "choose another of its group");
      if ((field.checked ?? element.getAttribute("aria-checked") === "true") !== value) {
        this.twin?.note({ kind: "check", path: pathOf(element) });
        await this.user.click(element);
      }
    } else if (element.localName === "textarea" || (element.localName === "input" && !UNTYPED.includes(field.type))) {
      this.twin?.note({ kind: "type", path: pathOf(element), text: String(value) });
      if (!typeInto(field, String(value)))
        throw errorOf({ message: `a field of type ${field.type} cannot hold "${value}"` });
    } else if (["", "true", "plaintext-only"].includes(element.getAttribute("contenteditable") ?? "false")) {
      this.twin?.note({ kind: "type", path: pathOf(element), text: String(value) });
      await this.user.clear(element);
      await this.user.paste(String(value));
    } else throw refuse("it is not a field", "for a control that opens a list, click it and then an option");
  }

  private get twin(): Twin | undefined {
    return this.page.tab.twin;
  }

  private pointAndClick(element: HTMLElement): Promise<void> {
    this.twin?.note({ kind: "click", path: pathOf(element) });
    return this.user.click(element);
  }

  private async upload(field: HTMLElement, files: File[]): Promise<void> {
    const bytesOf = async (file: File): Promise<Buffer> =>
      file.arrayBuffer ? Buffer.from(await file.arrayBuffer()) : inside<{ _buffer: Buffer }>(file)._buffer;
    const sent = async (file: File) => ({
      name: file.name,
      mimeType: file.type,
      base64: (await bytesOf(file)).toString("base64"),
    });
    this.twin?.note({ kind: "upload", path: pathOf(field), files: await Promise.all(files.map(sent)) });
    return this.user.upload(field, files);
  }

  private choose(select: HTMLSelectElement, wanted: string[]): void {
    const options = [...select.options];
    const chosen = wanted.map((text) => {
      const option = options.find((it) => it.value === text) ?? options.find((it) => collapse(it.text) === text);
      if (option && !isDisabled(option)) return option;
      const hint = `it offers ${options.flatMap((it) => (isDisabled(it) ? [] : [`"${it.text}"`])).join(", ")}`;
      throw errorOf({ message: `cannot change ${describe(select)}: "${text}" is not on offer`, hint });
    });
    const indices = chosen.map(({ index }) => index);
    this.twin?.note({ kind: "choose", path: pathOf(select), indices });
    pick(select, indices);
  }
}
