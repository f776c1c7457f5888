// What Chromium makes of the pages, with the engine's fonts and unhinted text at subpixel positions.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { launch } from "../support/browser.mjs";
import { measure } from "./measure.js";
import { HEIGHT, WIDTHS } from "./site.mjs";

const FONTS = fileURLToPath(new URL("../../crates/layout/fonts/fonts.conf", import.meta.url));

/** `{ boxes, fits }` for each of the pages in `folder` at each width, by keys such as `plain-article 390`. */
export async function askChromium(folder, names) {
  process.env.FONTCONFIG_FILE = FONTS;
  const browser = await launch(["--font-render-hinting=none", "--enable-font-subpixel-positioning"]);
  try {
    const [page, answers] = [await browser.newPage(), {}];
    await page.route("**", (route) => {
      const file = path.join(folder, new URL(route.request().url()).pathname);
      return route.fulfill(fs.existsSync(file) ? { path: file } : { status: 404 });
    });
    for (const name of names) {
      for (const width of WIDTHS) {
        await page.setViewportSize({ width, height: HEIGHT });
        await page.goto(`http://localhost/${name}.html`);
        const fits = await page.evaluate(async () => {
          await document.fonts.ready;
          for (const animation of document.getAnimations()) animation.finish();
          return document.documentElement.scrollWidth <= innerWidth;
        });
        answers[`${name} ${width}`] = { boxes: await page.evaluate(measure), fits };
      }
    }
    return { answers, version: browser.version() };
  } finally {
    await browser.close();
  }
}
