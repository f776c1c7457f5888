// The HTTP API, as the dashboard uses it.
import type { Failure, Frame, Output, Status, Step, TestResult } from "../../../runtime/src/protocol";

export type Light = "failed" | "running" | "stale" | "passed" | "not-runnable" | "skipped";

export interface Entry {
  id: string;
  file: string;
  project?: string;
  name: string;
  ancestorTitles: string[];
  status: Light;
  flaky?: boolean;
}

export type News =
  | { kind: "project"; root: string }
  | { kind: "file"; key: [string, string | null]; tests: Entry[] }
  | { kind: "state"; isRunning: boolean; problems: string[] };

export type Place = Omit<Frame, "function">;

export interface Excerpt {
  at: Frame;
  first: number;
  lines: string[];
}

interface Statement {
  text: string;
  values: (string | null)[];
  outcome: string;
  failed: boolean;
}

export interface Result {
  place: Place;
  test: (TestResult & { statements: Statement[] }) | null;
  failures: { failure: Failure; excerpt: Excerpt | null }[];
  /** What led to the failures, in words. */
  accounts: string[];
  output: Output[];
}

export interface Background {
  dossier: Dossier;
  /** The address of the app's book, while it is served, and that of each file's chapter. */
  book: string | null;
  chapters: Record<string, string>;
}

interface Dossier {
  story: string[];
  grounds: { files: [string, string[]][]; packages: string[]; variables: string[] };
  history: { at: number; status: Status; durationMs: number; because: string }[];
  hasSessions: boolean;
}

export interface Replay {
  steps: Step[];
  status: Status;
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The token is stored, so that a tab from an earlier `greenroom dev` takes up that of a newer one's link. */
function token(): string | null {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    localStorage.setItem("token", given);
    history.replaceState(null, "", "/");
  }
  return localStorage.getItem("token");
}

async function request(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const headers = { authorization: `Bearer ${token()}` };
  const response = await fetch(`/api/${path}`, {
    headers,
    signal,
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Refusal(response.status, (await response.json()).error);
  return response;
}

export const ask = async <Answer>(path: string, body?: object, signal?: AbortSignal): Promise<Answer> =>
  (await request(`tests/${path}`, body, signal)).json();

/** The answer lists every test, which the board has told already. */
export const runTests = async (ids?: string[]): Promise<void> => (await request("tests/run", { ids })).body?.cancel();

/** Hears the whole board and then its changes, and starts again whenever the connection is lost. */
export async function follow(hear: (news: News) => void, onLost: (reason: unknown) => void): Promise<never> {
  for (;;) {
    try {
      const reader = ((await request("board")).body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", chunk; !(chunk = await reader.read()).done;) {
        const events = (rest + chunk.value).split("\n\n");
        rest = events.pop() ?? "";
        for (const event of events) if (event.startsWith("data: ")) hear(JSON.parse(event.slice(6)));
      }
      onLost(undefined);
    } catch (reason) {
      onLost(reason);
    }
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}
