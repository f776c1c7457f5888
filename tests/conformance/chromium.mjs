// What Chromium makes of the pages, with the engine's fonts and unhinted text at subpixel positions.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { launch } from "../support/browser.mjs";
import { measure } from "./measure.js";
import { HEIGHT, WIDTHS } from "./site.mjs";

const FONTS = fileURLToPath(new URL("../../crates/layout/fonts", import.meta.url));
const FAMILIES = {
  Sans: ["sans-serif", "-apple-system", "Arial", "Helvetica", "Segoe UI", "ui-sans-serif", "Verdana"],
  Serif: ["serif", "Georgia", "Times New Roman", "ui-serif"],
  Mono: ["monospace", "Courier New", "Menlo", "SFMono-Regular", "ui-monospace"],
};

function fontConfiguration(cache) {
  const edit = (name, mode, value) => `<edit name="${name}" mode="${mode}" binding="strong">${value}</edit>`;
  const aliases = Object.entries(FAMILIES).flatMap(([family, names]) =>
    names.map(
      (name) =>
        `<match><test name="family"><string>${name}</string></test>${edit("family", "assign", `<string>Liberation ${family}</string>`)}</match>`,
    ),
  );
  return `<fontconfig><dir>${FONTS}</dir><cachedir>${cache}</cachedir>${aliases.join("")}
    <match>${edit("family", "append_last", "<string>Liberation Sans</string>")}</match>
    <match target="font">${edit("hinting", "assign", "<bool>false</bool>")}${edit("hintstyle", "assign", "<const>hintnone</const>")}</match>
  </fontconfig>`;
}

/** `{ boxes, fits }` for each of the pages in `folder` at each width, by keys such as `plain-article 390`. */
export async function askChromium(folder, names, scratch) {
  process.env.FONTCONFIG_FILE = path.join(scratch, "fonts.conf");
  fs.writeFileSync(process.env.FONTCONFIG_FILE, fontConfiguration(path.join(scratch, "font-cache")));
  const browser = await launch(["--font-render-hinting=none", "--enable-font-subpixel-positioning"]);
  try {
    const [page, answers] = [await browser.newPage(), {}];
    await page.route("**", (route) =>
      route.fulfill({ path: path.join(folder, new URL(route.request().url()).pathname) }),
    );
    for (const name of names) {
      await page.goto(`http://localhost/${name}.html`);
      for (const width of WIDTHS) {
        await page.setViewportSize({ width, height: HEIGHT });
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
