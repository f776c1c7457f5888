export { parse } from "dotenv";
export { expand } from "dotenv-expand";
