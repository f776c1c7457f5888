// `jest`, and the module `@jest/globals`.
import { errorOf } from "../failure";
import { NAMESPACE } from "../loader/instance";
import { unit } from "../worker/unit";
import { seen } from "../world/seen";
import { declarations } from "./declare";
import { jestExpect } from "./expect";
import { isNamespace, modules } from "./modules";
import { state } from "./state";
import { timers } from "./timers";

function spyOn(holder: object, name: string, access?: "get" | "set"): unknown {
  if (unit.settings.sealedExports && isNamespace(holder) && Object.hasOwn(holder, name)) {
    const hint = "swc compiles exports so that no spy can replace them: use jest.mock() for the module";
    throw errorOf({ name: "TypeError", message: `Cannot redefine property: ${name}`, hint });
  }
  return state().mocker.spyOn(holder as never, name as never, access as never);
}

export const jest = {
  ...modules,
  doMock: modules.mock,
  dontMock: modules.unmock,
  unstable_unmockModule: modules.unmock,
  genMockFromModule: modules.createMockFromModule,
  autoMockOn: modules.enableAutomock,
  autoMockOff: modules.disableAutomock,
  ...timers,

  fn: (implementation?: never) => state().mocker.fn(implementation),
  spyOn,
  replaceProperty: (...values: [never, never, never]) => state().mocker.replaceProperty(...values),
  isMockFunction: (value: unknown) => (value as { _isMockFunction?: boolean } | undefined)?._isMockFunction === true,
  mocked: <T>(value: T): T => value,
  clearAllMocks: (): unknown => (unit.jest?.usedMocker?.clearAllMocks(), jest),
  resetAllMocks: (): unknown => (unit.jest?.usedMocker?.resetAllMocks(), jest),
  restoreAllMocks: (): unknown => (unit.jest?.usedMocker?.restoreAllMocks(), jest),

  setTimeout: (ms: number): unknown => (Object.assign(unit.settings, { testTimeout: ms, hookTimeout: ms }), jest),
  retryTimes: (count: number, options?: { waitBeforeRetry?: number }): unknown => (
    (unit.settings.retry = { count, delay: options?.waitBeforeRetry ?? 0 }),
    jest
  ),
  getSeed: (): number => (
    (seen.volatile ||= unit.context.isSeedDrawn),
    (unit.settings.sequence as { seed: number }).seed
  ),
  isEnvironmentTornDown: (): boolean => false,
};

export const jestGlobals = () => ({ ...declarations, expect: jestExpect(), jest });
export const jestModule = (): object => Object.setPrototypeOf(jestGlobals(), NAMESPACE);
