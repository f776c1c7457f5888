// All that is known of the selected test.
import { ask, type Background, type Result } from "./api.ts";
import { type Child, dot, duration, fill, make, plain, plural, section, words } from "./dom.ts";
import { link, relative } from "./editor.ts";
import { showAccount, showFailure } from "./failure.ts";
import { everyNode, type TreeNode } from "./forest.ts";
import { replay } from "./steps.ts";

const LISTED = 100;
/** Someone who holds an arrow key down should not start a replay for each test that they pass. */
const PAUSE_MS = 120;

export interface Actions {
  run(node: TreeNode): void;
  select(node: TreeNode): void;
}

function heading(node: TreeNode, actions: Actions, ...facts: Child[]): HTMLElement {
  const path: string[] = [];
  for (let holder = node.parent; holder; holder = holder.parent) path.unshift(holder.title);
  const label = node.entry && node.depth > 0 ? "Run this test" : "Run these tests";
  const status = make("span.status", { "data-status": node.status }, words(node.status));
  return make(
    "div.heading",
    {},
    make(
      "div",
      {},
      make("p.path", {}, path.join(" › ")),
      make("h2", {}, node.title),
      make("p.facts", {}, status, facts),
    ),
    make("button", { click: () => actions.run(node), "aria-keyshortcuts": "r" }, label),
  );
}

function showResult({ test, output }: Result): Child {
  const printed = output.map(({ stream, text }) => make(`span.${stream}`, {}, plain(text)));
  const row = (isBad: boolean, ...cells: Child[]): HTMLElement =>
    make(
      isBad ? "tr.bad" : "tr",
      {},
      cells.map((cell) => make("td", {}, cell)),
    );
  const statements = (test?.statements ?? []).map(({ text, values, outcome, failed }) =>
    row(
      failed,
      [make("code", {}, text), values.map((value, index) => make("span.value", {}, `$${index + 1} = ${value}`))],
      outcome,
    ),
  );
  const requests = (test?.requests ?? []).map(({ method, url, status }) =>
    row((status ?? 500) >= 400, make("code", {}, `${method} ${url}`), String(status ?? "no answer")),
  );
  return [
    printed.length > 0 && section("Output", make("figure", {}, make("pre", {}, printed))),
    statements.length > 0 && section("Statements", make("table", {}, statements)),
    requests.length > 0 && section("Requests", make("table", {}, requests)),
  ];
}

/** The engine writes names between backticks. */
const prose = (text: string): Child =>
  text.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));

function showDossier({ dossier: { story, grounds, history }, book, chapters }: Background): Child {
  const chips = (names: string[]): Child => names.map((name) => make("code.chip", {}, name.replaceAll("`", "")));
  const item = (term: Child, names: string[]): HTMLElement =>
    make("tr", {}, make("th", { scope: "row" }, term), make("td", {}, chips(names)));
  const toBook = (href: string, text: string): HTMLElement => make("a.book", { href, target: "_blank" }, text);
  const files = grounds.files.map(([file, names]) =>
    item([link({ file, line: 1, column: 1 }, relative(file)), chapters[file] && toBook(chapters[file], "book")], names),
  );
  const aboutBook = book
    ? toBook(book, "Open the app's book")
    : prose("While `greenroom book` runs, these link to its chapters.");
  const rests = [
    files,
    grounds.packages.length > 0 && item("Packages", grounds.packages),
    grounds.variables.length > 0 && item("Environment", grounds.variables),
  ];
  const format = new Intl.DateTimeFormat(undefined, {
    weekday: "short",
    hour: "numeric",
    minute: "2-digit",
    second: "2-digit",
  });
  const runs = history.map(({ at, status, durationMs, because }) =>
    make(
      "tr",
      {},
      make("td.when", {}, dot(status), format.format(at * 1000)),
      make("td", {}, prose(because)),
      make("td", {}, duration(durationMs)),
    ),
  );
  return [
    story.length > 0 &&
      section(
        "Why it ran",
        story.map((line) => make("p", {}, "It ", prose(line), ".")),
      ),
    runs.length > 0 && section("This week", make("table", {}, runs)),
    files.length > 0 &&
      section("What it rests on", make("table.grounds", {}, rests), make("p.faint.aside", {}, aboutBook)),
  ];
}

function showInside(node: TreeNode, actions: Actions): Child {
  const tests = everyNode(node).filter((inner) => inner !== node && inner.entry);
  const failed = tests.filter((test) => test.status === "failed");
  const item = (test: TreeNode): HTMLElement =>
    make("li", {}, make("button", { click: () => actions.select(test) }, dot(test.status), test.title));
  const shown = failed.length > 0 ? failed : tests;
  const title =
    failed.length > 0 ? `${failed.length} of ${plural(tests.length, "test")} failed` : plural(tests.length, "test");
  return tests.length > 0 && section(title, make("ul.inside", {}, shown.slice(0, LISTED).map(item)));
}

export class Inspector {
  private asking?: AbortController;
  private key?: string;
  /** These two take longest to come, so they stay until their successors have. */
  private steps = make("div");
  private dossier = make("div");

  constructor(
    private readonly element: HTMLElement,
    private readonly actions: Actions,
  ) {}

  show(node: TreeNode | undefined, isSettled: boolean): void {
    this.asking?.abort();
    const { signal } = (this.asking = new AbortController());
    if (this.key !== (this.key = node?.key))
      [this.steps, this.dossier, this.element.scrollTop] = [make("div"), make("div"), 0];
    if (!node)
      return void fill(this.element, make("p.welcome", {}, "Choose a test. Each save runs the tests that it touched."));
    if (!node.entry) return void fill(this.element, heading(node, this.actions), showInside(node, this.actions));
    this.load(node, node.entry.id, isSettled, signal).catch((error: Error) => {
      if (!signal.aborted) this.element.append(make("p.faint", {}, error.message));
    });
  }

  private async load(node: TreeNode, id: string, isSettled: boolean, signal: AbortSignal): Promise<void> {
    const result = await ask<Result>(`${id}/result`, undefined, signal);
    const { test, place, failures, accounts } = result;
    const hasRun = test && (test.status === "passed" || test.status === "failed");
    const facts = [
      hasRun && [
        duration(test.durationMs),
        plural(test.assertions, "assertion"),
        test.inputs !== null && plural(test.inputs, "input"),
      ],
      test?.note && make("span", {}, prose(test.note)),
      test?.flaky && make("span.flaky", {}, "flaky"),
      link(place),
    ];
    const spans = facts.flat().map((fact) => fact && make("span", {}, fact));
    const parts = [
      failures.map(showFailure),
      accounts.map(showAccount),
      showInside(node, this.actions),
      this.steps,
      showResult(result),
      this.dossier,
    ];
    const hadFocus = document.activeElement?.matches(".heading button");
    fill(this.element, heading(node, this.actions, spans), parts);
    if (hadFocus) this.element.querySelector<HTMLElement>(".heading button")?.focus();
    if (!isSettled) return;

    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    const background = await ask<Background>(`${id}/dossier`, undefined, signal);
    fill(this.dossier, showDossier(background));
    if (!background.dossier.hasSessions || !test) return void fill(this.steps);
    const holder = make("div");
    await replay(holder, id, node.status, signal);
    fill(this.steps, section("Steps", holder));
  }
}
