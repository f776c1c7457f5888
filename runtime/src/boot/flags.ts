// V8's flags. Node ships its built-in modules compiled, but V8 refuses that code while any flag is not at its default.
import { setFlagsFromString } from "node:v8";

// The engine has sized the heap with these. V8 reads them only as it starts.
setFlagsFromString("--min-semi-space-size=0 --max-semi-space-size=0 --initial-old-space-size=0");

// V8 would drop the compiled form of code that one file does not use.
let [ours, defaults] = ["--no-flush-bytecode", "--flush-bytecode"];
// This V8 has no tier below its slowest compiler, and would spend a third of a short run optimising code that is
// about to be evaluated afresh. Later ones lack the flag.
if (process.versions.v8.startsWith("11.3.")) {
  ours += " --interrupt-budget=600000";
  defaults += " --interrupt-budget=67584";
}
setFlagsFromString(ours);

let depth = 0;

/** For what loads built-in modules. The code that greenroom caches is made under its own flags, and needs those. */
export function withDefaultFlags<T>(load: () => T): T {
  if (depth++ === 0) setFlagsFromString(defaults);
  try {
    return load();
  } finally {
    if (--depth === 0) setFlagsFromString(ours);
  }
}
