export { mocksOf } from "../mocks";
export { Stage } from "../sessions/stage";
export { CaseRun } from "../suites/case";
export { Smoke } from "../suites/smoke";
