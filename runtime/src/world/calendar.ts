// A `Date` that moves with skipped time, and the noting of what makes a result volatile.
import { callSites, isRuntimeFile } from "../failure";
import { time } from "./schedule";
import { seen } from "./seen";

const NativeDate = Date;
const [nativeNow, nativeRandom] = [Date.now, Math.random];

/** The wall clock as tests see it, without their results coming to rest on it. */
export const wallNow = (): number => nativeNow() + time.skipped;

/** `isIncidental` excuses callers whose use of the date or of chance does not reach a verdict. */
export function installCalendar(isIncidental: (file: string) => boolean): void {
  function note(callee: Function): void {
    if (seen.volatile) return;
    const file = callSites(callee, 1)[0]?.getFileName() ?? "";
    if (!file.startsWith("node:") && !isRuntimeFile(file) && !isIncidental(file)) seen.volatile = true;
  }
  function Date(...values: unknown[]): object | string {
    if (new.target && values.length > 0)
      return Reflect.construct(NativeDate, values, new.target === Date ? NativeDate : new.target);
    note(Date);
    return new.target ? Reflect.construct(NativeDate, [wallNow()], new.target) : String(new NativeDate(wallNow()));
  }
  const methods = {
    now: (): number => (note(methods.now), wallNow()),
    random: (): number => (note(methods.random), nativeRandom()),
  };
  const statics = Object.getOwnPropertyDescriptors(NativeDate);
  Object.defineProperties(Date, { ...statics, now: { ...statics.now, value: methods.now } } as PropertyDescriptorMap);
  NativeDate.prototype.constructor = Date;
  Object.assign(globalThis, { Date });
  Math.random = methods.random;

  const { get, ...descriptor } = Object.getOwnPropertyDescriptor(globalThis, "crypto") as PropertyDescriptor;
  let isHooked = false;
  function crypto(): Crypto {
    const value: Crypto = get?.call(globalThis);
    const prototype = Object.getPrototypeOf(value);
    for (const name of isHooked ? [] : ["randomUUID", "getRandomValues"]) {
      const original = prototype[name];
      prototype[name] = function draw(this: Crypto, ...values: unknown[]) {
        note(draw);
        return original.apply(this, values);
      };
    }
    isHooked = true;
    return value;
  }
  Object.defineProperty(globalThis, "crypto", { ...descriptor, get: crypto });
}
