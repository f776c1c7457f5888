/** A CSS selector, or what a person would look for. Strings match whole, with white space collapsed. */
export type Query = string | Description;

export interface Description {
  role?: string;
  /** The accessible name. */
  name?: string | RegExp;
  label?: string | RegExp;
  text?: string | RegExp;
  id?: string;
  within?: Query;
  /** The control that is wired to the function of this name. */
  handler?: string;
  /** The field that is bound to the state of this name. */
  state?: string;
}

export interface AppOptions {
  props?: Record<string, unknown>;
  /** A component to put around the view, inside the configuration's `wrapper`. */
  wrapper?: object;
  /** The address that a component starts at. */
  path?: string;
  /** 1280 unless given. */
  width?: number;
  /** 800 unless given. */
  height?: number;
  /** Who is signed in. The default is `session.current`. */
  as?: unknown;
}

/** A test fails if it never looks at a failed result, or at a `left` that is not empty. */
export type Result =
  | { ok: true; error?: undefined; left?: undefined }
  | {
      ok: false;
      error: Error;
      /** The names of the state and the tables that the action changed before it failed. */
      left: string[];
    };

export interface ElementRecord {
  tag: string;
  text: string;
  class: string;
  [attribute: string]: string;
}

/** In CSS pixels, from the top left corner of the window. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Overflow {
  tag: string;
  text: string;
  /** How many pixels it runs past the width. */
  by: number;
}

export interface ViewError {
  id: string;
  error: Error;
}

export interface Leak {
  kind: "timer" | "request" | "subscription";
  what: string;
  /** The file and line that made it, if the project's own code did. */
  at?: string;
}

export type FieldValue = string | number | boolean | string[] | File | File[];

/** One person's browser tab. Each action resolves when every open session has settled. */
export interface Session {
  click(query: Query): Promise<Result>;
  /** Moves the pointer onto it, where it stays until the next click or hover. */
  hover(query: Query): Promise<Result>;
  /** Takes text, an option's value or label, whether a box is checked, or files. */
  change(query: Query, value: FieldValue): Promise<Result>;
  /** A key such as `"Enter"` or `"Shift+Tab"`, or text to type, in which `{Enter}` is a key. */
  press(keys: string): Promise<Result>;
  blur(query: Query): Promise<Result>;
  submit(query: Query): Promise<Result>;
  navigate(path: string): Promise<Result>;
  back(): Promise<Result>;
  reload(): Promise<Result>;
  resize(width: number, height?: number): Promise<Result>;
  /** Puts the tab in the background. */
  hide(): Promise<Result>;
  show(): Promise<Result>;
  /** Changes who the server takes this tab for. The page is not told. */
  login(who: unknown): Promise<Result>;
  logout(): Promise<Result>;
  /** Runs the function that a mounted component, or a module, declares under this name. */
  call(handler: string, ...args: unknown[]): Promise<Result>;
  /** This session's copy of a module. A relative path starts at the file that makes the call. */
  import<Module = Record<string, unknown>>(path: string): Promise<Module>;
  html(): string;
  elements(query: Query): ElementRecord[];
  /** The border box of exactly one element. It is all zeros for one that is not displayed. */
  box(query: Query): Box;
  /** The computed style of exactly one element, by names such as `backgroundColor` or `--gap`. */
  style(query: Query): Record<string, string>;
  /** Whether nothing runs past the width, which is the window's unless given. The app is not told of another. */
  fits(width?: number): boolean;
  /** The outermost elements that run past the width. */
  overflow(width?: number): Overflow[];
  /** State and derived values, by the names that the source gives them. */
  readonly state: Record<string, unknown>;
  stateOf<State = Record<string, unknown>>(component: string): State;
  /** The current path and query string. */
  readonly path: string;
  /** What views threw, and what went uncaught outside any action. A test fails on one that it never looked at. */
  errors(): ViewError[];
  /** Unmounts the app and closes the tab. */
  dispose(): Promise<void>;
  /** What is alive now or, after `dispose`, what outlived the unmounting. */
  leaks(): Leak[];
}
