// A UI test's steps, each with the page as it then looked.
import type { Capture } from "../../../runtime/src/protocol";
import { ask, type Light, type Replay } from "./api.ts";
import { type Child, fill, make, words } from "./dom.ts";

/** The frame's sandbox allows nothing, and it inherits the dashboard's policy, so the page cannot run or fetch. */
function showPage({ path, width, height, html }: Capture): HTMLElement {
  const frame = make("iframe", {
    sandbox: "",
    srcdoc: html,
    width,
    height,
    title: `The page at ${path}`,
    tabindex: -1,
  });
  const glass = make("div.glass", { style: `aspect-ratio: ${width} / ${height}; max-width: ${width}px` }, frame);
  new ResizeObserver(() => (frame.style.scale = String(glass.clientWidth / width))).observe(glass);
  return make("figure.page", {}, make("figcaption", {}, make("span", {}, path), `${width} × ${height}`), glass);
}

function showSteps({ steps }: Replay): HTMLElement {
  const stage = make("div.stage");
  const buttons = steps.map(({ text }, index) => {
    const [, who, action] = /^(?:session (\d+): )?(.*)$/s.exec(text) ?? [];
    const isShared = steps.some((step) => step.text.startsWith("session 2"));
    return make(
      "button",
      { click: () => show(index), focus: () => show(index) },
      isShared && who && make("span.who", {}, `tab ${who}`),
      action,
    );
  });
  let shown: number;
  function show(index: number): void {
    if (shown === (shown = index)) return;
    buttons.forEach((button, other) => (button.ariaCurrent = other === index ? "step" : null));
    const { page } = steps[index];
    fill(stage, page ? showPage(page) : make("p.faint", {}, "No page was kept for this step."));
  }
  show(
    Math.max(
      0,
      steps.findLastIndex((step) => step.page),
    ),
  );
  return make(
    "div.steps",
    {},
    make(
      "ol",
      {},
      buttons.map((button) => make("li", {}, button)),
    ),
    stage,
  );
}

/** Pages are not kept with results. The test is run again to get them, within the sandbox unless the user asks. */
export async function replay(
  holder: HTMLElement,
  id: string,
  status: Light,
  signal: AbortSignal,
  how = "sandboxed",
): Promise<void> {
  const replayed = await ask<Replay>(`${id}/replay`, { how }, signal);
  const note = (...children: Child[]): HTMLElement => make("p.faint", {}, children);
  if (replayed.status === "stale") {
    const button = make(
      "button",
      { click: () => void replay(holder, id, status, signal, "unconfined").catch(() => {}) },
      "Run it to see its steps",
    );
    return void fill(holder, note("This test reaches outside the sandbox. ", button));
  }
  const differs = status !== "stale" && replayed.status !== status;
  fill(
    holder,
    differs && note(`These steps are from a second run, in which the test ${words(replayed.status)}.`),
    replayed.steps.length > 0 ? showSteps(replayed) : note("This test opens no session."),
  );
}
