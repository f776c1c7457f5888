import { render } from "solid-js/web";
import { Timer } from "./Timer";

render(() => <Timer />, document.getElementById("root")!);
