// A real Chromium, from the PATH.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launch(args = []) {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args });
}

/** A page that closes when the test ends. `page.problems` has what went uncaught in it. */
export async function openBrowser(t, options = {}) {
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.message));
  return page;
}
