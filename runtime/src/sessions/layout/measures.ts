// What a test reads of a page's layout, and the picture that is left if it fails on that.
import { dirname, join, relative } from "node:path";
import type * as api from "greenroom";
import { collapse } from "../describe";
import { errorOf, kit } from "../kit";
import type { Page } from "../page";
import { styleRecord } from "./computed";
import { boxOf } from "./geometry";
import { refuseMissingSheets } from "./refusal";

/** Browsers lay out in 64ths of a pixel, so further digits are noise. */
export const rounded = (length: number): number => Math.round(length * 100) / 100 + 0;

export class Measures {
  /** What the test has measured since its last action, if anything. */
  subject?: { elements: Element[]; width?: number };

  constructor(private readonly page: Page) {}

  box(element: Element): api.Box {
    this.begin([element]);
    const { x, y, width, height } = this.page.layout.orFail(() => boxOf(this.page, element));
    return { x: rounded(x), y: rounded(y), width: rounded(width), height: rounded(height) };
  }

  style(element: Element): Record<string, string> {
    this.begin([element]);
    return styleRecord(this.page, element);
  }

  overflow(width: number | undefined): api.Overflow[] {
    const { layout } = this.page;
    if (width !== undefined) checkSize(width, this.page.tab.size.height);
    this.begin([]);
    const found = this.at(width, () =>
      layout.orFail(() => layout.ask("overflow", "overflow").map(([id, by]) => [layout.elementOf(id), by] as const)),
    );
    this.subject = { elements: found.map(([element]) => element), width };
    return found.map(([{ localName, textContent }, by]) => ({
      tag: localName,
      text: collapse(textContent ?? ""),
      by: rounded(by),
    }));
  }

  /** A line that says where the picture is. */
  picture(): string[] {
    const { subject, page } = this;
    if (!subject) return [];
    const { layout } = page;
    const [svg] = this.at(subject.width, () =>
      layout.ask("texts", { picture: subject.elements.flatMap((element) => layout.idOf(element) ?? []) }),
    );
    return [`  its boxes, with the offender marked: ${keepPicture(page, svg, "svg")}`];
  }

  private begin(elements: Element[]): void {
    const { layout } = this.page;
    layout.orFail(() => layout.hold(() => refuseMissingSheets(this.page)));
    this.subject = { elements };
  }

  private at<T>(width: number | undefined, work: () => T): T {
    this.page.layout.width = width;
    try {
      return work();
    } finally {
      this.page.layout.width = undefined;
    }
  }
}

export function checkSize(width: number, height: number): void {
  if ([width, height].every((length) => typeof length === "number" && length > 0 && length <= 1e6)) return;
  throw errorOf({ message: `a window cannot be ${width} by ${height} pixels` });
}

/** It is named by its content and lies in the cache, so it lasts as long as the result that names it. */
export function keepPicture({ tab }: Page, content: string | Buffer, extension: string): string {
  const name = require("node:crypto").createHash("sha1").update(content).digest("hex").slice(0, 12);
  const file = join(kit.home, ".greenroom/cache/pictures", `${name}.${extension}`);
  kit.ownFs.mkdirSync(dirname(file), { recursive: true });
  kit.ownFs.writeFileSync(file, content);
  return relative(tab.stage.root, file);
}
