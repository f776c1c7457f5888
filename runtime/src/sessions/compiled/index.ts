// Under `--compiled`: asks for a page's production build, and starts it.
import { join } from "node:path";
import type { Answer, BuildRequest, Built } from "../../protocol";
import { entryOf, type Framework, frameworkAt } from "../frameworks";
import { errorOf, kit } from "../kit";
import { appStyles, type Named } from "../layout/app-styles";
import { fileAt } from "../layout/resources";
import type { Page } from "../page";
import { documentOfView } from "../served/files";
import type { Stage } from "../stage";
import type { View } from "../view";

/** The result rests on the build's output, and so on all that went into it. */
export function buildOf({ unit }: Stage, entry: BuildRequest["entry"]): Built {
  const mocked = [...unit.mocks.declared].flatMap(([target, mock]): [string, boolean][] => {
    if (!mock) return [];
    const id = typeof target === "string" ? target : (kit.compile(target) as { id?: string }).id;
    // A package has other files in a build than in a test.
    if (!id?.startsWith("/") || id.includes("/node_modules/")) return [[mock.specifier, Boolean(id?.startsWith("/"))]];
    return [[id, unit.registry.instances.get(target as number)?.state === "done"]];
  });
  const request = { entry, mocked: mocked.sort() };
  const [[json]] = kit.offTheClock(() => unit.registry.lookUp({ build: { from: unit.context.page, request } }));
  const answer: Answer<Built> = JSON.parse(json);
  if ("failure" in answer) throw errorOf(answer.failure);
  return answer.value;
}

/** The entry of a view's framework, by the package that its module is nearest to. */
function frameworkOf({ modules }: Page, id: string): string {
  if (id.endsWith(".vue")) return "vue";
  const reached = new Set([modules.find(id, null, "import")[1]]);
  for (const handle of reached) {
    const code = kit.compile(handle);
    if ("failure" in code) continue;
    const entry = entryOf(code.id);
    if (entry) return entry;
    for (const [, , link] of code.requests) if (link !== null) reached.add(link);
  }
  return "react-dom/client";
}

/** Builds a component with an entry of its own, and gives the page the links and the script that a build would. */
export async function loadView(page: Page, shown: View & { kind: "component" }): Promise<Framework> {
  const [{ view, wrappers }, { twin }] = [shown, page.tab];
  const { document } = page.window;
  const { before, after } = appStyles(page);
  const quote = JSON.stringify;
  const idOf = (sheet: Named): string | undefined => {
    const file = "address" in sheet && !sheet.media ? fileAt(page, sheet.address) : undefined;
    return "id" in sheet ? sheet.id : file?.isPublic === false ? file.path : undefined;
  };
  const imports = (sheets: Named[]): string[] =>
    sheets.flatMap((it) => idOf(it) ?? []).map((id) => `import ${quote(id)};`);
  const modules = [...wrappers.toReversed(), view].map(({ id }, at) => {
    return `import * as m${at} from ${quote(id)}; __gr.page.module(${quote(id)}).finish(m${at}, {});`;
  });
  const entry = frameworkOf(page, view.id);
  const code = [...imports(before), ...modules, ...imports(after), `import ${quote(entry)};`];
  const built = (page.built = buildOf(page.tab.stage, { code: code.join("\n") }));
  const links = built.styles.map((file): Named => ({ address: built.base + file }));
  for (const sheet of [...before.filter((it) => !idOf(it)), ...links]) {
    const element = document.createElement("text" in sheet ? "style" : "link");
    if (sheet.media) element.setAttribute("media", sheet.media);
    if ("address" in sheet) Object.assign(element, { rel: "stylesheet", href: sheet.address });
    else if ("text" in sheet) element.textContent = sheet.text;
    document.head.append(element);
  }
  if (twin) twin.document = { url: document.URL, html: documentOfView(page, shown, entry) };
  await page.modules.import(join(built.folder, built.script));
  return frameworkAt(page, entry);
}
