// The blocking line to this worker's Chromium, which the engine keeps in a helper.
import { delimiter, join } from "node:path";
import type { Order, Reply, Report, Work } from "../../browser/orders";
import type { Answer, JsonValue } from "../../protocol";
import { errorOf, kit } from "../kit";
import type { Tab } from "../tab";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
let opened = 0;

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const paths = PROGRAMS.flatMap((name) => folders.map((folder) => join(folder, name)));
  const program = paths.find((path) => {
    // Another version of the browser may give another verdict, and so may there being none.
    kit.reading("metadata", path);
    return kit.ownFs.statSync(path, { throwIfNoEntry: false })?.isFile();
  });
  const hint = `install it, so that one of these is there: ${PROGRAMS.join(", ")}`;
  if (!program) throw errorOf({ message: "--served needs Chromium, and there is none on PATH", hint });
  return program;
}

export class BrowserLine {
  private readonly tab = ++opened;

  constructor(private readonly owner: Tab) {
    const { size } = owner;
    const { timeZone, locale } = new Intl.DateTimeFormat().resolvedOptions();
    const [width, height] = [size.width, size.height].map(Math.round);
    this.send({ kind: "open", program: findChromium(), width, height, timeZone, locale });
  }

  send(work: Work | undefined, replies: Reply[] = []): Report {
    const order: Order = { tab: this.tab, work, replies };
    const answer = kit.offTheClock(() =>
      kit.ask<Answer<Report>>({ kind: "browse", order: order as unknown as JsonValue }),
    );
    if ("value" in answer) return answer.value;
    // A browser that died or never settled may do better next time, so the result is not kept.
    this.owner.stage.unit.timedOut = true;
    throw errorOf({ name: "BrowserError", message: `in the browser, ${answer.failure.message}` });
  }

  close(): void {
    try {
      this.send({ kind: "close" });
    } catch {
      // A browser that has died has failed the test already.
    }
  }
}
