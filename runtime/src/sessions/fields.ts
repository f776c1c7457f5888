// Edits to fields, as their events. A session and the browser that follows it both make them this way.

type Field = HTMLInputElement | HTMLTextAreaElement;

const windowOf = (element: Element) => element.ownerDocument.defaultView as Window & typeof globalThis;

/** One edit, as when text is pasted over the old. Returns false if the field cannot hold the text. */
export function typeInto(field: Field, text: string): boolean {
  const window = windowOf(field);
  const data = field.maxLength >= 0 ? text.slice(0, field.maxLength) : text;
  const edit = { bubbles: true, composed: true, data, inputType: data ? "insertText" : "deleteContentBackward" };
  field.focus();
  if (field.isContentEditable) {
    window.getSelection()?.selectAllChildren(field);
    return field.ownerDocument.execCommand("insertText", false, text);
  }
  if (!field.dispatchEvent(new window.InputEvent("beforeinput", { ...edit, cancelable: true }))) return true;
  // React and user-event each watch the field's own `value`, and would take this for the app's doing.
  Reflect.set(Object.getPrototypeOf(field), "value", data, field);
  for (const key of Object.getOwnPropertySymbols(field))
    if (key.description?.includes("in UI")) Reflect.deleteProperty(field, key);
  if (data && !field.value) return false;
  field.dispatchEvent(new window.InputEvent("input", edit));
  field.dispatchEvent(new window.Event("change", { bubbles: true }));
  return true;
}

export function pick(select: HTMLSelectElement, indices: number[]): void {
  select.focus();
  [...select.options].forEach((option, at) => {
    if (select.multiple || indices.includes(at)) option.selected = indices.includes(at);
  });
  for (const type of ["input", "change"]) select.dispatchEvent(new (windowOf(select).Event)(type, { bubbles: true }));
}
