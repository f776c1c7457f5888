import { app, clock, equal, test } from "greenroom";
import { Timer } from "./Timer";

test("it counts down as the clock moves", async () => {
  const s = await app(Timer);
  await s.change({ state: "minutes" }, 2);
  await s.click({ handler: "start" });
  await clock.advance(45_000);
  equal([s.state.seconds, s.state.isRunning, s.state.isDone], [75, true, false]);
  await clock.advance(75_000);
  equal(s.elements({ role: "alert" })[0].text, "Time is up");
});

test("closing the page stops it", async () => {
  const s = await app("/");
  await s.click({ name: "Start" });
  equal(
    s.leaks().map(({ what }) => what),
    ["setInterval of 1000 ms"],
  );
  await s.dispose();
  equal(s.leaks(), []);
});
