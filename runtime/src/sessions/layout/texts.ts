// The numbers under which the engine knows stylesheets' texts, so that each is sent once in a worker's life.
import type { Change, Sheet } from "../../protocol";

/** Sheets that scripts add to are new texts each time, and must not pile up. */
const LIMIT = 32 << 20;
const numbers = new Map<string, number>();
let size = 0;

/** The changes must be sent before any other list is numbered. `list` is the same for the same sheets. */
export function numbered(sheets: { text: string; url: string; media: string }[]): { changes: Change[]; list: string } {
  if (size > LIMIT) {
    numbers.clear();
    size = 0;
  }
  const changes: Change[] = [];
  const list = sheets.map(({ text, url, media }): Sheet => {
    if (!numbers.has(text)) {
      changes.push({ define: [numbers.size, text] });
      numbers.set(text, numbers.size);
      size += text.length;
    }
    return { text: numbers.get(text) as number, url, media };
  });
  return { changes: [...changes, { sheets: list }], list: JSON.stringify(list) };
}
