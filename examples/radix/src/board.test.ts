import { app, equal, expect, type Session, test } from "greenroom";
import { tickets } from "../server";

const listed = (s: Session) => s.elements({ role: "listitem" }).map(({ text }) => text);

test("a ticket is added through the dialog", async () => {
  const s = await app("/");
  await s.click({ name: "New ticket" });
  await s.change({ state: "title" }, "The lift is stuck");
  await s.click({ role: "combobox", name: "Priority" });
  await s.click({ role: "option", name: "Urgent" });
  await s.click({ name: "Save" });
  equal([listed(s), s.elements({ role: "dialog" })], [["The lift is stuck (Urgent)"], []]);
});

test("a refusal keeps the dialog open, and the page behind it out of reach", async () => {
  tickets.push({ title: "No heating", priority: "Low" });
  const s = await app("/");
  await s.click({ name: "New ticket" });
  await s.change({ label: "Title" }, "No heating");
  await s.click({ name: "Save" });
  equal(s.elements({ role: "alert" })[0].text, "That ticket exists already.");
  await expect(s.click({ name: "New ticket" })).rejects.toThrow('covered by dialog "What is wrong?"');
  await s.press("Escape");
  equal(s.state.isOpen, false);
});

test("coming back to the tab fetches what is new", async () => {
  const s = await app("/");
  await s.hide();
  tickets.push({ title: "No heating", priority: "Low" });
  await s.show();
  equal(listed(s), ["No heating (Low)"]);
});
