// Runs before anything else in each page that Chromium loads under `--served`.
import { addAnimations } from "../sessions/dom/animations";
import { pick, typeInto } from "../sessions/fields";
import { eventSourceFor } from "../sessions/net/event-source";
import { Clock, nextRealFrame, nextTask } from "./clock";
import { answer, build, pointOf } from "./copy";
import { hooks, mount, page } from "./host";
import { replaceMocked } from "./mocks";
import { elementAt, outline } from "./outline";
import type { Line, Path, Scripted, World } from "./orders";

const ROUND_LIMIT = 500;
const realAnimations = document.getAnimations.bind(document);
let [clock, world]: [Clock?, World?] = [];
let mutations = 0;

/** Called as a page starts, and then before each step. */
async function follow(next: World): Promise<void> {
  world = next;
  page.tab.stage.activity.round++;
  const { registry } = page.modules;
  registry.onInstance = (instance) => replaceMocked(instance, next.mocks);
  registry.instances.forEach(registry.onInstance);
  if (clock) return clock.follow(next);
  clock = new Clock(next);
  addAnimations(page);
  const answerAsTheTestDid = (): unknown => world?.answers.shift();
  Object.assign(window, { confirm: answerAsTheTestDid, prompt: answerAsTheTestDid, alert() {} });
  // A browser's own would connect again in real time.
  Object.assign(window, { EventSource: eventSourceFor(page, fetch.bind(window)) });
  Object.defineProperties(document, {
    hidden: { get: () => world?.isHidden },
    visibilityState: { get: () => (world?.isHidden ? "hidden" : "visible") },
  });
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(() => mutations++).observe(document, everything);
}

/** As the layout engine does, takes transitions and animations as finished. Returns whether any was running. */
function finishAnimations(): boolean {
  const running = realAnimations().filter(({ playState }) => playState === "running");
  for (const animation of running) {
    if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
    else Object.assign(animation, { currentTime: 0 }).pause();
  }
  return running.length > 0;
}

async function settle(): Promise<Line[]> {
  for (let [round, calm] = [0, 0]; calm < 2 && round < ROUND_LIMIT; round++) {
    const before = mutations;
    for (let task = 0; task < 4; task++) await nextTask();
    if (clock?.isBusy()) calm = 0;
    else {
      // Observers and the ends of animations come with a real frame.
      const wasAnimated = finishAnimations();
      await nextRealFrame();
      const isLoading = document.readyState === "loading" || document.fonts.status === "loading";
      calm = wasAnimated || isLoading || mutations !== before ? 0 : calm + 1;
    }
  }
  return look();
}

function look(): Line[] {
  return outline(document, (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const isContents = getComputedStyle(element).display === "contents";
    if (isContents) return {};
    return { isVisible: element.checkVisibility({ visibilityProperty: true }), box: { x, y, width, height } };
  });
}

function reveal(path: Path): HTMLElement {
  const element = elementAt(document, path);
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return element;
}

/** Where the pointer must go, or what is in its way. */
async function aim(path: Path): Promise<[x: number, y: number] | string> {
  const element = reveal(path);
  // The page hears of the scrolling first, as it does in a session.
  await nextRealFrame();
  const found = pointOf(element);
  if (Array.isArray(found)) return found;
  return found ? `<${[found.localName, ...found.classList].join(".")}> is in the way` : "it has no box in the window";
}

function perform(gesture: Scripted): unknown {
  switch (gesture.kind) {
    case "type":
      return typeInto(reveal(gesture.path) as HTMLInputElement, gesture.text);
    case "choose": {
      const select = reveal(gesture.path) as HTMLSelectElement;
      return pick(select, gesture.indices);
    }
    case "check":
      // A field that is styled away under its label is worked by the keyboard.
      return (reveal(gesture.path).focus(), elementAt(document, gesture.path).click());
    case "blur":
      return (elementAt(document, gesture.path).focus(), elementAt(document, gesture.path).blur());
    case "submit": {
      const element = elementAt(document, gesture.path) as HTMLButtonElement;
      return element instanceof HTMLFormElement ? element.requestSubmit() : element.form?.requestSubmit(element);
    }
    case "route":
      history.pushState(null, "", gesture.url);
      return dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
    case "back":
      return history.back();
    case "reload":
      return location.reload();
    case "visibility":
      if (gesture.isHidden) dispatchEvent(new FocusEvent("blur"));
      document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
      return gesture.isHidden || dispatchEvent(new FocusEvent("focus"));
    case "call":
      return nextTask().then(() => page.state.handler(gesture.handler)(...gesture.args));
  }
}

const inPage = {
  page: hooks,
  follow,
  settle,
  aim,
  mount,
  build,
  answer,
  find: (path: Path) => reveal(path),
  allowFrames: () => clock?.allowFrames(),
  perform: (gesture: Scripted): void => void perform(gesture),
};

export type InPage = typeof inPage;

Object.defineProperty(window, "__gr", { value: inPage });
