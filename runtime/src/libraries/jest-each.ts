export { bind } from "jest-each";
