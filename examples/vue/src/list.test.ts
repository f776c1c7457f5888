import { app, equal, test } from "greenroom";
import List from "./List.vue";

test("an item is added and ticked off", async () => {
  const s = await app(List, { props: { shop: "Market" } });
  await s.change({ state: "draft" }, " Leeks ");
  await s.submit({ handler: "add" });
  equal([s.state.items, s.state.draft, s.state.remaining], [[{ name: "Leeks", isBought: false }], "", 1]);
  await s.change({ label: "Leeks" }, true);
  equal(s.elements({ role: "status" })[0].text, "0 to buy");
});

test("a list outlasts a reload", async () => {
  const s = await app("/");
  await s.click({ role: "link", name: "Bakery" });
  await s.change({ label: "Item" }, "Rye");
  await s.press("Enter");
  await s.reload();
  equal([s.path, s.state.remaining], ["/lists/Bakery", 1]);
  await s.back();
  equal(s.elements("h1")[0].text, "Shops");
});
