// The hazards in real code from npm, each listed at its line, and the share of its handlers that are fully understood.
// node bench/hazards.mjs [NAME…]
import fs from "node:fs";
import path from "node:path";
import { readOptions } from "./lib/options.mjs";
import { run } from "./lib/process.mjs";
import { withProject } from "./lib/projects.mjs";
import { greenroom } from "./lib/runners.mjs";
import { loadPackage } from "./lib/suites.mjs";
import { percent, printTable, time } from "./lib/table.mjs";

/** Each package, the folder of its sources, and the name by which it imports from there. */
const PACKAGES = {
  patternfly: ["@patternfly/react-core@6.7.0", "src"],
  buefy: ["buefy@3.1.0", "src"],
  volto: ["@plone/volto@18.33.1", "src", "@plone/volto"],
  eea: ["@eeacms/volto-eea-website-theme@4.5.0", "src", "@eeacms/volto-eea-website-theme"],
  rancher: ["@rancher/shell@3.0.8", ".", "@shell"],
  matrix: ["matrix-react-sdk@3.114.0", "src"],
  medusa: ["@medusajs/dashboard@2.21.2", "src"],
  element: ["element-ui@2.15.14", "packages"],
  kobalte: ["@kobalte/core@0.13.11", "src"],
  uppy: ["@uppy/dashboard@6.0.3", "src"],
};

const options = readOptions({});
const rows = [];
for (const name of options.names.length > 0 ? options.names : Object.keys(PACKAGES)) {
  if (!(name in PACKAGES)) throw new Error(`there is no ${name}; choose from ${Object.keys(PACKAGES).join(", ")}`);
  const [specifier, folder, alias] = PACKAGES[name];
  await withProject({ name, folder: import.meta.dirname }, async (cwd) => {
    fs.cpSync(path.join(loadPackage(specifier), folder), path.join(cwd, "src"), { recursive: true });
    const paths = alias && { [`${alias}/*`]: ["./src/*"] };
    fs.writeFileSync(path.join(cwd, "package.json"), "{}");
    fs.writeFileSync(path.join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions: { paths } }));
    const args = ["check", "--json", "--no-server", "--only", "hazards,baseline"];
    const { stdout, ms } = await run(cwd, { ...greenroom(), args }, { ...options, capture: true });
    const { diagnostics, baseline } = JSON.parse(stdout);
    const hazards = diagnostics.filter(({ kind }) => kind === "hazard");
    hazards.forEach(({ file, line, message }) => console.log(`${name}/${file}:${line}: ${message}`));
    rows.push({
      Code: specifier,
      Hazards: hazards.length,
      "Handlers understood": `${percent(baseline.understood, baseline.handlers)} of ${baseline.handlers}`,
      "First check": time(ms),
    });
  });
}
printTable("`greenroom check --only hazards,baseline`", rows);
