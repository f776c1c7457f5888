// The licences of all that is embedded in the package: crates and fonts in the program, npm packages in the runtime.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const IS_NOTICE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i;
const RULE = "=".repeat(80);
const PREFACE = `greenroom embeds the following, each under its own licence. Each is unmodified but for bundling, except that
@vitest/runner has one added condition, which turns time-outs off under a debugger. The source of each is at the
address given. The text of the Mozilla Public License is at https://mozilla.org/MPL/2.0/.`;

/** A crate that wraps C code keeps that code's licence further down. */
function textsIn(folder, recursive) {
  const files = fs.readdirSync(folder, { recursive }).filter((file) => IS_NOTICE.test(path.basename(file)));
  const paths = files.sort().map((file) => path.join(folder, file));
  return paths.filter((file) => fs.statSync(file).isFile()).map((file) => fs.readFileSync(file, "utf8").trim());
}

function crates(root) {
  const cargo = (...flags) =>
    execFileSync("cargo", [...flags, "--locked"], { cwd: root, encoding: "utf8", maxBuffer: Infinity });
  const linked = new Set(cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none").match(/^\S+ v\S+/gm));
  const { packages } = JSON.parse(cargo("metadata", "--format-version=1", "--filter-platform=host-tuple"));
  return packages
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map(({ name, version, license, authors, manifest_path }) => ({
      title: `${name} ${version} (${license ?? "see below"}), https://crates.io/crates/${name}/${version}`,
      authors,
      texts: textsIn(path.dirname(manifest_path), true),
    }));
}

function npmPackages(files) {
  const folders = new Set([...files].flatMap((file) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  // Modules that a package's `browser` field leaves out are listed too, under a name that is no path.
  return [...folders]
    .filter(fs.existsSync)
    .sort()
    .map((folder) => {
      const { name, version, license, author } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
      const title = `${name} ${version} (${license}), https://www.npmjs.com/package/${name}/v/${version}`;
      return { title, authors: [author?.name ?? author ?? []].flat(), texts: textsIn(folder, false) };
    });
}

/** `bundled` has the files that went into the runtime. Those that share a text are listed together above it. */
export function notices(root, bundled) {
  const fonts = {
    title: "Liberation fonts (OFL-1.1), https://github.com/liberationfonts/liberation-fonts",
    texts: textsIn(path.join(root, "crates/layout/fonts"), false),
  };
  const titlesByText = new Map();
  for (const { title, authors, texts } of [fonts, ...npmPackages(bundled), ...crates(root)]) {
    const absent = `Published with no licence file, by ${authors?.join(", ") || "its authors"}, under the licence named above.`;
    for (const text of texts.length > 0 ? texts : [absent])
      titlesByText.set(text, (titlesByText.get(text) ?? new Set()).add(title));
  }
  const sections = [...titlesByText].map(([text, titles]) => [RULE, ...titles, RULE, "", text].join("\n"));
  return `${[PREFACE, ...sections].join("\n\n")}\n`;
}
