// Throwaway projects, and the real program run on them.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const PROGRAM = fileURLToPath(new URL("../../target/release/greenroom", import.meta.url));
const PACKAGES = fileURLToPath(new URL("../packages", import.meta.url));

/**
 * Makes a project of `files`, which is removed when the test ends. It can import what
 * `tests/packages/<packages>/package.json` lists.
 */
export function project(t, files, { packages = "current", name = "app" } = {}) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "greenroom-test-")));
  fs.symlinkSync(path.join(PACKAGES, packages, "node_modules"), path.join(home, "node_modules"));
  const app = new Project(path.join(home, name));
  app.write({ "package.json": '{ "type": "module" }', ...files });
  t.after(() => {
    app.command(["stop"]);
    fs.rmSync(home, { recursive: true, force: true });
  });
  return app;
}

/** The files in `tests/<name>.txt`, where each line `-- path --` starts one. */
export function archive(name) {
  const [, ...parts] = fs.readFileSync(new URL(`../${name}.txt`, import.meta.url), "utf8").split(/^-- (.+) --\n/m);
  return Object.fromEntries(parts.flatMap((part, at) => (at % 2 ? [] : [[part, parts[at + 1]]])));
}

class Project {
  env = { ...process.env, CI: undefined, NODE_TEST_CONTEXT: undefined, FORCE_COLOR: undefined, NO_COLOR: "1" };

  constructor(root) {
    this.root = root;
  }

  path(file) {
    return path.join(this.root, file);
  }

  write(files) {
    for (const [file, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
      fs.writeFileSync(this.path(file), text);
    }
  }

  read(file) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  remove(file) {
    fs.rmSync(this.path(file), { recursive: true });
  }

  edit(file, before, after) {
    assert.ok(this.read(file).includes(before), `${file} does not hold ${before}`);
    this.write({ [file]: this.read(file).replace(before, () => after) });
  }

  /** Runs the program to its end. Its output has the project's path and all times masked. */
  command(args, env = {}) {
    const options = {
      cwd: this.root,
      env: { ...this.env, ...env },
      encoding: "utf8",
      timeout: 120_000,
      maxBuffer: 1 << 28,
    };
    const { status, stdout, stderr } = spawnSync(PROGRAM, args, options);
    const output = `${stdout}${stderr}`.replaceAll(`${this.root}/`, "").replace(/\b\d+(\.\d+)? ?m?s\b/g, "<time>");
    return { status, stdout, output };
  }

  /** Starts the program, for tests that act on it while it runs. */
  start(args, env = {}) {
    return spawn(PROGRAM, args, { cwd: this.root, env: { ...this.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  }

  /** `greenroom test`, as data: each test's status by its title, and the titles of those that really ran. */
  test(args = [], env = {}) {
    const { status, stdout, output } = this.command(["test", "--reporter", "json", ...args], env);
    const report = stdout ? JSON.parse(stdout) : { testResults: [], errors: [] };
    const tests = report.testResults.flatMap((file) => file.assertionResults);
    const messages = [
      ...report.errors,
      ...report.testResults.map((file) => file.message),
      ...tests.flatMap((test) => test.failureMessages),
    ];
    return {
      status,
      report,
      verdicts: Object.fromEntries(tests.map((test) => [test.title, test.status])),
      ran: tests.flatMap((test) => (test.reused ? [] : [test.title])).sort(),
      messages: stdout ? messages.filter(Boolean).join("\n").replaceAll(`${this.root}/`, "") : output,
    };
  }

  /** Asserts that exactly `count` tests are reported, and that all pass. */
  green(count, args = [], env = {}) {
    const run = this.test(args, env);
    assert.equal(run.status, 0, run.messages);
    assert.deepEqual([run.report.numPassedTests, run.report.numTotalTests], [count, count]);
    return run;
  }
}
