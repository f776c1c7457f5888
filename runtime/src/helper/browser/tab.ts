// One person's tab in Chromium: it does again what their session did, and says what it settled on.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, CDPSession, Page } from "playwright-core";
import type { InPage } from "../../browser/main";
import type { Gesture, Line, Sight, Work } from "../../browser/orders";
import type { Finding } from "../../protocol";
import { type Loopback, TAB_HEADER, Traffic } from "./loopback";

type Of<Kind> = Work & { kind: Kind };

const PATIENCE_MS = 20_000;
/** A page that is replaced takes the scripts that were running in it along. */
const REPLACED = /Execution context was destroyed|because of a navigation|__gr is not defined/;
let script: string | undefined;

export class BrowserTab {
  readonly traffic = new Traffic();
  private readonly inFlight = new Map<string, { url: string; loaderId: string }>();
  private readonly errors: string[] = [];
  private starter?: { world: string; dispose(): Promise<void> };

  private constructor(
    private readonly page: Page,
    private readonly devTools: CDPSession,
    private readonly forget: () => void,
  ) {
    const { inFlight } = this;
    // Playwright tells of a request only once it could be intercepted, by when the page may have seemed settled.
    devTools.on("Network.requestWillBeSent", ({ requestId, loaderId, request: { url } }) => {
      if (url.startsWith("http")) inFlight.set(requestId, { url, loaderId });
    });
    devTools.on("Network.loadingFinished", ({ requestId }) => inFlight.delete(requestId));
    devTools.on("Network.loadingFailed", ({ requestId }) => inFlight.delete(requestId));
    devTools.on("Page.frameNavigated", ({ frame }) => {
      for (const [id, { loaderId }] of frame.parentId ? [] : inFlight)
        if (loaderId !== frame.loaderId) inFlight.delete(id);
    });
    page.on("pageerror", (error) => this.errors.push(`${error.name}: ${error.message}`));
    page.on("dialog", (dialog) => void dialog.accept().catch(() => {}));
  }

  static async open(browser: Browser, loopback: Loopback, work: Of<"open">): Promise<BrowserTab> {
    const [{ width, height, timeZone, locale }, name] = [work, randomUUID()];
    const context = await browser.newContext({
      viewport: { width, height },
      timezoneId: timeZone,
      locale,
      serviceWorkers: "block",
      acceptDownloads: false,
      permissions: ["clipboard-read", "clipboard-write"],
      extraHTTPHeaders: { [TAB_HEADER]: name },
    });
    context.setDefaultTimeout(PATIENCE_MS);
    await context.addInitScript((script ??= readFileSync(`${__dirname}/browser.js`, "utf8")));
    const page = await context.newPage();
    const devTools = await context.newCDPSession(page);
    await Promise.all([devTools.send("Network.enable"), devTools.send("Page.enable")]);
    const tab = new BrowserTab(page, devTools, () => loopback.tabs.delete(name));
    await context.route(
      ({ host }) => host !== "localhost:3000",
      (route) => tab.traffic.intercept(route),
    );
    loopback.tabs.set(name, tab.traffic);
    return tab;
  }

  async follow({ world, gestures }: Of<"follow">): Promise<Sight> {
    const json = JSON.stringify(world);
    if (this.starter?.world !== json) {
      await this.starter?.dispose();
      const handle = await this.page.addInitScript(`__gr.follow(JSON.parse(${JSON.stringify(json)}))`);
      this.starter = { world: json, dispose: () => handle.dispose() };
      if (this.page.url() !== "about:blank") await this.inPage("follow", world).catch(ignoreReplaced);
    }
    for (const gesture of gestures) await this.perform(gesture).catch(ignoreReplaced);
    const lines = await this.settle();
    return { address: this.page.url(), lines, errors: this.errors.splice(0) };
  }

  async ask({ copy, question }: Of<"ask">): Promise<Finding> {
    if (copy) {
      await this.page.setViewportSize({ width: copy.width, height: copy.height });
      if (this.page.url() !== copy.url) await this.page.goto(copy.url);
      await this.inPage("build", copy);
    }
    return this.inPage("answer", question);
  }

  async photograph(): Promise<string> {
    return (await this.page.screenshot()).toString("base64");
  }

  close(): Promise<void> {
    this.forget();
    return this.page.context().close();
  }

  private inPage<Name extends Exclude<keyof InPage, "page">>(
    name: Name,
    ...values: Parameters<InPage[Name]>
  ): Promise<Awaited<ReturnType<InPage[Name]>>> {
    return this.page.evaluate(`__gr.${name}(...JSON.parse(${JSON.stringify(JSON.stringify(values))}))`);
  }

  /** Settled is calm in the page, with no request open but those that the session is waiting for too. */
  private async settle(): Promise<Line[]> {
    const isQuiet = (): boolean => this.inFlight.size <= this.traffic.held.size;
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(3)) {
      if (!isQuiet()) continue;
      const lines = await this.inPage("settle").catch(ignoreReplaced);
      // Its answer comes after the events for all that the page has requested so far.
      await this.devTools.send("Runtime.evaluate", { expression: "0" }).catch(() => {});
      if (lines && isQuiet()) return lines;
    }
    throw new Error(
      `it never settled${[...this.inFlight.values()].map(({ url }) => `\n  waiting for ${url}`).join("")}`,
    );
  }

  private async perform(gesture: Gesture): Promise<unknown> {
    const { page } = this;
    if (gesture.kind !== "visit" && gesture.kind !== "cookies") await this.inPage("allowFrames");
    switch (gesture.kind) {
      case "visit":
        return page.goto(gesture.url, { waitUntil: "commit" });
      case "click":
      case "hover": {
        const point = await this.inPage("aim", gesture.path);
        if (typeof point === "string") throw new Error(`it could not ${gesture.kind} there: ${point}`);
        return gesture.kind === "click" ? page.mouse.click(...point) : page.mouse.move(...point);
      }
      case "key":
        // A letter that no key of the layout has can only be inserted.
        if (/^[ -~]+$/.test(gesture.key)) return page.keyboard[gesture.isDown ? "down" : "up"](gesture.key);
        return gesture.isDown && page.keyboard.insertText(gesture.key);
      case "upload": {
        const field = await page.evaluateHandle<Element>(`__gr.find(${JSON.stringify(gesture.path)})`);
        const files = gesture.files.map(({ base64, ...file }) => ({ ...file, buffer: Buffer.from(base64, "base64") }));
        return field.setInputFiles(files);
      }
      case "resize":
        return page.setViewportSize({ width: Math.round(gesture.width), height: Math.round(gesture.height) });
      case "cookies":
        await page.context().clearCookies();
        return page.context().addCookies(gesture.cookies.map((cookie) => ({ ...cookie, domain: "localhost" })));
      default:
        return this.inPage("perform", gesture);
    }
  }
}

function ignoreReplaced(error: Error): undefined {
  if (!REPLACED.test(error.message)) throw error;
  return undefined;
}
