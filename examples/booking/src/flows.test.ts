import { app, assert, clock, equal, type Session, test } from "greenroom";
import { member, pottery } from "../test/rows";

const DAY = 24 * 60 * 60 * 1000;
const texts = (s: Session, role: string) => s.elements({ role }).map(({ text }) => text);

test("a visitor is sent to sign in", async () => {
  clock.set("2030-03-01");
  await pottery(2);
  const s = await app("/");
  await s.click({ name: "Sign in to book" });
  equal([s.path, texts(s, "heading")], ["/sign-in", ["Welcome back"]]);
  await s.back();
  assert(s.html().includes("2 places left"));
});

test("a short password is refused", async () => {
  const s = await app("/sign-in");
  await s.click({ name: "I am new here" });
  await s.change({ label: "Name" }, "Potter");
  await s.change({ label: "Email" }, "potter@example.com");
  await s.change({ label: "Password" }, "clay");
  await s.press("Enter");
  equal(texts(s, "alert"), ["Choose a password of at least 8 characters."]);
  equal(s.stateOf("SignIn").pending, false);
});

test("a member books a place, and cancels it", async () => {
  clock.set("2030-03-01");
  await pottery(2);
  const s = await app("/", { as: await member("potter") });
  await s.click({ handler: "book" });
  equal(texts(s, "status"), ["You have a place"]);
  await s.click({ handler: "cancel" });
  assert(s.html().includes("2 places left"));
});

test("a full class has a waiting list", async () => {
  clock.set("2030-03-01");
  await pottery(1, [await member("potter"), await member("printer")]);
  const s = await app("/", { as: await member("weaver") });
  await s.click({ name: "Join the waiting list" });
  equal(texts(s, "status"), ["You are 2nd in line"]);
});

test("two people compete for the last place", async () => {
  clock.set("2030-03-01");
  await pottery(1);
  const [first, second] = [
    await app("/", { as: await member("potter") }),
    await app("/", { as: await member("weaver") }),
  ];
  await Promise.all([first.click({ name: "Book a place" }), second.click({ name: "Book a place" })]);
  equal([texts(first, "status"), texts(second, "status")], [["You have a place"], ["You are 1st in line"]]);

  await first.click({ name: "Cancel my place" });
  await second.reload();
  equal(texts(second, "status"), ["You have a place"]);
});

test("a sign-in that has run out books nothing", async () => {
  clock.set("2030-03-01");
  await pottery(1);
  const s = await app("/", { as: await member("potter") });
  await clock.advance(15 * DAY);
  await s.click({ name: "Book a place" });
  equal(texts(s, "alert"), ["Sign in first."]);
});

test("a member signs out", async () => {
  const s = await app("/", { as: await member("potter") });
  await s.click({ name: "Sign out" });
  equal(texts(s, "link"), ["The Workshop", "Classes", "Sign in"]);
});

test("the admin's page is closed to members", async () => {
  const s = await app("/admin", { as: await member("potter") });
  equal(texts(s, "heading"), ["Only admins can do that."]);
});

test("an admin adds a class", async () => {
  const s = await app("/admin", { as: await member("keeper", "admin") });
  await s.change({ label: "Title" }, "Linocut");
  await s.change({ label: "Room" }, "Print room");
  await s.change({ label: "Starts" }, "2099-03-02T18:30");
  await s.click({ name: "Add the class" });
  await s.click({ role: "link", name: "Classes" });
  equal(s.elements({ text: "8 places left", within: { role: "article", name: "Linocut" } }).length, 1);
});

test("a new place goes to the first in line", async () => {
  clock.set("2030-03-01");
  await pottery(1, [await member("potter"), await member("weaver")]);
  const s = await app("/admin", { as: await member("keeper", "admin") });
  await s.click({ name: "Add a place" });
  equal(
    s.elements("h3").map(({ text }) => text),
    ["Booked, 2 of 2", "Waiting"],
  );
});
