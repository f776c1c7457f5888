// Keeps probes and counters out of the source text that functions show, and notes that the text was looked at.
import type { Code } from "../engine";
import { unit } from "./unit";

const PROBE = /\((__gr_h\w+)\[(\d+)\]=1\)>1\?0:|(__gr_h\w+)\[(\d+)\]=1;/g;
const [COUNT, NAME] = [String.raw`__gr_c\[\d+\]`, String.raw`"(?:[^"\\]|\\.)*"`];
/** Each form that the engine's `counters` module writes. */
const COUNTER = new RegExp(
  [
    String.raw` if\(${COUNT}\+\+<0\);else `,
    String.raw`else\{${COUNT}\+\+\}`,
    String.raw`void ${COUNT}\+\+\?\?`,
    String.raw`!\+\+${COUNT}\|\|`,
    String.raw`\+\+${COUNT}&&`,
    String.raw`${COUNT}\+\+(?:;|<0\?0:(?:\{${NAME}:)?)`,
    String.raw`/\*__gr_c\*/\}\[${NAME}\]`,
  ].join("|"),
  "g",
);

/** Code that reads a function's text depends on it as much as code that calls it, and may run it elsewhere. */
export function hideProbes(): void {
  const native = Function.prototype.toString;
  const { toString } = {
    toString(this: Function): string {
      let text = native.call(this === toString ? native : this);
      if (text.includes("__gr_c[")) text = text.replace(COUNTER, "");
      if (!text.includes("__gr_h")) return text;
      let owner: Code | undefined;
      return text.replace(PROBE, (_, arrowName, arrowPart, name, part) => {
        owner ??= [...unit.registry.used.values()].find((code) => code?.probes?.[0] === (arrowName ?? name));
        if (owner?.hits) owner.hits[Number(arrowPart ?? part)] = 1;
        return "";
      });
    },
  };
  Function.prototype.toString = toString;
}
