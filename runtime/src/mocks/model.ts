// What a mock, an operation and a call are.
import type { Frame } from "../protocol";
import { errorOf } from "../sessions/kit";

/** Where something is written, or a part of it that a JSON pointer names. */
export type Place = (pointer?: string) => Frame[];

export interface Operation {
  /** As the test wrote it. */
  readonly name: string;
  readonly isStream: boolean;
  /** These three throw unless the value has the operation's type, and give it in the form that calls use. */
  args(value: unknown, place: Place): string;
  result(value: unknown, place: Place): unknown;
  error(value: unknown, place: Place): unknown;
}

export interface Answer {
  result?: unknown;
  error?: unknown;
}

export interface Spec extends Answer {
  args?: unknown;
  delayMs?: number;
  manual?: boolean;
}

export interface Receiver {
  /** The result or, for a stream, one more value. */
  give(value: unknown): void;
  fail(error: unknown): void;
  /** Nothing more will come. */
  end(): void;
}

export interface Mock {
  operation: Operation;
  place: Place;
  /** Its position among all the mocks. */
  order: number;
  args?: string;
  answer: Answer;
  delayMs: number;
  manual: boolean;
  call?: Call;
  isRetired: boolean;
}

export interface Call {
  operation: Operation;
  args: string;
  mock?: Mock;
  /** Whether the app gave up on it before it was over. */
  isCancelled: boolean;
  isAnswered: boolean;
  /** Present while someone is listening. */
  receiver?: Receiver;
}

export const misuse = (message: string, hint: string | undefined, place: Place): Error =>
  errorOf({ name: "MockError", message, hint, frames: place() });
