// The three checks of `greenroom smoke`. Edits are made to the engine's copy of the module, and never to the file.
import type * as api from "greenroom";
import type { TestNode } from "../api/node";
import type { Failure } from "../protocol";
import { errorOf, kit } from "../sessions/kit";
import type { Page } from "../sessions/page";
import type { Stage } from "../sessions/stage";
import type { Tab } from "../sessions/tab";
import { Exported } from "../sessions/view";
import { failure } from "./checks";
import { exportOf } from "./signatures";
import { Trace } from "./trace";

/** The compatible edit sets this on the window, which shows that the edited code is what ran. */
const MARK = "greenroomSmokeEdit";

export class Smoke {
  private session!: api.Session;
  private tab!: Tab;
  private handle = 0;
  private source = "";
  private shown = "";

  constructor(
    private readonly stage: Stage,
    private readonly view: string,
  ) {}

  async run(): Promise<void> {
    const parent = kit.currentNode() as TestNode;
    const origin = errorOf({
      message: "",
      frames: [{ function: null, file: this.stage.unit.job.path, line: 1, column: 1 }],
    });
    const checks: [string, () => Promise<void>][] = [
      ["loads and renders", () => this.load()],
      ["takes a compatible edit", () => this.takeEdit()],
      ["keeps its last good build after an invalid edit", () => this.survive()],
    ];
    for (const [title, run] of checks)
      await parent.addChild(
        title,
        parent.failed ? { status: "skipped", note: "an earlier check failed" } : { run, origin },
      );
  }

  private async load(): Promise<void> {
    const { unit } = this.stage;
    const { id, name } = exportOf(unit, this.view, () => []);
    const resolve = { from: unit.context.page, importer: null, specifier: id, how: "import" } as const;
    [[, this.handle]] = unit.registry.lookUp({ resolve });
    this.source = kit.ownFs.readFileSync(id, "utf8");
    // An ES module has its exports' names before it is evaluated.
    const names = Object.keys(Object(unit.registry.instance(unit.job.file).exports));
    const shown = name !== "default" || names.includes(name) ? name : names.find((it) => /^[A-Z].*[a-z]/.test(it));
    this.stage.trace ??= new Trace(this.stage);
    // A module that exports no component may be the one that starts the app.
    const opened = this.stage.open(shown === undefined ? "/" : new Exported(id, shown), {});
    this.tab = this.stage.tabs.at(-1) as Tab;
    this.session = await opened;
    if (!this.page.modules.registry.instances.has(this.handle))
      throw failure("it exports no component, and index.html does not load it", "name a module that has a view");
    this.shown = this.look();
  }

  private async takeEdit(): Promise<void> {
    const refusal = this.edit(`window.${MARK} = true;`);
    if (refusal) throw errorOf(refusal);
    await this.reload();
  }

  private async survive(): Promise<void> {
    if (!this.edit("const = ;")) throw failure("an edit with a syntax error was compiled as if it had none");
    await this.reload();
  }

  private get page(): Page {
    return this.tab.page as Page;
  }

  private edit(statement: string): Failure | null {
    const { source, handle } = this;
    const isMarkup = /\.(vue|svelte)$/.test(this.stage.unit.job.path);
    const at = isMarkup ? source.lastIndexOf("</script>") : source.length;
    const text =
      at < 0
        ? `<script setup>${statement}</script>${source}`
        : `${source.slice(0, at)}\n;${statement}\n${source.slice(at)}`;
    const refusal = kit.ask<Failure | null>({ kind: "suite", about: { edit: { module: handle, text } } });
    // Whatever the engine now holds is what the next page gets.
    kit.forget([handle]);
    return refusal;
  }

  private async reload(): Promise<void> {
    const result = await this.session.reload();
    if (result.left) throw result.error;
    const shown = this.look();
    if (!Reflect.get(this.page.window, MARK)) throw failure("the page did not get the edited module");
    if (shown !== this.shown)
      throw Object.assign(failure("the page is not as it was before the edit"), {
        actual: shown,
        expected: this.shown,
      });
  }

  /** The page's elements, without their text and attributes, in which an app may show something random. */
  private look(): string {
    const [thrown] = this.session.errors();
    if (thrown) throw thrown.error;
    const { body } = this.page.window.document;
    if (this.stage.trace?.byKind.render.length === 0 && !body.textContent?.trim())
      throw failure("it renders nothing", "a view that needs props or data is better tested with a suite");
    return [...body.querySelectorAll("*")].map((element) => element.localName).join("\n");
  }
}
