// An image's `load` and `error` events, which jsdom leaves out. Its size is the layout engine's affair.
import { holderOf } from "../kit";
import { type Inner, innerOf, outerOf } from "../layout/nodes";
import { fileAt } from "../layout/resources";
import { URL } from "../node-classes";
import { type Page, pageOf } from "../page";
import { ORIGIN } from "../tab";

interface InnerImage extends Inner {
  _currentRequestState: "unavailable" | "completely available" | "broken";
  _updateTheImageData(): void;
}

const requested = new WeakMap<HTMLImageElement, string>();
const arriving = new WeakMap<Page, (() => void)[]>();
let isWatching = false;

/** All windows share jsdom's class, so this is done once, and leaves alone those that are not a session's. */
export function watchImages({ window }: Page): void {
  if (isWatching) return;
  isWatching = true;
  const holder = holderOf(innerOf(window.document.createElement("img")) as InnerImage, "_updateTheImageData");
  const update = holder._updateTheImageData;
  holder._updateTheImageData = function (this: InnerImage) {
    const image = outerOf<HTMLImageElement>(this);
    const page: Page | undefined = pageOf(image);
    if (page) request(page, image, this);
    else update.call(this);
  };
}

/** An image that only a server could give stays on its way, since nothing here says whether it would come. */
function request(page: Page, image: HTMLImageElement, inner: InnerImage): void {
  const source = image.getAttribute("src") ?? "";
  if (requested.get(image) === source) return;
  requested.set(image, source);
  inner._currentRequestState = "unavailable";
  const address = source && URL.parse(source, page.base ?? image.baseURI)?.href;
  if (!address) return;
  // A page may have more images than an action may have turns, so they arrive together.
  const batch = arriving.get(page) ?? [];
  if (batch.length === 0) page.soon("images", () => batch.splice(0).forEach((arrive) => page.run(arrive)));
  arriving.set(page, batch);
  batch.push(() => {
    const isThere = /^(data|blob):/.test(address) || fileAt(page, address) !== undefined;
    const isAbsent = address.startsWith(`${ORIGIN}/`) && !page.tab.stage.server.isConfigured;
    if (requested.get(image) !== source || !(isThere || isAbsent)) return;
    inner._currentRequestState = isThere ? "completely available" : "broken";
    image.dispatchEvent(new page.window.Event(isThere ? "load" : "error"));
  });
}
