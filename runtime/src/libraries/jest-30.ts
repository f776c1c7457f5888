export { expect } from "expect";
export { ModuleMocker } from "jest-mock";
export { format, plugins } from "pretty-format";
