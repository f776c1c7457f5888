// Where a session's requests end: at the test's mocks, or at the app's own server, in this process.
import { AsyncLocalStorage } from "node:async_hooks";
import { define, errorOf, kit } from "../kit";
import { Headers, Response, URL } from "../node-classes";
import type { Stage } from "../stage";
import { ORIGIN, type Tab } from "../tab";
import { nameOf } from "./fetch";
import { type Handler, handlerOf } from "./handler";

export class Server {
  /** Set while a request passes through a mocking library, for when that library passes it on. */
  private readonly onward = new AsyncLocalStorage<Handler>();
  private handler?: Promise<Handler>;

  constructor(private readonly stage: Stage) {
    kit.network.route = () => this.onward.getStore();
  }

  get isConfigured(): boolean {
    return this.stage.unit.settings.app.server !== null;
  }

  async credentialsFor(who: unknown): Promise<Iterable<[string, string]>> {
    if (this.stage.unit.settings.app.session === null) return [];
    const hook = await this.configured("session");
    if (typeof hook === "function") return new Headers(await hook(who));
    throw errorOf({
      message: "the `session` module's default export is not a function",
      hint: "export (who) => headers",
    });
  }

  send(request: Request, tab: Tab, who: unknown): Promise<Response> {
    const pass = (): Promise<Response> => this.pass(request, tab, who);
    this.stage.trace?.add("request", nameOf(request.method, request.url));
    return this.stage.mocks?.routes.answer(request, tab.page, pass) ?? pass();
  }

  private pass(request: Request, tab: Tab, who: unknown): Promise<Response> {
    const deliver: Handler = (passed) => this.deliver(passed, tab, who);
    if (globalThis.fetch === this.stage.unit.environmentFetch) return deliver(request);
    // MSW takes a handler's relative path from the page's address.
    if (!("location" in globalThis)) define(globalThis, { location: new URL(ORIGIN) });
    const isServed = this.isConfigured && request.url.startsWith(`${ORIGIN}/`);
    const mocked = async (): Promise<Response> => globalThis.fetch(isServed ? request.clone() : request);
    // MSW may be told to refuse what it has no handler for, but the app's own server is a handler too.
    return this.onward
      .run(deliver, mocked)
      .catch((error: Error) =>
        isServed && error.message?.includes("onUnhandledRequest") ? deliver(request) : Promise.reject(error),
      );
  }

  close(): void {
    kit.network.route = kit.network.mocked = undefined;
    this.onward.disable();
  }

  /** It is the test's own copy, so a test and its sessions see the same data. */
  private async configured(key: "server" | "session"): Promise<unknown> {
    const { registry, settings, job } = this.stage.unit;
    const specifier = settings.app[key] as string;
    let handle: number;
    try {
      [[, handle]] = registry.lookUp({ resolve: { from: job.file, importer: null, specifier, how: "import" } });
    } catch {
      throw errorOf({ message: `greenroom.config names ${specifier} as \`${key}\`, and there is no such file` });
    }
    return (await registry.import(registry.instance(handle))).default;
  }

  private async deliver(request: Request, tab: Tab, who: unknown): Promise<Response> {
    const entry = { what: nameOf(request.method, request.url) };
    if (new URL(request.url).origin !== ORIGIN || !this.isConfigured) {
      const reason = request.url.startsWith(ORIGIN)
        ? "greenroom.config names no `server`"
        : "a session reaches only the app's own server";
      const message = `Failed to fetch ${request.method} ${request.url}: ${reason}, and no mock answered`;
      console.error(message);
      this.stage.mocks?.unanswered(entry.what);
      throw new TypeError(message);
    }
    const { activity } = this.stage;
    activity.unanswered.add(entry);
    activity.holdHandles();
    activity.releaseHandles();
    try {
      const handler = await (this.handler ??= this.configured("server").then(handlerOf)).catch((error: unknown) => {
        // The app may swallow a failed request, but the test must hear that its server did not start.
        tab.fail(error);
        throw error;
      });
      const response = await this.onward.run(undefined as never, () => kit.withSession(who, () => handler(request)));
      if (typeof response?.status === "number") return response;
      throw errorOf({ message: `the server gave no Response for ${entry.what}` });
    } catch (error) {
      if (request.signal.aborted) throw error;
      this.stage.step(`the server threw for ${entry.what}: ${String(error)}`);
      console.error(`the server threw for ${entry.what}:`, String(error));
      return new Response("Internal Server Error", { status: 500 });
    } finally {
      activity.unanswered.delete(entry);
      activity.releaseHandles();
    }
  }
}
