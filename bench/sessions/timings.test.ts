// Times a warm session in the booking example, and prints the samples for `sessions.mjs`.
import { app, assert, clock, test } from "greenroom";
import { member, pottery } from "./test/rows";

const [WARM_UP, SAMPLES] = [30, 100];
// The test's clock stands still, and this one is taken before it starts.
const realNow = process.hrtime.bigint;

async function sample(name: string, work: (turn: number) => Promise<unknown>): Promise<void> {
  const times: number[] = [];
  for (let turn = 0; turn < WARM_UP + SAMPLES; turn++) {
    const started = realNow();
    await work(turn);
    times.push(Number(realNow() - started) / 1e6);
  }
  console.log(`timing ${JSON.stringify([name, times.slice(WARM_UP)])}`);
}

test("timings", { timeout: 120_000 }, async () => {
  clock.set("2030-03-01");
  await pottery(2);
  const as = await member("potter");
  const [form, classes] = [await app("/sign-in"), await app("/", { as })];
  await sample("A click that changes state", (turn) =>
    form.click({ name: turn % 2 ? "I have an account" : "I am new here" }),
  );
  await sample("A click that makes three requests", (turn) =>
    classes.click({ name: turn % 2 ? "Cancel my place" : "Book a place" }),
  );
  await sample("Opening the app, signed in, and closing it", async () => {
    const s = await app("/", { as });
    assert(s.html().includes("Book a place"));
    await s.dispose();
  });
});
