// A page's line to the layout engine: brings its copy up to date, asks, and fails the test on a refusal.
import type { Change, Finding, LayoutAnswer, Message, Question } from "../../protocol";
import { label } from "../describe";
import { errorOf, kit } from "../kit";
import type { Page } from "../page";
import { Mirror } from "./mirror";
import { completeVersions, innerOf, outerOf } from "./nodes";
import { explain, Refusal, refusal } from "./refusal";
import { provide } from "./resources";
import { States } from "./states";

type Findings = { [Kind in Finding as keyof Kind]: Kind[keyof Kind] };

/** So few answers fit in the channel, which nobody reads while the questions are being written. */
const BATCH = 100;
let documents = 0;

export class Layout {
  /** Rises whenever an answer may have changed. */
  revision = 0;
  /** The width that the engine is to use in place of the window's. */
  width?: number;
  private document?: number;
  private copy?: { mirror: Mirror; states: States };
  private readonly changes: Change[] = [];
  private readonly answers = new Map<string, Finding>();
  private viewport = "";
  private isHeld = false;
  private isUnaided = false;
  /** Set once the engine has failed, and has lost its copy. */
  private breakdown?: Refusal;

  constructor(private readonly page: Page) {}

  /** The engine's name for a node, unless the node is out of the document. */
  idOf(node: Node): number | undefined {
    if (!node.isConnected || (node.ownerDocument ?? node) !== this.page.window.document) return undefined;
    const id = this.update().idOf(innerOf(node));
    if (id !== undefined) return id;
    const { host } = node.getRootNode() as ShadowRoot;
    if (host)
      throw refusal(
        `${label(host)} has a shadow root`,
        "what is inside one",
        "measure its host, which --served can do",
      );
    return undefined;
  }

  elementOf(id: number): HTMLElement {
    return id === 0 ? this.page.window.document.documentElement : outerOf(this.update().nodes[id]);
  }

  /** Throws a `Refusal`, which is for `orFail` or for a caller that can do without the answer. */
  ask<Kind extends keyof Findings>(kind: Kind, question: Question): Findings[Kind] {
    this.update();
    return (this.answer(question) as Findings)[kind];
  }

  /** Asks many questions in few round trips, and keeps the answers for `ask`. */
  prefetch(elements: Element[], questionsOf: (id: number) => Question | Question[]): void {
    const ids = elements.flatMap((element) => this.idOf(element) ?? []);
    const questions = ids.flatMap(questionsOf).filter((question) => !this.answers.has(JSON.stringify(question)));
    for (let start = 0; start < questions.length && !this.breakdown; start += BATCH) {
      const batch = questions.slice(start, start + BATCH);
      batch.forEach((question, at) => (at + 1 < batch.length ? kit.post : kit.send)(this.request(question)));
      for (const question of batch) {
        const answer = this.receive();
        if ("found" in answer) this.answers.set(JSON.stringify(question), answer.found);
      }
    }
  }

  /** For many questions in a row, between which the page cannot change. */
  hold<T>(work: () => T): T {
    const wasHeld = this.isHeld;
    try {
      this.update();
      this.isHeld = true;
      return work();
    } finally {
      this.isHeld = wasHeld;
    }
  }

  /** For questions that no browser is to answer in the engine's place. */
  unaided<T>(work: () => T): T {
    this.isUnaided = true;
    try {
      return work();
    } finally {
      this.isUnaided = false;
    }
  }

  /** The test fails on a refusal even if the error is caught, since what ran on from there ran on no answer. */
  orFail<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (error instanceof Refusal) this.page.tab.stage.failAtEnd(error);
      throw error;
    }
  }

  /** These two need no stylesheet, and so build none. */
  matches(media: string): boolean {
    return this.orFail(() => (this.answer({ media }) as Findings).flag);
  }

  supports(condition: string): boolean {
    return this.orFail(() => (this.answer({ supports: condition }) as Findings).flag);
  }

  tell(change: Change): void {
    this.changes.push(change);
    this.noteChange();
  }

  close(): void {
    this.page.sheets.record();
    if (this.document !== undefined) kit.post({ kind: "closeLayout", document: this.document });
  }

  private noteChange(): void {
    this.revision++;
    this.answers.clear();
  }

  private update(): Mirror {
    const { changes } = this;
    const known = changes.length;
    const { mirror, states } = (this.copy ??= this.open());
    if (this.isHeld) return mirror;
    mirror.update();
    states.update();
    this.updateViewport();
    if (changes.length > known) this.noteChange();
    if (this.breakdown) return mirror;
    const sheets = this.readSheets(mirror);
    for (const change of sheets) this.tell(change);
    // From now on other pages take the new texts as sent.
    if (sheets.length > 1) this.answer({ media: "all" });
    return mirror;
  }

  /** An app that catches this must not go on to pass with no styles. */
  private readSheets(mirror: Mirror): Change[] {
    try {
      return this.page.sheets.changes(mirror.hasSheetsInBody);
    } catch (error) {
      this.page.tab.stage.failAtEnd(error as Error);
      throw error;
    }
  }

  private open(): { mirror: Mirror; states: States } {
    const { page, changes } = this;
    const { document } = page.window;
    completeVersions(document);
    changes.push({ base: { url: page.base ?? document.baseURI, quirks: document.compatMode === "BackCompat" } });
    const mirror = new Mirror(innerOf(document), changes, (name, value) => page.sheets.noteAttribute(name, value));
    return { mirror, states: new States(page, mirror, changes) };
  }

  private updateViewport(): void {
    const [width, { height }] = [this.width ?? this.page.tab.size.width, this.page.tab.size];
    if (this.viewport !== (this.viewport = `${width} ${height}`)) this.tell({ viewport: [width, height] });
  }

  private answer(question: Question): Finding {
    if (this.page.isClosed) throw errorOf({ message: `${this.page.tab.name} has left this page` });
    if (this.breakdown) throw this.breakdown;
    this.updateViewport();
    const key = JSON.stringify(question);
    const known = this.answers.get(key);
    if (known) return known;
    for (let raw: Buffer[] = []; ;) {
      kit.send(this.request(question), raw);
      const answer = this.receive();
      if ("found" in answer) return (this.answers.set(key, answer.found), answer.found);
      if ("notModelled" in answer) {
        const found = this.isUnaided
          ? undefined
          : this.hold(() => this.page.tab.twin?.answerRefused(this.page, question));
        if (!found) throw explain(this.page, answer.notModelled);
        return (this.answers.set(key, found), found);
      }
      if ("broken" in answer) throw this.breakdown;
      const provided = answer.needs.map((address) => provide(this.page, address));
      this.changes.push(...provided.map(([change]) => change));
      raw = provided.flatMap(([, bytes]) => (bytes ? [bytes] : []));
    }
  }

  private request(question: Question): Message {
    return { kind: "layout", document: (this.document ??= ++documents), changes: this.changes.splice(0), question };
  }

  private receive(): LayoutAnswer {
    const [answer] = kit.offTheClock(() => kit.receive<LayoutAnswer>());
    if ("broken" in answer) this.breakdown ??= refusal(`layout failed (${answer.broken})`, "this page");
    return answer;
  }
}
