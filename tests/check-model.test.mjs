// What the model sees: nothing of a refactor, each edit, and each hazard at its line.
import assert from "node:assert/strict";
import test from "node:test";
import { check } from "./support/check.mjs";
import { archive, project } from "./support/project.mjs";

const CHOICE = /⟦(.*?)¦(.*?)⟧/gs;
const mapValues = (files, change) => Object.fromEntries(Object.entries(files).map(([name, it]) => [name, change(it)]));
const folderOf = (file) => file.split("/")[0];

test("refactors show nothing", (t) => {
  const files = archive("check/refactors");
  const app = project(
    t,
    mapValues(files, (text) => text.replaceAll(CHOICE, "$1")),
  );
  assert.equal(check(app, "--only", "baseline").baseline.standing, "recorded");
  app.write(mapValues(files, (text) => text.replaceAll(CHOICE, "$2")));
  const { status, output } = app.command(["check", "--only", "baseline"]);
  assert.equal(status, 0, output);
});

test("each small edit shows", (t) => {
  const files = Object.entries(archive("check/edits"));
  const edits = files.flatMap(([file, text]) => [...text.matchAll(CHOICE)].map((match) => ({ file, match })));
  const app = project(t, {});
  const write = (isEdited) =>
    edits.forEach(({ file, match }, number) => {
      for (const [name, text] of files.filter(([other]) => folderOf(other) === folderOf(file))) {
        const choose = (_, before, after, at) => (isEdited && name === file && at === match.index ? after : before);
        app.write({ [`${number}/${name}`]: text.replaceAll(CHOICE, choose) });
      }
    });
  write(false);
  assert.equal(check(app, "--only", "baseline").ok, true);
  write(true);
  const shown = new Set(check(app, "--only", "baseline").baseline.changed.map(({ file }) => Number(folderOf(file))));
  const missed = edits.filter((_, number) => !shown.has(number)).map(({ file, match }) => `${file}: ${match[0]}`);
  assert.deepEqual(missed, []);
});

test("hazards are found at their lines, and nowhere else", (t) => {
  const files = archive("check/hazards");
  const app = project(
    t,
    mapValues(files, (text) => text.replaceAll(/ \/\/! .*/g, "")),
  );
  const expected = new Map();
  for (const [file, text] of Object.entries(files)) {
    text
      .split("\n")
      .forEach((line, index) => line.includes("//!") && expected.set(`${file}:${index + 1}`, line.split("//! ")[1]));
  }
  const found = check(app, "--only", "hazards").diagnostics.map(({ file, line, message }) => {
    const words = expected.get(`${file}:${line}`);
    return [`${file}:${line}`, words && message.includes(words) ? words : message];
  });
  assert.deepEqual(new Map(found), expected);
});
