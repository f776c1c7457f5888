// Each test runs in a transaction that rolls back: nothing here cleans up.
import { assert, clock, equal, test } from "greenroom";
import type { Listing, Member, Register } from "../shared/types";
import { signedIn, visitor } from "../test/visitor";
import * as store from "./store";

const HOUR = 60 * 60 * 1000;
const MORNING = new Date("2030-05-01T09:00:00Z");
const pottery = { title: "Pottery", room: "Clay room", startsAt: "2030-05-01T18:00:00Z", capacity: 1 };

async function newBookingPath(): Promise<string> {
  return `/classes/${(await store.addClass(pottery)).id}/booking`;
}

test("booking", async () => {
  clock.set(MORNING);
  const [early, late] = [await signedIn("early"), await signedIn("late")];

  test("a cancellation promotes the first person waiting", async () => {
    const booking = await newBookingPath();
    await early("PUT", booking);
    equal((await late<Listing>("PUT", booking)).body.standing, { kind: "waiting", position: 1 });

    await early("DELETE", booking);
    equal((await late<Listing[]>("GET", "/classes")).body[0]?.standing, { kind: "booked" });
  });

  test("two people at once do not both get the last place", async () => {
    const booking = await newBookingPath();
    const answers = await Promise.all([early<Listing>("PUT", booking), late<Listing>("PUT", booking)]);
    equal(answers.map(({ body }) => body.standing.kind).sort(), ["booked", "waiting"]);
  });

  test("needs a member", async () => equal((await visitor()("PUT", await newBookingPath())).status, 401));
  test("needs a class", async () => equal((await early("PUT", "/classes/999/booking")).status, 404));
});

test("a class closes when it starts", async () => {
  clock.set(MORNING);
  const member = await signedIn("member");
  const booking = await newBookingPath();

  await clock.advance(9 * HOUR - 1);
  equal((await member("PUT", booking)).status, 200);

  await clock.advance(1);
  equal(await member("DELETE", booking), { status: 409, body: { error: "This class has already started." } });
  equal((await member("GET", "/classes")).body, []);
});

test("a session lasts two weeks", async () => {
  clock.set(MORNING);
  const member = await signedIn("member");

  await clock.advance(13 * 24 * HOUR);
  assert((await member("GET", "/session")).body !== null);

  await clock.advance(24 * HOUR);
  equal((await member("GET", "/session")).body, null);
});

test("an account", async () => {
  clock.set(MORNING);
  const credentials = { email: "new@example.com", password: "long enough" };
  const created = await visitor()<Member>("POST", "/members", { ...credentials, name: "New", role: "admin" });

  test("cannot choose its own role", () => equal(created.body.role, "member"));

  test("signs in and out", async () => {
    const browser = visitor();
    await browser("POST", "/session", credentials);
    equal((await browser("GET", "/session")).body, created.body);

    await browser("DELETE", "/session");
    equal((await browser("GET", "/session")).body, null);
  });

  test("refuses a wrong password", async () => {
    equal((await visitor()("POST", "/session", { ...credentials, password: "a guess" })).status, 401);
  });
});

test("the admin routes", async () => {
  clock.set(MORNING);
  const [admin, member] = [await signedIn("admin", "admin"), await signedIn("member")];

  test("are closed to members", async () => equal((await member("GET", "/admin/classes")).status, 403));

  test("refuse a class in the past", async () => {
    const answer = await admin("POST", "/admin/classes", { ...pottery, startsAt: "2030-04-30T18:00:00Z" });
    equal(answer, { status: 400, body: { error: "Choose a time in the future." } });
  });

  test("give a new place to the person waiting", async () => {
    const { id } = (await admin<Register>("POST", "/admin/classes", pottery)).body;
    await admin("PUT", `/classes/${id}/booking`);
    await member("PUT", `/classes/${id}/booking`);

    const { body } = await admin<Register>("PATCH", `/admin/classes/${id}`, { capacity: 2 });
    equal(
      body.booked.map(({ name }) => name),
      ["admin", "member"],
    );
    equal(body.waiting, []);
  });
});
