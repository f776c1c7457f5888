// Throwaway apps with JSON suites, and short ways to write their steps.
import assert from "node:assert/strict";
import fs from "node:fs";
import { site } from "./sessions.mjs";

const COMPILERS = {
  5: "../packages/typescript/node_modules/typescript-5",
  6: "../packages/typescript/node_modules/typescript-6",
  7: "../../node_modules/typescript",
};

/** A project that has this major version of TypeScript. */
export function typed(t, files, version = 7) {
  const app = site(t, files);
  fs.mkdirSync(app.path("node_modules"));
  fs.symlinkSync(new URL(COMPILERS[version], import.meta.url), app.path("node_modules/typescript"));
  return app;
}

/** `cases` gives each case by its name, as its steps or as all its fields. Each mock and step gets one line. */
export function suite(view, cases) {
  const list = (name, entries) => `"${name}": [\n${entries.map((entry) => JSON.stringify(entry)).join(",\n")}\n]`;
  const all = Object.entries(cases).map(([name, given]) => {
    const { steps, mocks, ...rest } = Array.isArray(given) ? { steps: given } : given;
    const parts = [JSON.stringify({ name, ...rest }).slice(0, -1), mocks && list("mocks", mocks), list("steps", steps)];
    return `${parts.filter(Boolean).join(",\n")}}`;
  });
  const head = JSON.stringify({ format: "acore-application-test/v1", name: "Suite", view }).slice(0, -1);
  return `${head}, "cases": [\n${all.join(",\n")}\n]}\n`;
}

export const click = (name) => ({ do: "click", query: { name } });
export const shows = (text, count = 1) => ({ do: "expect", query: { role: "text", text }, count });
export const advance = (ms) => ({ do: "advance", ms });
export const requests = (operation, count, rest) => ({ do: "expect_requests", operation, count, ...rest });
export const CLEAN = [{ do: "dispose" }, { do: "expect_clean" }];

/** The line of a file that holds `text`, as a stack would name it. */
export function lineOf(app, file, text) {
  const index = app
    .read(file)
    .split("\n")
    .findIndex((line) => line.includes(text));
  assert.notEqual(index, -1, `${file} does not hold ${text}`);
  return new RegExp(`${file}:${index + 1}:`);
}
