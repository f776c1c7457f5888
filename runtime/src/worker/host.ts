// What a unit's registry is told: which modules the runtime supplies, and what stands in for others.
import { dirname } from "node:path";
import * as expectPackage from "@vitest/expect";
import * as runnerPackage from "@vitest/runner";
import { createChainable } from "@vitest/runner/utils";
import { greenroom } from "../api";
import { rescueClientModule, serverModule } from "../api/app";
import type { Code } from "../engine";
import { vitestEnvironments } from "../environments";
import { errorOf } from "../failure";
import { jest, jestModule } from "../jest";
import { environmentModule } from "../jest/environment-classes";
import type { Host } from "../loader/registry";
import { vitest } from "../vitest";
import { vi } from "../vitest/vi";
import { createHotContext, viteClient } from "../vitest/vite-client";
import { addon, builtin } from "../world";
import { takeFirstStop } from "./inspector";
import { type Unit, unit as current } from "./unit";

const SUPPLIED: Record<string, () => unknown> = {
  greenroom: () => greenroom,
  "greenroom/server": () => serverModule,
  vitest: () => vitest().module,
  "vitest/suite": () => ({ ...runnerPackage, createChainable }),
  "vitest/environments": () => vitestEnvironments,
  "vitest/runtime": () => vitestEnvironments,
  chai: () => expectPackage.chai,
  "@vitest/expect": () => expectPackage,
  "@vitest/runner": () => runnerPackage,
  "@jest/globals": jestModule,
  "jest-environment-jsdom": () => environmentModule("jsdom"),
  "jest-environment-node": () => environmentModule("node"),
  "/@vite/client": () => viteClient,
};

export function native(code: Code): unknown {
  if (code.id === "node:net") current.database?.owners.follow();
  if (code.id.startsWith("node:")) return builtin(code.id);
  return code.id.startsWith("greenroom:") ? SUPPLIED[code.id.slice("greenroom:".length)]() : addon(code);
}

export function hostFor(unit: Unit): Host {
  const filename = unit.job.path;
  return {
    native,
    main: { id: filename, filename, path: dirname(filename), exports: {}, children: [], paths: [] },
    substitute: (...request) => unit.mocks.substitute(...request),
    isMocked: (handle) => Boolean(unit.mocks.declared.get(handle)),
    adopt: (importer) => unit.mocks.adopt(importer),
    jest: () => Reflect.get(globalThis, "jest") ?? (unit.timers.isFake ? vi : undefined),
    rescue: rescueClientModule,
    asNode: !unit.settings.interopDefault,
    asBabel: unit.settings.dialect === "jest",
    // A file's own tests run when it is the test file, and not each time that something imports it.
    extendMeta(meta, code) {
      if (code.handle === unit.job.file) Object.assign(meta, { test: greenroom, vitest: vitest().module });
      if (unit.settings.dialect === "jest") Object.assign(meta, { jest });
      else if (unit.hasPage && !code.external) Object.assign(meta, { hot: createHotContext() });
    },
    takeFirstStop,
    onHoistedFromBlock({ id }) {
      if (unit.settings.major < 5) return;
      const message = `${id} calls vi.mock, vi.unmock or vi.hoisted outside its top level, which Vitest 5 refuses`;
      throw errorOf({ message, hint: "move the call to the top level, where it runs anyway, or use vi.doMock" });
    },
  };
}
