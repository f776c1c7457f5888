// The files behind a page's addresses: stylesheets, images and fonts. Results rest on those that were asked for.
import type { Change } from "../../protocol";
import { kit, readFile } from "../kit";
import { URL } from "../node-classes";
import type { Page } from "../page";
import { ORIGIN } from "../tab";

export interface ProjectFile {
  path: string;
  /** Whether a build would copy it as it is, and not process it. */
  isPublic: boolean;
}

/** The file that a static host would serve at an address of the app's. */
export function fileAt({ modules, tab, built }: Page, address: string): ProjectFile | undefined {
  const { origin, pathname, protocol } = new URL(address);
  // From source, `new URL("./logo.png", import.meta.url)` names a file.
  if (origin !== ORIGIN && protocol !== "file:") return undefined;
  try {
    const whole = decodeURIComponent(pathname);
    const specifier = built && whole.startsWith(built.base) ? whole.slice(built.base.length - 1) : whole;
    if (built && kit.ownFs.statSync(built.folder + specifier, { throwIfNoEntry: false })?.isFile())
      return { path: built.folder + specifier, isPublic: true };
    const [path] = modules.find(specifier, null, "require");
    if (!path.endsWith(specifier.slice(specifier.lastIndexOf(".")))) return undefined;
    return { path, isPublic: path.endsWith(specifier) && path !== tab.stage.root + specifier };
  } catch {
    return undefined;
  }
}

/** Tells the engine what an address holds. The bytes, if there are any, go with the change. */
export function provide(page: Page, address: string): [Change, Buffer?] {
  const file = fileAt(page, address);
  const bytes = page.sheets.fetched.get(address) ?? (file && readFile(file.path));
  if (bytes) {
    if (/\.css($|[?#])/.test(address)) page.sheets.noteVariables(String(bytes));
    return [{ resource: [address, bytes.length] }, bytes];
  }
  // A read cannot wait for a request, so what only a server could give is not known.
  const isAbsent = address.startsWith(`${ORIGIN}/`) && !page.tab.stage.server.isConfigured;
  return [isAbsent || page.sheets.foreign.has(address) ? { resource: [address, null] } : { unreachable: address }];
}
