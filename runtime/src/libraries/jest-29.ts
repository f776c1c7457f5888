export { expect } from "expect-29";
export { ModuleMocker } from "jest-mock-29";
export { format, plugins } from "pretty-format-29";
