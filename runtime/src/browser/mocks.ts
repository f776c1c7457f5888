// Typed mocks of functions, in the browser. Each call is a request, answered with what the session's call was given.
import type { Instance } from "../loader/instance";
import { present } from "../mocks/present";
import type { Receiver } from "../mocks/model";
import { canonical, dataOf } from "../mocks/values";
import { callPath, type World } from "./orders";

const { XMLHttpRequest: Request } = window;
const replaced = new Set<string>();

function open(path: string, args: unknown[], isAtOnce: boolean, receiver: Receiver): () => void {
  const request = new Request();
  let taken = 0;
  const take = (): void => {
    const lines = request.responseText.split("\n").slice(taken, -1);
    taken += lines.length;
    for (const line of lines) new Function("receiver", line)(receiver);
  };
  request.open("POST", path, !isAtOnce);
  if (!isAtOnce) request.onprogress = request.onload = take;
  request.send(canonical(dataOf(args)));
  if (isAtOnce) take();
  return () => request.abort();
}

export function replaceMocked(instance: Instance, mocks: World["mocks"]): void {
  for (const { id, name, returns } of mocks) {
    const path = callPath(id, name);
    if (id !== instance.code?.id || instance.state !== "done" || replaced.has(path)) continue;
    replaced.add(path);
    const value = (...args: unknown[]): unknown =>
      present(
        returns,
        args,
        (receiver) => open(path, args, returns === "value", receiver),
        (callback) => callback(),
      );
    Object.defineProperty(instance.exports, name, { value, configurable: true });
  }
}
