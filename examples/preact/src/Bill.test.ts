import { app, equal, test } from "greenroom";
import { Bill } from "./Bill";

test("the bill is shared, tip included", async () => {
  const s = await app(Bill);
  await s.change({ state: "total" }, 80);
  await s.click({ handler: "addPerson" });
  equal([s.state.people, s.state.share], [2, 44]);
  equal(s.elements("title")[0].text, "44.00 each");
});

test("each person chooses their own tip", async () => {
  const [first, second] = [await app("/"), await app("/")];
  await first.change({ label: "Tip" }, "Generous");
  equal([first.state.tipPercent, second.state.tipPercent], [20, 10]);
});
