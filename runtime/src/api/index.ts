// The module `greenroom`, which is also `import.meta.test`.
import type * as api from "greenroom";
import { session } from "../../server/index.js";
import { sql } from "../database/sql";
import { errorOf } from "../failure";
import { NAMESPACE } from "../loader/instance";
import { library } from "../loader/library";
import { expect } from "../vitest/expect";
import { vi } from "../vitest/vi";
import { unit } from "../worker/unit";
import { app, mock } from "./app";
import { assert, equal, errorf, fatalf } from "./assertions";
import { test } from "./declare";
import { law } from "./law";

const clock: typeof api.clock = {
  set(date) {
    const moment = new Date(date);
    if (Number.isNaN(moment.getTime()))
      throw errorOf({ name: "TypeError", message: `clock.set was given ${String(date)}, which is not a date` });
    unit.timers.forTest().setSystemTime(moment);
  },
  async advance(ms) {
    if (!(ms >= 0 && Number.isFinite(ms)))
      throw errorOf({ name: "TypeError", message: `clock.advance takes a number of milliseconds, not ${String(ms)}` });
    await (unit.stage?.advance(ms) ?? unit.timers.forTest().tickAsync(ms));
  },
  now: () => new Date(unit.timers.forTest().now),
};

const exports = {
  test,
  law,
  equal,
  assert,
  errorf,
  fatalf,
  clock,
  sql,
  app,
  mock,
  session,
  expect,
  vi,
  get gen() {
    return library("fast-check");
  },
} satisfies Record<keyof typeof api, unknown>;

export const greenroom: object = Object.setPrototypeOf(exports, NAMESPACE);
