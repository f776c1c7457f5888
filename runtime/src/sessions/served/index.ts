// Under `--served`: the tab in a real browser that follows a session step by step, and must settle on the same page.
import type { Asked, Gesture, Reply, Sight, World } from "../../browser/orders";
import type { Finding, Question } from "../../protocol";
import { errorOf, kit } from "../kit";
import { keepPicture } from "../layout/measures";
import { exchange, nameOf } from "../net/fetch";
import { Request } from "../node-classes";
import type { Page } from "../page";
import { ORIGIN, type Tab } from "../tab";
import { type Difference, firstDifference, linesOf } from "./compare";
import { fileFor, missing, whole } from "./files";
import { BrowserLine } from "./line";
import { Recording } from "./recording";
import { StandIn } from "./stand-in";

/** Nothing tells when a browser is done with all that it does by itself, so a difference gets this long to go away. */
const SECOND_LOOKS_MS = 1000;

export class Twin {
  readonly recording = new Recording();
  /** The last document that the session had from the project, and not from the server. */
  document?: { url: string; html: string };
  readonly paced = new Set<number>();
  readonly answers: unknown[] = [];
  private gestures: Gesture[] = [];
  private line?: BrowserLine;
  private standIn?: StandIn;
  private readonly fetched = new Map<string, Reply>();
  /** What only the browser requested, and what went uncaught in it. */
  private strays: string[] = [];
  private errors: string[] = [];
  private sessionFailed = false;
  /** Set once the two have differed, after which the rest would only echo that. */
  private hasParted = false;

  constructor(private readonly tab: Tab) {}

  /** Notes what the session is about to do. */
  note(gesture: Gesture): void {
    this.gestures.push(gesture);
  }

  noteFailure(): void {
    this.sessionFailed = true;
  }

  noteCookies(): void {
    const jar = this.tab.cookies.getCookiesSync(ORIGIN, { allPaths: true }).filter(({ httpOnly }) => !httpOnly);
    this.note({ kind: "cookies", cookies: jar.map(({ key, value, path }) => ({ name: key, value, path })) });
  }

  /** Does in the browser all that the session has done since the last time. */
  async follow(): Promise<Sight | undefined> {
    if (this.hasParted || !this.tab.page || this.tab.isClosed) return undefined;
    this.refuseMocks(this.tab.page);
    const line = (this.line ??= new BrowserLine(this.tab));
    // The rest of an answer that is under way may have come of the action, so it goes after that.
    for (let [gestures, replies] = [this.gestures.splice(0), [] as Reply[]], late = this.recording.news(); ;) {
      let report = line.send({ kind: "follow", world: this.world(), gestures }, replies);
      while (report.requests.length > 0) {
        const answers: Reply[] = [];
        for (const asked of report.requests) answers.push(await this.answer(asked));
        report = line.send(undefined, [...answers, ...late.splice(0), ...this.recording.news()]);
      }
      const sight = report.value as Sight;
      this.errors.push(...sight.errors);
      if (late.length === 0) return sight;
      [gestures, replies] = [[], late.splice(0)];
    }
  }

  /** Fails the test, whether or not it catches the error. */
  async compare(step: string): Promise<void> {
    try {
      const difference = await this.lastingDifference();
      if (difference) throw this.describe(step, difference);
    } catch (error) {
      this.hasParted = true;
      this.tab.stage.failAtEnd(error as Error);
      throw error;
    }
    this.recording.endStep();
    this.paced.clear();
    [this.answers.length, this.errors, this.sessionFailed] = [0, [], false];
  }

  answerRefused(page: Page, question: Question): Finding | undefined {
    return (this.standIn ??= new StandIn(page, this.fetched)).answer(page, question);
  }

  close(): void {
    this.line?.close();
    this.standIn?.close();
    this.line = this.standIn = undefined;
  }

  private async lastingDifference(): Promise<Difference | undefined> {
    let sight = await this.follow();
    if (!sight) return undefined;
    const page = this.tab.page as Page;
    const [lines, deadline] = [linesOf(page), kit.real.now() + SECOND_LOOKS_MS];
    for (let looks = 0; ; looks++, sight = await this.follow()) {
      const difference = this.differenceInConduct() ?? firstDifference(page, lines, sight as Sight);
      if (!difference || (looks > 1 && kit.real.now() > deadline)) return difference;
    }
  }

  private differenceInConduct(): Difference | undefined {
    const [[stray], [error], [lone]] = [this.strays, this.errors, this.recording.unclaimed()];
    if (error && !this.sessionFailed) return { what: "what went uncaught", session: "nothing", browser: error };
    if (!stray && !lone) return undefined;
    const session = lone ? nameOf(lone.method, lone.url) : "no such request";
    return { what: "a request", session, browser: stray ?? "no such request" };
  }

  private describe(step: string, { what, session, browser }: Difference): Error {
    const { value } = (this.line as BrowserLine).send({ kind: "photograph" });
    const screenshot = keepPicture(this.tab.page as Page, Buffer.from(value as string, "base64"), "png");
    const sides = [`session: ${session}`, `browser: ${browser}`, `screenshot: ${screenshot}`];
    const message = [`after ${step}, ${this.tab.name} and the browser differ on ${what}`, ...sides].join("\n  ");
    return errorOf({ name: "ServedError", message, hint: "the browser is what people get, so start from its side" });
  }

  private world(): World {
    const { stage, isHidden } = this.tab;
    const mocks = [...(stage.mocks?.functions.modules ?? [])].flatMap(([id, operations]) =>
      [...operations].flatMap(([name, operation]) =>
        stage.mocks?.script.isMocked(operation) ? [{ id, name, returns: operation.signature.returns }] : [],
      ),
    );
    return {
      date: stage.clock.now,
      elapsed: performance.now(),
      paced: [...this.paced],
      answers: this.answers,
      isHidden,
      mocks,
    };
  }

  private refuseMocks({ built }: Page): void {
    if (!built?.mocked.length) return;
    const message = `the page imports ${built.mocked[0][0]}, and a browser cannot run the test's vi.mock of it`;
    throw errorOf({ name: "ServedError", message, hint: "use mock() from greenroom or MSW, or stop at --compiled" });
  }

  private async answer(asked: Asked): Promise<Reply> {
    const { id, method, url, destination } = asked;
    const page = this.tab.page as Page;
    if (destination === "document" && method === "GET" && url === this.document?.url.split("#")[0])
      return whole(id, this.document.html, ".html");
    if (destination === "empty" || destination === "document") {
      if (this.recording.claim(asked)) return { id };
      this.strays.push(nameOf(method, url));
      return { id, ending: "failed" };
    }
    if (!url.startsWith(`${ORIGIN}/`)) return { id, ending: "failed" };
    return fileFor(page, id, url) ?? { ...(await this.fetch(url)), id };
  }

  /** A session loads no images, so for these the server does hear from the browser. */
  private async fetch(url: string): Promise<Reply> {
    if (!this.tab.stage.server.isConfigured || url === `${ORIGIN}/favicon.ico`) return missing(0);
    const response = await exchange(this.tab, new Request(url));
    const headers = [...response.headers].filter(([name]) => name === "content-type");
    const base64 = Buffer.from(await response.arrayBuffer()).toString("base64");
    const reply: Reply = { id: 0, head: { status: response.status, headers }, base64, ending: "done" };
    return (this.fetched.set(url, reply), reply);
  }
}
