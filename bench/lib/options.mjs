// The command line that the scripts share.
import { parseArgs } from "node:util";

/**
 * Each key of `defaults` is a flag that takes a whole number. The arguments that remain name suites.
 * `--no-peers` and `--timeout SECONDS`, the limit for any one command, are always there.
 */
export function readOptions(defaults) {
  const numbers = { timeout: 300, ...defaults };
  const flags = Object.fromEntries(Object.keys(numbers).map((name) => [name, { type: "string" }]));
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { ...flags, "no-peers": { type: "boolean" }, "only-bun": { type: "boolean" } },
  });
  for (const name of Object.keys(numbers).filter((flag) => flag in values)) {
    if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number above 0`);
    numbers[name] = Number(values[name]);
  }
  return { ...numbers, peers: !values["no-peers"], onlyBun: values["only-bun"], names: positionals };
}
