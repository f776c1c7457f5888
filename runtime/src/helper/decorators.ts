// Compiles away standard decorators, with whichever compiler the project has.
import { dirname } from "node:path";
import { errorOf } from "../failure";
import type { PluginOutput } from "../protocol";
import { packageFolder, requireFrom } from "./packages";

interface Esbuild {
  transform(source: string, options: object): Promise<{ code: string; map: string }>;
}

interface TypeScript {
  /** Gone in version 7. */
  transpileModule?(source: string, options: object): { outputText: string; sourceMapText: string };
}

/** JSX is left for the engine, which knows the project's settings for it. */
export async function lowerDecorators(path: string, source: string): Promise<PluginOutput> {
  const load = <T>(...names: string[]): T | undefined => {
    const folder = packageFolder(dirname(path), ...names);
    return folder && requireFrom(folder)(folder);
  };
  const loader = /\.[cm]?ts$/.test(path) ? "ts" : "tsx";
  const esbuild = load<Esbuild>("vitest", "vite", "esbuild");
  if (esbuild)
    return esbuild.transform(source, { loader, target: "es2022", jsx: "preserve", sourcemap: true, sourcefile: path });
  const compilerOptions = { target: "es2022", module: "esnext", jsx: "preserve", sourceMap: true };
  const output = load<TypeScript>("typescript")?.transpileModule?.(source, {
    fileName: `module.${loader}`,
    compilerOptions,
  });
  if (output) return { code: output.outputText, map: output.sourceMapText };
  throw errorOf({
    name: "SyntaxError",
    message: "this file has standard decorators, and neither esbuild nor TypeScript 5 or 6 is there to compile them",
    hint: "run `npm install --save-dev esbuild`; for TypeScript's older decorators, set `experimentalDecorators`",
    frames: [{ function: null, file: path, line: 1, column: 1 }],
  });
}
