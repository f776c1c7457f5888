// Projects of many trivial test files. Each file differs from the rest, so no cache can serve one for another.
import fs from "node:fs";
import path from "node:path";

export const PLAIN = {
  name: "plain",
  environment: "node",
  extension: "ts",
  imports: `import { expect, test } from "vitest";`,
  test: (n) => `test("adds ${n}", () => expect(${n} + 1).toBe(${n + 1}));`,
};

export const REACT = {
  name: "jsdom, React and Testing Library",
  environment: "jsdom",
  extension: "tsx",
  imports: `import { render } from "@testing-library/react";\nimport { expect, test } from "vitest";`,
  test: (n) => `test("shows ${n}", () => expect(render(<p>Row ${n}</p>).getByText("Row ${n}").tagName).toBe("P"));`,
};

const FILES_PER_FOLDER = 100;

/** Replaces the tests of the project in `cwd`. */
export function generate(cwd, kind, files, testsPerFile = 1) {
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.writeFileSync(path.join(cwd, name), `${text}\n`);
  };
  fs.rmSync(path.join(cwd, "src"), { recursive: true, force: true });
  write("package.json", JSON.stringify({ name: "generated", private: true, type: "module" }));
  write("tsconfig.json", JSON.stringify({ compilerOptions: { jsx: "react-jsx" } }));
  write("vitest.config.mjs", `export default { test: { environment: "${kind.environment}" } };`);
  for (let file = 0; file < files; file++) {
    const tests = Array.from({ length: testsPerFile }, (_, index) => kind.test(file * testsPerFile + index));
    write(
      `src/${Math.floor(file / FILES_PER_FOLDER)}/${file}.test.${kind.extension}`,
      [kind.imports, ...tests].join("\n"),
    );
  }
}
