// A page's stylesheets in cascade order. None is built or read until something asks for a style or a box.
import type { Change } from "../../protocol";
import { errorOf, inside, kit, readFile } from "../kit";
import { exchange } from "../net/fetch";
import { Request, URL } from "../node-classes";
import type { Page } from "../page";
import { ORIGIN } from "../tab";
import { appStyles, type AppStyles, isStylesheetLink, type Named } from "./app-styles";
import { STYLESHEET } from "../../stylesheet";
import { cssom, textOfElement, textOfSheet } from "./cssom";
import { type Inner, innerOf, outerOf } from "./nodes";
import { fileAt } from "./resources";
import { numbered } from "./texts";

interface Loader {
  fetch(address: string, options: { element: Inner }): unknown;
}

const FOREIGN_IMPORT = /@import\s*(?:url\(\s*)?["']?((?:https?:)?\/\/[^"')\s]+)/g;

export class Sheets {
  /** What the app's server gave for links. */
  readonly fetched = new Map<string, Buffer>();
  /** The addresses of the page's stylesheets on other hosts, which a session does without. */
  readonly foreign = new Set<string>();
  /** A stylesheet that the configuration has replaced with a stub. */
  stubbed?: string;
  /** The requests for links, which the page's scripts wait for. */
  readonly loading: Promise<void>[] = [];
  /** The list as the engine last heard it. */
  current: { text: string; url: string; media: string }[] = [];
  /** Where a build would put the links to what modules import, if not at the end of the head. */
  bundleAfter?: Inner | null;
  /** Each stylesheet that a module has imported, with the node of the head that it follows. */
  private readonly imported = new Map<string, Inner | null>();
  private readonly built = new Map<string, string>();
  /** The classes that the page's elements have had, and the custom properties that it has named. */
  private readonly names = new Set<string>();
  /** The texts of sheets that were not built. The variables that they use count as named. */
  private readonly unbuilt = new Set<string>();
  /** What a script can turn off with no change to the markup. */
  private switches: { disabled: boolean }[] = [];
  private app?: AppStyles;
  private last = { signs: [] as unknown[], list: "" };

  constructor(private readonly page: Page) {
    const { _resourceLoader: loader } = inside<{ _resourceLoader: Loader }>(page.window.document);
    const fetch = loader.fetch.bind(loader);
    loader.fetch = (address, options) =>
      options.element._localName === "link" ? void this.load(outerOf(options.element)) : fetch(address, options);
  }

  add(id: string): void {
    const { head } = this.page.window.document;
    if (this.imported.has(id)) return;
    this.imported.set(
      id,
      this.bundleAfter === undefined && head ? innerOf(head).lastChild : (this.bundleAfter ?? null),
    );
  }

  noteImport(specifier: string, target: number): void {
    if (STYLESHEET.test(specifier) && !STYLESHEET.test((kit.compile(target) as { id?: string }).id ?? specifier))
      this.stubbed ??= specifier;
  }

  noteAttribute(name: string, value: string): void {
    if (name === "class") for (const part of value.split(/\s+/)) this.names.add(part);
    else if (value.includes("--")) this.noteVariables(value);
  }

  noteVariables(text: string): void {
    for (const name of text.match(/--[\w-]*/g) ?? []) this.names.add(name);
  }

  /** What the engine must hear, if the list has changed since it last did. */
  changes(hasSheetsInBody: boolean): Change[] {
    const { document } = this.page.window;
    const holder = (hasSheetsInBody ? null : document.head) ?? document;
    const adopted = document.adoptedStyleSheets;
    const sizes = [innerOf(holder)._version, cssom.revision, this.imported.size, this.fetched.size];
    const signsNow = (): unknown[] => [holder, ...sizes, ...adopted, ...this.switches.map(({ disabled }) => disabled)];
    const [signs, last] = [signsNow(), this.last];
    if (signs.length === last.signs.length && signs.every((sign, at) => sign === last.signs[at])) return [];
    this.foreign.clear();
    this.switches = [...adopted];
    const named = [...this.inOrder(innerOf(holder)), ...adopted.flatMap(textOfSheet)];
    const sheets = named.flatMap((sheet) => this.read(sheet).map((found) => ({ ...found, media: sheet.media ?? "" })));
    const { changes, list } = numbered((this.current = sheets));
    this.last = { signs: signsNow(), list };
    return list === last.list && changes.length === 1 ? [] : changes;
  }

  /** Makes the result rest on those rules of the project's stylesheets that could have applied to this page. */
  record(): void {
    if (this.built.size === 0) return;
    const { registry, context } = this.page.tab.stage.unit;
    for (const text of this.unbuilt) this.noteVariables(text);
    const names = [...this.names].sort().join(" ");
    kit.offTheClock(() => registry.lookUp({ rules: { from: context.page, sheets: [...this.built.keys()], names } }));
  }

  private inOrder(root: Inner): Named[] {
    const isAlone = this.page.tab.view.kind === "component" && !this.page.built;
    const { before, after } = (this.app ??= isAlone ? appStyles(this.page) : { before: [], after: [] });
    const following = new Map<Inner | null, Named[]>([[null, [...before]]]);
    const isEarly = new Set(before.map((sheet) => ("id" in sheet ? sheet.id : "")));
    for (const [id, node] of this.imported)
      if (!isEarly.has(id)) (following.get(node) ?? following.set(node, []).get(node))?.push({ id });
    following.get(null)?.push(...after.filter((sheet) => !("id" in sheet && this.imported.has(sheet.id))));
    const named: Named[] = [];
    const take = (node: Inner | null): void =>
      void (named.push(...(following.get(node) ?? [])), following.delete(node));
    const walk = (parent: Inner): void => {
      for (let node = parent.firstChild; node; node = node.nextSibling) {
        if (node._localName === "style" || node._localName === "link") named.push(...this.givenBy(outerOf(node)));
        else if (node._localName !== "noscript") walk(node);
        if (following.size > 0) take(node);
      }
    };
    take(null);
    walk(root);
    return [...named, ...[...following.values()].flat()];
  }

  private givenBy(element: HTMLStyleElement): Named[] {
    this.switches.push(element, ...(element.sheet ? [element.sheet] : []));
    return element.localName === "link" ? this.linked(element as HTMLLinkElement) : textOfElement(element);
  }

  private linked(link: HTMLLinkElement): (Named & { address: string })[] {
    const url = isStylesheetLink(link) && URL.parse(link.getAttribute("href") ?? "", this.page.base ?? link.baseURI);
    return url && !link.disabled ? [{ address: url.href, media: link.media }] : [];
  }

  private read(sheet: Named): { text: string; url: string }[] {
    if ("text" in sheet) return [this.scan(sheet.text, this.page.window.document.baseURI, true)];
    if ("id" in sheet) {
      const [path, { root }] = [sheet.id.split("?")[0], this.page.tab.stage];
      const served = path.startsWith(`${root}/`) ? path.slice(root.length) : `/@fs${path}`;
      return [this.scan(this.build(sheet.id), ORIGIN + encodeURI(served), false)];
    }
    const { address } = sheet;
    if (address.startsWith("data:")) return [this.scan(`@import ${JSON.stringify(address)};`, ORIGIN, true)];
    const file = fileAt(this.page, address);
    if (file && !file.isPublic) return this.read({ id: file.path });
    const bytes = file ? readFile(file.path) : this.fetched.get(address);
    if (!bytes && !address.startsWith(`${ORIGIN}/`)) this.foreign.add(address);
    return bytes ? [this.scan(new TextDecoder().decode(bytes), address, true)] : [];
  }

  private scan(text: string, url: string, isUnbuilt: boolean): { text: string; url: string } {
    if (isUnbuilt) this.unbuilt.add(text);
    for (const [, address] of text.includes("@import") ? text.matchAll(FOREIGN_IMPORT) : [])
      this.foreign.add(URL.parse(address, url)?.href ?? address);
    return { text, url };
  }

  private build(id: string): string {
    const { registry, context } = this.page.tab.stage.unit;
    let text = this.built.get(id);
    if (text) return text;
    this.built.set(id, "");
    const [[, handle]] = registry.lookUp({ sheet: { from: context.page, id } });
    const code = kit.offTheClock(() => kit.compile(handle));
    if ("failure" in code) throw errorOf(code.failure);
    // It is evaluated apart from the page's modules, or the result would rest on all of it.
    const apart = new kit.Registry({ native() {}, page: { window: {}, outer: globalThis } });
    text = (apart.start(apart.instance(handle)).exports as { default: string }).default;
    return (this.built.set(id, text), text);
  }

  /** Only the app's server is asked now. A file is read when a style is. */
  private load(link: HTMLLinkElement): void {
    const { page } = this;
    const announce = (type: string): void => page.soon("a link", () => link.dispatchEvent(new page.window.Event(type)));
    const [{ address } = { address: "" }] = this.linked(link);
    if (!address || address.startsWith("data:") || fileAt(page, address)) return announce("load");
    if (!address.startsWith(`${ORIGIN}/`) || !page.tab.stage.server.isConfigured) {
      console.warn(`a session does not load the stylesheet ${address}`);
      return announce("error");
    }
    const keep = async (response: Response): Promise<void> => {
      const [bytes, type] = [Buffer.from(await response.arrayBuffer()), response.headers.get("content-type")];
      if (response.ok && !type?.includes("html")) this.fetched.set(address, bytes);
      announce(this.fetched.has(address) ? "load" : "error");
    };
    const request = new Request(address, { headers: { accept: "text/css,*/*;q=0.1" } });
    this.loading.push(exchange(page.tab, request).then(keep, () => announce("error")));
  }
}
