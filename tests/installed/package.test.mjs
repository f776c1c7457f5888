// The package as users install it. Packing bundles the runtime afresh, so no other test may run meanwhile.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { PROGRAM } from "../support/project.mjs";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const PNPM = fileURLToPath(new URL("node_modules/.bin/pnpm", import.meta.url));
const HOME = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "greenroom-package-")));
const QUIET = ["--no-audit", "--no-fund", "--prefer-offline"];
const { version } = JSON.parse(fs.readFileSync(path.join(CHECKOUT, "package.json"), "utf8"));
const TARBALL = path.join(HOME, `greenroom-${version}.tgz`);

const env = {
  ...process.env,
  CI: "1",
  NODE_TEST_CONTEXT: undefined,
  GREENROOM_PROGRAM: PROGRAM,
  GREENROOM_POSTGRES: "pglite",
};
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

const APP = {
  "index.html": '<button>0</button><script type="module" src="/main.ts"></script>',
  "main.ts": `import "./main.css";
    const button = document.querySelector("button")!;
    button.onclick = () => (button.textContent = "1");`,
  "main.css": "button { width: 120px }",
  "migrations/1.sql": "create table notes (text text);",
  "app.test.ts": `import { app, equal, gen, law, sql, test } from "greenroom";
    import { ValidationError } from "greenroom/server";
    test("session", async () => {
      const page = await app("/");
      await page.click({ role: "button" });
      equal([page.elements("button")[0].text, page.box("button").width], ["1", 120]);
    });
    test("database", () => {
      sql("insert into notes values ('a')");
      equal(sql("select text from notes").all(), [{ text: "a" }]);
    });
    law("law", [gen.string()], (text) => new ValidationError(text).message === text);`,
  "plain.test.ts": `import { expect, test } from "vitest";
    test("vitest", () => expect(1).toBe(1));`,
};

function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return folder;
}

const app = (folder, devDependencies) =>
  write(folder, {
    ...APP,
    "package.json": { name: "app", type: "module", scripts: { test: "greenroom test" }, devDependencies },
  });

before(() => run(CHECKOUT, "npm", "pack", "--pack-destination", HOME));
after(() => fs.rmSync(HOME, { recursive: true, force: true }));

test("in an empty project, with its types, its Vite plugin and its licences", () => {
  const root = app(path.join(HOME, "empty project"));
  run(root, "npm", "install", "--save-dev", TARBALL, ...QUIET);
  assert.match(run(root, "npm", "test"), /Tests +4 passed/);
  const bin = path.join(root, "node_modules/.bin/greenroom");
  const withoutNode = { env: { PATH: "/usr/bin:/bin", NODE_OPTIONS: "--no-such-option" }, encoding: "utf8" };
  assert.equal(execFileSync(bin, ["--version"], withoutNode), `greenroom ${version}\n`);

  write(root, {
    "typed.ts": `import { type Config, expect, gen, law } from "greenroom";
      // @ts-expect-error
      ({ skipIdle: "no" }) satisfies Config;
      // @ts-expect-error
      law("typed", [gen.string()], (text) => text.toFixed());
      // @ts-expect-error
      expect(1).toBeNothing();`,
    "strip.mjs": `import greenroom from "greenroom/vite";
      const { transform } = [greenroom()].flat().find((plugin) => plugin.transform);
      const source = "export const kept = 1; if (import.meta.test) { dropped(); }";
      console.log(JSON.stringify(await (transform.handler ?? transform).call({}, source, "/a.ts")));`,
  });
  run(
    root,
    path.join(CHECKOUT, "node_modules/.bin/tsc"),
    "--noEmit",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "typed.ts",
  );
  assert.match(run(root, "node", "strip.mjs"), /^(?!.*dropped).*kept/);

  const licences = fs.readFileSync(path.join(root, "node_modules/greenroom/THIRD-PARTY-LICENSES.txt"), "utf8");
  for (const pattern of [/^stylo \S+ \(MPL-2.0\)/m, /^oxc_parser /m, /^@vitest\/runner /m, /SIL OPEN FONT LICENSE/])
    assert.match(licences, pattern);
  assert.ok(!licences.includes(CHECKOUT));
});

test("in an npm workspace, whose cache holds once it has moved", () => {
  const root = write(path.join(HOME, "npm"), { "package.json": { workspaces: ["packages/*"] } });
  app(path.join(root, "packages/app"), { greenroom: `file:${TARBALL}` });
  run(root, "npm", "install", ...QUIET);
  assert.match(run(root, "npm", "test", "--workspace", "app"), /Tests +4 passed/);
  fs.renameSync(root, `${root}-moved`);
  assert.match(run(`${root}-moved`, "npm", "test", "--workspace", "app"), /Tests +4 passed \(4 reused\)/);
});

test("in a pnpm workspace", () => {
  const root = write(path.join(HOME, "pnpm"), {
    "package.json": {},
    "pnpm-workspace.yaml": "packages: [packages/*]",
    "packages/shared/package.json": { name: "shared", type: "module", exports: "./index.ts" },
    "packages/shared/index.ts": "export const one: number = 1;",
    "packages/app/shared.test.ts": `import { equal, test } from "greenroom";
      import { one } from "shared";
      test("shared", () => equal(one, 1));`,
  });
  app(path.join(root, "packages/app"), { greenroom: `file:${TARBALL}`, shared: "workspace:*" });
  run(root, PNPM, "install", "--prefer-offline");
  assert.match(run(root, PNPM, "--filter", "app", "test"), /Tests +5 passed/);
});

test("from a git URL", { skip: !fs.existsSync(path.join(CHECKOUT, ".git")) && "this is no git checkout" }, () => {
  const root = app(path.join(HOME, "git"));
  run(
    root,
    "npm",
    "install",
    "--save-dev",
    `git+file://${CHECKOUT}#${run(CHECKOUT, "git", "rev-parse", "HEAD").trim()}`,
    ...QUIET,
  );
  assert.match(run(root, "npm", "test"), /Tests +4 passed/);
});
