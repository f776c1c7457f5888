// The DOM libraries, each evaluated once, because that takes a hundred times as long as a new window.
import type { Instance } from "../loader/instance";
import { Registry } from "../loader/registry";
import { native } from "../worker/host";
import { unit } from "../worker/unit";
import { unguardedBuiltin } from "../world";
import { adopting } from "../world/guard";
import { deferClasses } from "./lazy-classes";
import { oneRealm } from "./one-realm";
import { sieveRules } from "./rule-sieve";

const NODE_TIMERS = { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate };

export const resident = new Registry({
  native(code) {
    if (code.id === "node:vm") return oneRealm;
    return code.id.startsWith("node:") ? unguardedBuiltin(code.id) : native(code);
  },
  onEvaluated(instance) {
    deferClasses(instance);
    sieveRules(instance);
  },
  // Under Jest a DOM library lives outside the tests' world, where their fake timers do not reach it.
  timers: () => (unit.settings.dialect === "jest" ? NODE_TIMERS : undefined),
});

export function startResident(handle: number): Instance {
  const instance = resident.instance(handle);
  return instance.state === "done" ? instance : adopting(() => resident.start(instance));
}
