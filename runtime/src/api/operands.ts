// Compiled calls of `assert` report the parts of their condition here, just before `assert` runs.

export interface Condition {
  text: string;
  operands: [text: string, value: unknown][];
}

let operands: Condition["operands"] = [];
let latest: Condition | undefined;

export function operand<T>(text: string, value: T): T {
  operands.push([text, value]);
  return value;
}

export function condition<T>(text: string, value: T): T {
  // A condition that awaits lets others be evaluated in the middle of it.
  latest = { text, operands: operands.filter(([part]) => text.includes(part)) };
  operands = operands.filter(([part]) => !text.includes(part));
  return value;
}

export function takeCondition(): Condition | undefined {
  const taken = latest;
  latest = undefined;
  return taken;
}
