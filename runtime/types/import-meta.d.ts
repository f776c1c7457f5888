interface ImportMeta {
  /** greenroom's API while this file's own tests run, and otherwise absent. */
  readonly test?: typeof import("./index.js");
}
