// Joins the stream of news to the tree, the counts and the inspector, and takes the keys.
import { follow, type Light, type News, Refusal, runTests } from "./api.ts";
import { byId, fill, make, plural, words } from "./dom.ts";
import { offerEditors, project } from "./editor.ts";
import { everyNode, Forest, type TreeNode, WORST_FIRST } from "./forest.ts";
import { Inspector } from "./inspector.ts";
import { Tree } from "./tree.ts";

const forest = new Forest();
const tree = new Tree(byId("tree"), forest, inspect);
const inspector = new Inspector(byId("inspector"), { run, select: (node) => tree.select(forest.node(node.key)) });
const search = byId<HTMLInputElement>("search");
const state = { isRunning: false, problems: [] as string[], isLoading: true, isDue: false, hasSettled: false };
/** The node that the inspector shows. A file's nodes are made anew when it changes. */
let inspected: TreeNode | undefined;

function inspect(): void {
  inspector.show((inspected = forest.node(tree.selected)), !state.isRunning);
}

function notify(text: string): void {
  Object.assign(byId("notice"), { textContent: text, hidden: text === "" });
}

function run(node?: TreeNode): void {
  const ids = node && everyNode(node).flatMap(({ entry }) => entry?.id ?? []);
  runTests(ids).catch((error: Error) => notify(error.message));
}

const filters = [undefined, ...WORST_FIRST.filter((status) => status !== "running")].map((status) => {
  const click = (): void => ((forest.filter = forest.filter === status ? undefined : status), draw());
  return { status, button: make("button", { click, "data-status": status }) };
});

function drawCounts(): void {
  const { counts, total } = forest;
  for (const { status, button } of filters) {
    const count = status ? counts[status] : total;
    const isPressed = forest.filter === status;
    button.hidden = count === 0 && !isPressed && status !== undefined;
    button.ariaPressed = String(isPressed);
    const label = `${status ? words(status) : "all"} ${count.toLocaleString()}`;
    if (button.textContent !== label) button.textContent = label;
  }
  const failed = counts.failed > 0 && make("b", {}, `${counts.failed.toLocaleString()} failed`);
  fill(byId("count"), plural(total, "test"), failed && [" · ", failed]).ariaBusy = String(state.isRunning);
  const order: Light[] = ["failed", "passed", "running", "stale"];
  fill(
    byId("meter"),
    order.map((status) => make("span", { "data-status": status, style: `flex: ${counts[status]}` })),
  );
  const verdict = state.problems.length > 0 ? "failed" : WORST_FIRST.find((status) => counts[status] > 0);
  byId("verdict").dataset.status = verdict ?? "stale";
  const mark = verdict === "failed" ? `✗ ${counts.failed || ""}` : verdict === "passed" ? "✓" : "○";
  document.title = `${mark} ${byId("project").textContent} · greenroom`;
}

function draw(): void {
  state.isDue = false;
  tree.update();
  drawCounts();
  const { hasSettled } = state;
  state.hasSettled = false;
  const failure = hasSettled && !forest.node(tree.selected) && tree.nextFailure();
  if (failure) tree.select(failure);
  else if (hasSettled || inspected !== forest.node(tree.selected)) inspect();
}

function hear(news: News): void {
  if (news.kind === "file") forest.set(news.key.join("\n"), news.tests);
  else if (news.kind === "state") {
    Object.assign(state, {
      isLoading: false,
      isRunning: news.isRunning,
      problems: news.problems,
      hasSettled: !news.isRunning,
    });
    notify(news.problems.join("\n"));
  } else {
    project.root = news.root;
    byId("project").textContent = news.root.split("/").pop() ?? "";
    document.body.classList.remove("lost");
    forest.clear();
    state.isLoading = true;
  }
  if (state.isLoading) return;
  // A tab in the background gets no frames, and its title must still tell the verdict.
  if (!state.isDue) (document.hidden ? setTimeout : requestAnimationFrame)(draw);
  state.isDue = true;
}

function onLost(reason: unknown): void {
  document.body.classList.add("lost");
  document.title = "greenroom";
  const needsLink = reason instanceof Refusal && reason.status === 401;
  notify(
    needsLink ? "Open the link that `greenroom dev` printed: it holds the token." : "Waiting for `greenroom dev`…",
  );
}

const KEYS: Record<string, () => void> = {
  "/": () => search.select(),
  a: () => run(),
  f: () => tree.select(tree.nextFailure()),
  r: () => inspected && run(inspected),
};

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey || target instanceof HTMLSelectElement) return;
  if (target === search) {
    if (key !== "ArrowDown" && key !== "Enter") return;
    byId("tree").focus();
    tree.select(forest.rows().find((node) => node.entry));
  } else if (key in KEYS) KEYS[key]();
  else if (byId("inspector").contains(target as Node) || !tree.press(key)) return;
  event.preventDefault();
});

search.addEventListener("input", () => {
  forest.search = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  draw();
});

const { style } = document.documentElement;
style.colorScheme = localStorage.getItem("theme") ?? "";
byId("theme").addEventListener("click", () => {
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (style.colorScheme = isDark ? "light" : "dark"));
});
byId("run-all").addEventListener("click", () => run());
fill(
  byId("filters"),
  filters.map(({ button }) => button),
);
offerEditors(inspect);
void follow(hear, onLost);
