// `app`, `mock` and `session`. All else about sessions is a library, which a worker loads for its first one.
import type * as api from "greenroom";
import * as server from "../../server/index.js";
import { seats } from "../../server/seat.js";
import { ask, compile, forget, main, post, receive, send } from "../engine";
import { startResident } from "../environments/resident";
import { bridgeSignals } from "../environments/jsdom";
import { CLASSES } from "../environments/lazy-classes";
import { callSites, errorOf, framesOf, handlesByFile } from "../failure";
import { revealNodeGlobals } from "../jest/environment";
import { Instance, NAMESPACE } from "../loader/instance";
import { library } from "../loader/library";
import { Registry } from "../loader/registry";
import type { Stage } from "../sessions/stage";
import { unit } from "../worker/unit";
import { spareDrivers } from "../world/drivers";
import { home } from "../world";
import { ownFs, reading } from "../world/files";
import { network, nodeClasses } from "../world/network";
import { offTheClock, real, time } from "../world/schedule";
import { currentNode } from "./node";

/** What the library is given of the worker, whose state it must share and so cannot bundle. */
const makeKit = () => ({
  CLASSES,
  Instance,
  Registry,
  ask,
  bridgeSignals,
  callSites,
  compile,
  currentNode,
  errorOf,
  forget,
  framesOf,
  handlesByFile,
  home,
  main,
  network,
  nodeClasses,
  offTheClock,
  ownFs,
  post,
  reading,
  receive,
  real,
  seats,
  send,
  spareDrivers,
  startResident,
  time,
  withSession: server.withSession,
});
export type Kit = ReturnType<typeof makeKit>;

seats.fallback = () => currentNode() ?? unit.seat;

export const serverModule: object = Object.setPrototypeOf({ ...server }, NAMESPACE);

export function loadSessions(): typeof import("../libraries/sessions") {
  // user-event would register hooks with these as it loads, which is in the middle of a test.
  const hooks = ["afterEach", "afterAll"].map((name) => [name, Reflect.get(globalThis, name)]);
  for (const [name, hook] of hooks) if (hook) Reflect.set(globalThis, name, undefined);
  try {
    return offTheClock(() => library("sessions", makeKit()));
  } finally {
    for (const [name, hook] of hooks) if (hook) Reflect.set(globalThis, name, hook);
  }
}

export function stage(): Stage {
  if (!unit.stage) revealNodeGlobals();
  return (unit.stage ??= new (loadSessions().Stage)(unit));
}

export const app: typeof api.app = async (view, options = {}) => stage().open(view, options);

export const mock: typeof api.mock = (operation: unknown, options: object) =>
  loadSessions().mocksOf(stage()).declare(operation, options);

/** Newer Nodes have a `localStorage`, which is of no use without a file to keep it in. */
const MISSING_GLOBAL = /^\w+ is not defined$|Storage\.getItem is not a function|\(reading 'getItem'\)/;

/**
 * A test imports a view only to name it, and runs in plain Node, where a client module that reads `localStorage`
 * as it loads would throw. Such a module is evaluated in a window that nobody sees instead.
 */
export function rescueClientModule(instance: Instance, error: unknown): Instance | undefined {
  if (!unit.isCollecting || !(error instanceof Error) || !MISSING_GLOBAL.test(error.message)) return undefined;
  const modules = [...unit.registry.instances.values()];
  if (!modules.some(({ declared }) => declared) || instance.declared || instance.code?.handle === unit.job.file)
    return undefined;
  // The server will have no window in production either.
  const server = modules.find(({ code }) => code?.id === unit.settings.app.server);
  return server && instance.descendsFrom(server) ? undefined : stage().evaluateBackstage(instance);
}
