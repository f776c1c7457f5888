// Stands in for `jest-util`, `jest-message-util` and `supports-color` in the bundles of Jest's libraries.
// The real ones patch `fs`, read the environment and load Babel, for the sake of these few functions.

export const isPromise = (value: unknown): boolean =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === "function";

export const convertDescriptorToString = (title: unknown): string =>
  typeof title === "function" ? title.name : String(title);

export const pluralize = (word: string, count: number, ending = "s"): string =>
  `${count} ${word}${count === 1 ? "" : ending}`;

export class ErrorWithStack extends Error {}

export const formatExecError = (error: Error): string => String(error);

/** A matcher that quotes an error leaves out its stack. The report shows where the matcher was called. */
export const separateMessageFromStack = (message: string) => ({ message, stack: "" });
export const formatStackTrace = (stack: string): string => stack;

/** Messages are coloured by the reporter, which knows where they are going. */
export const [stdout, stderr] = [false, false];
