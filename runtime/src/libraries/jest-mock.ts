export { ModuleMocker } from "jest-mock";
