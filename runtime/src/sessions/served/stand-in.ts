// Has the browser answer a question that the layout engine has refused, on a copy of the page as it stands.
import type { Asked, Copy, Reply, Tree } from "../../browser/orders";
import type { Finding, Question } from "../../protocol";
import { textOfSheet } from "../layout/cssom";
import { innerOf, outerOf } from "../layout/nodes";
import { URL } from "../node-classes";
import type { Page } from "../page";
import { ORIGIN } from "../tab";
import { fileFor, missing, whole } from "./files";
import { BrowserLine } from "./line";

export class StandIn {
  private readonly line: BrowserLine;
  private readonly sheets = new Map<string, string>();
  private copied?: [Page, number];
  /** An address that the copy needed, and that cannot be had here. */
  private lacking?: string;

  /** `fetched` has what the app's server gave the browser for images, fonts and stylesheets. */
  constructor(
    page: Page,
    private readonly fetched: Map<string, Reply>,
  ) {
    this.line = new BrowserLine(page.tab);
  }

  /** Gives nothing if the browser would be guessing too. */
  answer(page: Page, question: Question): Finding | undefined {
    const { layout, tab, window } = page;
    const isCurrent = this.copied?.[0] === page && this.copied[1] === layout.revision;
    const [width, height] = [layout.width ?? tab.size.width, tab.size.height].map(Math.round);
    const copy = isCurrent ? undefined : { ...this.copy(page), url: window.location.href.split("#")[0], width, height };
    this.copied = [page, layout.revision];
    let report = this.line.send({ kind: "ask", copy, question });
    while (report.requests.length > 0)
      report = this.line.send(
        undefined,
        report.requests.map((it) => this.reply(page, it)),
      );
    return this.lacking ? undefined : (report.value as Finding);
  }

  close(): void {
    this.line.close();
  }

  private reply(page: Page, { id, url, destination }: Asked): Reply {
    const doctype = page.window.document.compatMode === "BackCompat" ? "" : "<!DOCTYPE html>";
    if (destination === "document") return whole(id, doctype, ".html");
    const [sheet, fetched] = [this.sheets.get(url), this.fetched.get(url)];
    const found = sheet === undefined ? (fileFor(page, id, url) ?? fetched) : whole(id, sheet, ".css");
    const mayExist = !url.startsWith(`${ORIGIN}/`) || page.tab.stage.server.isConfigured;
    if (!found && mayExist && /^(image|font|style)/.test(destination) && !url.endsWith("/favicon.ico"))
      this.lacking = url;
    return found ? { ...found, id } : missing(id);
  }

  private copy(page: Page): Copy {
    const { layout, window, topLayer, scrolling } = page;
    const idOf = (node: Node): number => layout.idOf(node) as number;
    function treeOf(node: Node, isInShadow: boolean): Tree[] {
      const id = isInShadow ? undefined : idOf(node);
      if (node.nodeType === node.TEXT_NODE) return [{ id, text: node.nodeValue ?? "" }];
      if (node.nodeType !== node.ELEMENT_NODE) return [];
      const element = node as HTMLInputElement & HTMLOptionElement;
      const { localName: tag, namespaceURI: namespace, value, checked, indeterminate, selected, type } = element;
      const isTyped = tag === "textarea" || (tag === "input" && !/^(file|checkbox|radio)$/.test(type));
      const properties = isTyped
        ? { value }
        : tag === "input"
          ? { checked, indeterminate }
          : tag === "option"
            ? { selected }
            : {};
      const attributes = [...element.attributes].map((it): [string, string] => [it.name, it.value]);
      const children = [...node.childNodes].flatMap((child) => treeOf(child, isInShadow));
      return [{ id, tag, namespace, attributes, properties, children, shadow: shadowOf(element) }];
    }
    function shadowOf(element: Element): Tree[] | undefined {
      const inner = innerOf(element)._shadowRoot;
      if (!inner) return undefined;
      const root = outerOf<ShadowRoot>(inner);
      const adopted = (root.adoptedStyleSheets ?? []).flatMap(textOfSheet).map((sheet): Tree => {
        return { tag: "style", namespace: element.namespaceURI, attributes: [], properties: {}, children: [sheet] };
      });
      return [...[...root.childNodes].flatMap((child) => treeOf(child, true)), ...adopted];
    }
    this.lacking = undefined;
    const sheets = page.sheets.current.map(({ text, url, media }) => {
      // Under its own path, what it names is found as it would be.
      const { href } = Object.assign(new URL(url), { search: `?copy=${this.sheets.size}`, hash: "" });
      return (this.sheets.set(href, text), { href, media });
    });
    const { activeElement, documentElement, body } = window.document;
    const connected = <Found extends Node>(nodes: Iterable<Found>): Found[] =>
      [...nodes].filter((it) => it.isConnected);
    return {
      root: treeOf(documentElement, false)[0],
      sheets,
      focus: activeElement && activeElement !== body ? idOf(activeElement) : undefined,
      modals: topLayer.openModals.map(idOf),
      popovers: connected(topLayer.popovers).map(idOf),
      scrolls: connected(scrolling.moved.keys()).map((node) => [idOf(node), ...(scrolling.moved.get(node) ?? [0, 0])]),
    };
  }
}
