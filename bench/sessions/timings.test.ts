// Times a warm session in the booking example, and prints the samples for `sessions.mjs`.
import { app, assert, clock, type Result, type Session, test } from "greenroom";
import { member, pottery } from "./test/rows";

const [WARM_UP, SAMPLES] = [30, 100];
// The test's clock stands still, and this one is taken before it starts.
const realNow = process.hrtime.bigint;

/** `after` is not timed. */
async function sample<T>(
  name: string,
  work: (turn: number) => Promise<T>,
  after: (result: T) => unknown,
): Promise<void> {
  const times: number[] = [];
  for (let turn = 0; turn < WARM_UP + SAMPLES; turn++) {
    const started = realNow();
    const result = await work(turn);
    times.push(Number(realNow() - started) / 1e6);
    await after(result);
  }
  console.log(`timing ${JSON.stringify([name, times.slice(WARM_UP)])}`);
}

test("timings", { timeout: 120_000 }, async () => {
  clock.set("2030-03-01");
  await pottery(2);
  const as = await member("potter");
  const [form, classes] = [await app("/sign-in"), await app("/", { as })];
  const succeeded = ({ ok }: Result) => assert(ok);
  const toggle = (turn: number) => form.click({ name: turn % 2 ? "I have an account" : "I am new here" });
  const book = (turn: number) => classes.click({ name: turn % 2 ? "Cancel my place" : "Book a place" });
  const close = (s: Session) => (assert(s.html().includes("Book a place")), s.dispose());
  await sample("A click that changes state", toggle, succeeded);
  await sample("A click that makes three requests", book, succeeded);
  await sample(
    "The first of those clicks, and then a box",
    async (turn) => (await toggle(turn), form.box("h1")),
    ({ width }) => assert(width > 0),
  );
  await sample("Whether a page fits another width", async (turn) => classes.fits(390 + turn), assert);
  await sample(
    "A whole computed style",
    async (turn) => classes.style(turn % 2 ? "h1" : "main"),
    ({ color }) => assert(color),
  );
  await sample("Opening the app, signed in", () => app("/", { as }), close);
});
