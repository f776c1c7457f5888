// Stands in for the `jest-util` package in the bundles of jest-each and jest-mock.

export const isPromise = (value: unknown): boolean =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === "function";

export const convertDescriptorToString = (title: unknown): string =>
  typeof title === "function" ? title.name : String(title);

export class ErrorWithStack extends Error {}
