// @vitest-environment jsdom
// The ten flows of examples/booking/src/flows.test.ts, as they are written with Testing Library and MSW.
import { cleanup, fireEvent, render, within } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { http } from "msw";
import { setupServer } from "msw/node";
import { StrictMode } from "react";
import { createMemoryRouter, RouterProvider } from "react-router";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { pool } from "./server/database";
import type { Member } from "./shared/types";
import { routes } from "./src/routes";
import * as rows from "./test/rows";

let cookie = "";

// MSW hands each request to the real server, so that both runners do the same work behind the page.
const mocks = setupServer(
  http.all("/api/*", async ({ request }) => {
    const [{ method, url }, body] = [request, (await request.text()) || undefined];
    const headers = { cookie, "content-type": "application/json" };
    return (await import("./server/app")).default.request(url, { method, headers, body });
  }),
);

beforeAll(() => mocks.listen());
afterAll(() => (mocks.close(), pool.end()));
beforeEach(async () => {
  await pool.query("truncate members, sessions, classes, bookings restart identity");
});
afterEach(() => (cleanup(), vi.useRealTimers()));

async function open(path: string, as?: Member) {
  const own = as ? (await (await import("./test/sign-in")).default(as)).cookie : "";
  cookie = own;
  const router = createMemoryRouter(routes, { initialEntries: [path] });
  const { container } = render(
    <StrictMode>
      <RouterProvider router={router} />
    </StrictMode>,
  );
  const [page, user] = [within(container), userEvent.setup()];
  await page.findByRole("navigation");
  return {
    ...page,
    router,
    user,
    click: async (name: string, role = "button") => ((cookie = own), user.click(await page.findByRole(role, { name }))),
    fill: (label: string, value: string) => fireEvent.change(page.getByLabelText(label), { target: { value } }),
    reload: () => ((cookie = own), router.revalidate()),
  };
}

test("a visitor is sent to sign in", async () => {
  await rows.pottery(2);
  const page = await open("/");
  await page.click("Sign in to book", "link");
  await page.findByRole("heading", { name: "Welcome back" });
  expect(page.router.state.location.pathname).toBe("/sign-in");
  await page.router.navigate(-1);
  await page.findByText("2 places left");
});

test("a short password is refused", async () => {
  const page = await open("/sign-in");
  await page.click("I am new here");
  page.fill("Name", "Potter");
  page.fill("Email", "potter@example.com");
  page.fill("Password", "clay");
  await page.click("Create my account");
  expect((await page.findByRole("alert")).textContent).toBe("Choose a password of at least 8 characters.");
});

test("a member books a place, and cancels it", async () => {
  await rows.pottery(2);
  const page = await open("/", await rows.member("potter"));
  await page.click("Book a place");
  await page.findByText("You have a place");
  await page.click("Cancel my place");
  await page.findByText("2 places left");
});

test("a full class has a waiting list", async () => {
  await rows.pottery(1, [await rows.member("potter"), await rows.member("printer")]);
  const page = await open("/", await rows.member("weaver"));
  await page.click("Join the waiting list");
  await page.findByText("You are 2nd in line");
});

// There is one window and one cookie between them, so here the two must take turns.
test("two people compete for the last place", async () => {
  await rows.pottery(1);
  const [first, second] = [await open("/", await rows.member("potter")), await open("/", await rows.member("weaver"))];
  await first.click("Book a place");
  await first.findByText("You have a place");
  await second.click("Book a place");
  await second.findByText("You are 1st in line");
  await first.click("Cancel my place");
  await first.findByText("Join the waiting list");
  await second.reload();
  await second.findByText("You have a place");
});

test("a sign-in that has run out books nothing", async () => {
  await rows.pottery(1);
  const page = await open("/", await rows.member("potter"));
  vi.setSystemTime(Date.now() + 15 * 24 * 60 * 60 * 1000);
  await page.click("Book a place");
  expect((await page.findByRole("alert")).textContent).toBe("Sign in first.");
});

test("a member signs out", async () => {
  const page = await open("/", await rows.member("potter"));
  await page.click("Sign out");
  await page.findByRole("link", { name: "Sign in" });
});

test("the admin's page is closed to members", async () => {
  const page = await open("/admin", await rows.member("potter"));
  await page.findByRole("heading", { name: "Only admins can do that." });
});

test("an admin adds a class", async () => {
  const page = await open("/admin", await rows.member("keeper", "admin"));
  page.fill("Title", "Linocut");
  page.fill("Room", "Print room");
  page.fill("Starts", "2099-03-02T18:30");
  await page.click("Add the class");
  await page.findByRole("article", { name: "Linocut" });
  await page.click("Classes", "link");
  await page.findByText("8 places left");
});

test("a new place goes to the first in line", async () => {
  await rows.pottery(1, [await rows.member("potter"), await rows.member("weaver")]);
  const page = await open("/admin", await rows.member("keeper", "admin"));
  await page.click("Add a place");
  await page.findByRole("heading", { name: "Booked, 2 of 2" });
});
