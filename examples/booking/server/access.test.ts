// Who may do what. Each child is a savepoint, so every one finds the same rows and none cleans up.
import { clock, equal, sql, test } from "greenroom";
import type { Listing } from "../shared/types";
import { member, pottery } from "../test/rows";
import { signedIn, visitor } from "../test/visitor";

const linocut = { title: "Linocut", room: "Print room", startsAt: "2030-06-01T18:00:00Z", capacity: 4 };

const RULES = [
  { method: "GET", path: "/classes", visitor: 200, member: 200, admin: 200 },
  { method: "PUT", path: "/classes/1/booking", visitor: 401, member: 200, admin: 200 },
  { method: "DELETE", path: "/classes/1/booking", visitor: 401, member: 200, admin: 200 },
  { method: "GET", path: "/admin/classes", visitor: 401, member: 403, admin: 200 },
  { method: "POST", path: "/admin/classes", body: linocut, visitor: 401, member: 403, admin: 201 },
  { method: "PATCH", path: "/admin/classes/1", body: { capacity: 9 }, visitor: 401, member: 403, admin: 200 },
];

const everything = () => sql`select * from classes left join bookings on class_id = id order by id, turn`.all();

test("who may do what", async () => {
  clock.set("2030-05-01");
  await pottery(1, [await member("potter")]);
  const people = { visitor: visitor(), member: await signedIn("member"), admin: await signedIn("admin", "admin") };
  const before = everything();

  for (const rule of RULES) {
    for (const who of ["visitor", "member", "admin"] as const) {
      test(`${rule.method} ${rule.path} gives the ${who} ${rule[who]}`, async () => {
        equal((await people[who](rule.method, rule.path, rule.body)).status, rule[who]);
        if (rule[who] >= 400) equal(everything(), before);
      });
    }
  }

  test("a member cancels only their own place", async () => {
    await people.member("DELETE", "/classes/1/booking");
    equal(everything(), before);
  });

  test("an admin who is made a member loses the admin routes at once", async () => {
    sql("update members set role = 'member' where name = 'admin'");
    equal((await people.admin("GET", "/admin/classes")).status, 403);
  });
});

test("the last place", () => {
  // Where no Postgres is installed the tests get PGlite, whose one connection cannot race.
  const { lite } = sql<{ lite: boolean }>`select version() like '%PGlite%' as lite`.firstOrThrow();

  (lite ? test.skip : test)("goes to one of eight people who really race", { commits: true }, async () => {
    clock.set("2030-05-01");
    await pottery(1);
    const people = await Promise.all(Array.from({ length: 8 }, (_, index) => signedIn(`member${index}`)));
    const answers = await Promise.all(people.map((person) => person<Listing>("PUT", "/classes/1/booking")));

    equal(answers.filter(({ body }) => body.standing.kind === "booked").length, 1);
    equal(sql<{ n: number }>`select count(*)::int as n from bookings`.firstOrThrow().n, 8);
  });
});
