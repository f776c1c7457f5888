import { render } from "preact";
import { Bill } from "./Bill";

render(<Bill />, document.getElementById("root")!);
