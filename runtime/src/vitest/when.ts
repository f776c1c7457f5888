// `vi.when`, of Vitest 5: what a mock answers to particular arguments.
import { equals, iterableEquality, type MatchersObject } from "@vitest/expect";
import type { Mock } from "@vitest/spy";
import { inspect } from "@vitest/utils/display";
import { customTesters } from "./expect";

interface Answer {
  give(): unknown;
  limit: number;
  uses: number;
}

interface Case {
  values: unknown[];
  answers: Answer[];
}

interface Options {
  onUnmatched?: "throw" | "passthrough" | ((...values: unknown[]) => unknown);
}

const WAYS: Record<string, (value: unknown) => unknown> = {
  Return: (value) => value,
  Resolve: (value) => Promise.resolve(value),
  Reject: (error) => Promise.reject(error),
  Throw(error) {
    throw error;
  },
};

const chains = new WeakMap<object, Case[]>();
const areEqual = (a: unknown[], b: unknown[]): boolean => equals(a, b, [...customTesters, iterableEquality]);

export const isWhenChain = (value: object): boolean => chains.has(value);

export function when(mock: Mock, { onUnmatched = "passthrough" }: Options = {}): object {
  if (!Reflect.get(Object(mock), "_isMockFunction"))
    throw new TypeError("vi.when() needs a mock function, from vi.fn() or vi.spyOn()");
  const [cases, original]: [Case[], Function | undefined] = [[], mock.getMockImplementation()];
  mock.mockImplementation(function (this: unknown, ...values: unknown[]) {
    const left = ({ answers }: Case) => answers.findLast(({ uses, limit }) => uses < limit);
    const answer = cases
      .filter((it) => areEqual(values, it.values))
      .map(left)
      .find(Boolean);
    if (answer) return (answer.uses++, answer.give());
    if (onUnmatched === "throw") throw new Error(`vi.when: no behavior defined when called with ${inspect(values)}`);
    return (onUnmatched === "passthrough" ? original : onUnmatched)?.apply(this, values);
  });
  const link = (methods: object): object => {
    const chain = { ...methods, calledWith, [Symbol.dispose]: () => void mock.mockImplementation(original as never) };
    chains.set(chain, cases);
    return chain;
  };
  function calledWith(...values: unknown[]): object {
    const known = cases.find((it) => areEqual(it.values, values));
    const { answers } = known ?? cases[cases.push({ values, answers: [] }) - 1];
    const methods = Object.entries(WAYS).flatMap(([name, give]) => {
      function add(value: unknown, { times = Infinity } = {}): object {
        if (times < 1) throw new RangeError("vi.when: `times` must be greater than 0");
        answers.push({ give: () => give(value), limit: times, uses: 0 });
        return chain;
      }
      return [
        [`then${name}`, add],
        [`then${name}Once`, (value: unknown) => add(value, { times: 1 })],
      ];
    });
    const chain = link(Object.fromEntries(methods));
    return chain;
  }
  return link({});
}

export const whenMatchers: MatchersObject = {
  toHaveBeenExhausted(chain: object) {
    const cases = chains.get(chain);
    if (!cases) throw new TypeError("toHaveBeenExhausted() needs what vi.when() returned");
    const isSpent = ({ uses, limit }: Answer): boolean => uses >= (limit === Infinity ? 1 : limit);
    const left = cases.filter(({ answers }) => answers.length === 0 || !answers.every(isSpent));
    const pass = cases.length > 0 && left.length === 0;
    const calls = inspect(left.map(({ values }) => values));
    return {
      pass,
      message: () => (pass ? "expected some answers to be left" : `answers are left for the calls ${calls}`),
    };
  },
};
