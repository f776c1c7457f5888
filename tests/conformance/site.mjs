// The pages of the layout conformance suite, as the files of a site. A page's name says which stylesheet it gets.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import zlib from "node:zlib";

const PAGES = fileURLToPath(new URL("pages", import.meta.url));
const require = createRequire(new URL("../packages/conformance/", import.meta.url));
const read = (specifier) => fs.readFileSync(require.resolve(specifier));

export const WIDTHS = [1280, 390];
export const HEIGHT = 800;

/** Each page's body, by its name. */
export function pages() {
  const names = fs.readdirSync(PAGES).sort();
  return new Map(names.map((name) => [path.parse(name).name, fs.readFileSync(path.join(PAGES, name), "utf8")]));
}

export function documentOf(name, body) {
  const framework = name.split("-")[0];
  const link = ["bootstrap", "tailwind"].includes(framework) ? `<link rel="stylesheet" href="/${framework}.css">` : "";
  return `<!doctype html><html lang="en"><head><meta charset="utf-8">${link}</head><body>${body}</body></html>`;
}

/** What the pages refer to, by file name. */
export async function assets(bodies) {
  return {
    "bootstrap.css": read("bootstrap/dist/css/bootstrap.min.css"),
    "tailwind.css": await tailwind(bodies),
    "inter.woff2": read("@fontsource-variable/inter/files/inter-latin-wght-normal.woff2"),
    "wide.png": blackImage(1200, 600),
    "photo.png": blackImage(640, 480),
    "avatar.png": blackImage(96, 96),
    "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="32"><rect width="120" height="32"/></svg>',
  };
}

async function tailwind(bodies) {
  const compiler = await require("tailwindcss").compile(read("tailwindcss/index.css").toString());
  return compiler.build([...bodies.join("").matchAll(/class="([^"]*)"/g)].flatMap(([, names]) => names.split(/\s+/)));
}

/** A PNG with one bit for each pixel. */
function blackImage(width, height) {
  const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer).swap32();
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([words(data.length), body, words(zlib.crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([words(width, height), Buffer.from([1, 0, 0, 0, 0])])),
    chunk("IDAT", zlib.deflateSync(Buffer.alloc((1 + Math.ceil(width / 8)) * height))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}
