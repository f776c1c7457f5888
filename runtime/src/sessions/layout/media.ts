// `matchMedia`, answered by the engine that answers the stylesheets' own queries.
import { define, emit } from "../kit";
import { Event, EventTarget } from "../node-classes";
import type { Page } from "../page";

export function addMedia(page: Page): void {
  const { window, layout } = page;
  function matchMedia(query: string): object {
    const [list, media] = [new EventTarget(), String(query)];
    let was = layout.matches(media);
    page.onResize.push(() => {
      if (was !== layout.matches(media))
        emit(list, Object.assign(new Event("change"), { media, matches: (was = !was) }));
    });
    define(list, {
      media,
      onchange: null,
      get matches() {
        return layout.matches(media);
      },
      addListener: (listener: EventListener) => list.addEventListener("change", listener),
      removeListener: (listener: EventListener) => list.removeEventListener("change", listener),
    });
    return list;
  }
  define(window, { matchMedia });
}
