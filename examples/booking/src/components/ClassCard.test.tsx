// @vitest-environment jsdom
// An ordinary Vitest file. It runs unchanged under either runner.
import { cleanup, render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { MemoryRouter } from "react-router";
import { afterEach, describe, expect, it, vi } from "vitest";
import type { Listing } from "../../shared/types";
import * as api from "../api";
import { ClassCard } from "./ClassCard";

vi.mock("../api", () => ({ book: vi.fn(), cancel: vi.fn() }));

const pottery: Listing = {
  id: 7,
  title: "Pottery",
  room: "Clay room",
  startsAt: "2030-05-01T18:00:00Z",
  capacity: 2,
  booked: 1,
  waiting: 0,
  standing: { kind: "none" },
};

function show(changes: Partial<Listing> = {}, signedIn = true) {
  const onChange = vi.fn(async () => {});
  render(<ClassCard listing={{ ...pottery, ...changes }} signedIn={signedIn} onChange={onChange} />, {
    wrapper: MemoryRouter,
  });
  return onChange;
}

afterEach(() => {
  cleanup();
  vi.resetAllMocks();
});

describe("ClassCard", () => {
  it("books a free place", async () => {
    vi.mocked(api.book).mockResolvedValue(pottery);
    const onChange = show();
    await userEvent.click(screen.getByRole("button", { name: "Book a place" }));
    expect(api.book).toHaveBeenCalledWith(7);
    expect(onChange).toHaveBeenCalledOnce();
  });

  it("offers the waiting list once the class is full", () => {
    show({ booked: 2 });
    expect(screen.getByRole("button").textContent).toBe("Join the waiting list");
  });

  it("tells someone waiting where they stand", () => {
    show({ booked: 2, waiting: 3, standing: { kind: "waiting", position: 2 } });
    expect(screen.getByRole("status").textContent).toBe("You are 2nd in line");
  });

  it("shows why the server refused", async () => {
    vi.mocked(api.cancel).mockRejectedValue(new Error("This class has already started."));
    const onChange = show({ standing: { kind: "booked" } });
    await userEvent.click(screen.getByRole("button", { name: "Cancel my place" }));
    expect((await screen.findByRole("alert")).textContent).toBe("This class has already started.");
    expect(onChange).not.toHaveBeenCalled();
  });

  it("sends a visitor to sign in", () => {
    show({}, false);
    expect(screen.getByRole("link").getAttribute("href")).toBe("/sign-in");
  });
});
