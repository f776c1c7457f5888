// What a worker, the helper that drives Chromium, and the script inside each of its pages say to each other.
import type { Question, Rect, Returns } from "../protocol";

/** An element, as its place among the compared children of each of its ancestors, from the body down. */
export type Path = number[];

/** One thing that a person or a test did to a session, to be done again in the browser. */
export type Gesture =
  | { kind: "visit"; url: string }
  | { kind: "key"; key: string; isDown: boolean }
  | { kind: "click" | "hover"; path: Path }
  | { kind: "upload"; path: Path; files: { name: string; mimeType: string; base64: string }[] }
  | { kind: "resize"; width: number; height: number }
  | { kind: "cookies"; cookies: { name: string; value: string; path: string }[] }
  | Scripted;

/** Those that the page's own script carries out. */
export type Scripted =
  | { kind: "type"; path: Path; text: string }
  | { kind: "choose"; path: Path; indices: number[] }
  | { kind: "blur" | "check" | "submit"; path: Path }
  | { kind: "route"; url: string }
  | { kind: "back" | "reload" }
  | { kind: "visibility"; isHidden: boolean }
  | { kind: "call"; handler: string; args: unknown[] };

/** What a page takes over from its session. */
export interface World {
  date: number;
  /** `performance.now()`, which unlike the date moves only as timers run. */
  elapsed: number;
  /** The delays that React asked for in this step, and that the session did not wait out. */
  paced: number[];
  /** What the test's stubs of `confirm` and `prompt` said in this step. */
  answers: unknown[];
  isHidden: boolean;
  /** The functions that typed mocks stand in for. */
  mocks: { id: string; name: string; returns: Returns }[];
}

/** What is compared of one element. */
export interface Line {
  path: Path;
  /** Its tag, the attributes that matter to a person, its value and its own text. */
  facts: Record<string, string>;
  /** Absent where it is not known. */
  isVisible?: boolean;
  box?: Rect;
}

export interface Sight {
  address: string;
  lines: Line[];
  /** What went uncaught since the last look. */
  errors: string[];
}

/** A node of a session's page, under the layout engine's id if it has one. */
export type Tree =
  | { id?: number; text: string }
  | {
      id?: number;
      tag: string;
      namespace: string | null;
      attributes: [string, string][];
      properties: Record<string, unknown>;
      children: Tree[];
      shadow?: Tree[];
    };

/** A session's page without its scripts. */
export interface Copy {
  root: Tree;
  sheets: { href: string; media: string }[];
  focus?: number;
  modals: number[];
  popovers: number[];
  scrolls: [id: number, left: number, top: number][];
}

export type Work =
  | { kind: "open"; program: string; width: number; height: number; timeZone: string; locale: string }
  /** Gives a `Sight`, once the page has settled. */
  | { kind: "follow"; world: World; gestures: Gesture[] }
  /** Gives a `Finding`. `copy` is left out while it is the same as the last. */
  | { kind: "ask"; copy?: Copy & { url: string; width: number; height: number }; question: Question }
  /** Gives a PNG, in base 64. */
  | { kind: "photograph" | "close" | "quit" };

/** A request of the browser's, which only the worker can answer. */
export interface Asked {
  id: number;
  method: string;
  url: string;
  /** Such as `document`, `image`, or `empty` for the app's own requests. */
  destination: string;
  body: string;
}

/** Part of an answer. One with nothing but its `id` says that the rest is not there yet. */
export interface Reply {
  id: number;
  head?: { status: number; headers: [string, string][] };
  base64?: string;
  ending?: "done" | "failed";
}

/** Starts work on a tab, or goes on with the work that is under way. */
export interface Order {
  tab: number;
  work?: Work;
  replies: Reply[];
}

/** The work is over if there are no requests. */
export interface Report {
  requests: Asked[];
  value?: unknown;
}

export const callPath = (id: string, name: string): string =>
  `/@mock/${name}?in=${encodeURIComponent(id).replaceAll("'", "%27")}`;
