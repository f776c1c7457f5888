export { Stage } from "../sessions/stage";
