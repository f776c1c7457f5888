// The way to the engine, which the boot script hands to the bundle that it loads.
import type { Boot } from "./boot/main";

declare const __gr: Boot;

export type { Code } from "./boot/code";
export const { ask, compile, forget, main, nextCommand, post, readable, receive, saveCode, send, withDefaultFlags } =
  __gr;
