// Declares the tests of a JSON suite or of the smoke test, and adds to results what `--report` shows.
import { loadSessions, stage } from "../api/app";
import { errorOf } from "../failure";
import type { Frame, Scripted, TestResult } from "../protocol";
import type { Suite } from "../suites/format";
import { seen } from "../world/seen";
import type { Unit } from "./unit";

/** The format's own limit. The engine holds a blocked worker to it too. */
const timeout = 60_000;
const parsed = new WeakMap<Scripted, Suite>();
const { parse, stringify } = JSON;

export function declareScripted({ job, declarations }: Unit, scripted: Scripted): void {
  if ("smoke" in scripted) {
    const run = (): Promise<void> => new (loadSessions().Smoke)(stage(), scripted.smoke.view).run();
    return void declarations.push({ title: "smoke", mode: "run", body: { run, timeout, origin: new Error() } });
  }
  const { json, units, view } = scripted.suite;
  const suite = parsed.get(scripted) ?? (parse(json) as Suite);
  parsed.set(scripted, suite);
  for (const [index, each] of suite.cases.entries()) {
    const current: Frame = { function: "name", file: job.path, line: 0, column: 0 };
    const body = {
      run: () => new (loadSessions().CaseRun)(stage(), suite, current).run(each, view ?? suite.view),
      timeout,
      get origin() {
        return errorOf({ message: "", frames: [current] });
      },
    };
    const mode = each.targets?.length === 0 ? "skip" : "run";
    declarations.push({ title: each.name, group: suite.name, unit: units[index], mode, body });
  }
}

export function addEvidence(unit: Unit, tests: [key: string, TestResult][]): void {
  const loaded = [...unit.registry.used.values()].map((code) => code?.id.split("?")[0] ?? "");
  const read = [...seen.reads].filter((it) => it.startsWith("content/")).map((it) => it.slice("content".length));
  const contract = unit.stage?.mocks ? [unit.settings.app.contract ?? ""] : [];
  const isOwn = (path: string): boolean => path.startsWith("/") && !path.includes("/node_modules/");
  // They are the same for all the tests of a unit, so only the first lists them.
  const sources = [...new Set([...loaded, ...read, ...contract])].filter(isOwn);
  for (const [index, [key, test]] of tests.entries())
    test.evidence = stringify({ ...unit.stage?.trace?.evidence.get(key), sources: index === 0 ? sources : [] });
}
