// Chromium, for one worker under `--served`. Each order is answered when its work is done, or sooner if the browser
// has made requests, which only the worker can answer.
import { join } from "node:path";
import type { Browser } from "playwright-core";
import type { Order, Report, Work } from "../../browser/orders";
import { requireFrom } from "../packages";
import { Loopback } from "./loopback";
import { BrowserTab } from "./tab";

const FONTS = join(__dirname, "../../crates/layout/fonts/fonts.conf");

let started: Promise<{ browser: Browser; loopback: Loopback }> | undefined;
const tabs = new Map<number, BrowserTab>();
let underWay: Promise<unknown> = Promise.resolve();

async function start(program: string): NonNullable<typeof started> {
  const { chromium } = requireFrom(__dirname)("playwright-core") as typeof import("playwright-core");
  const loopback = await Loopback.listen();
  // The app keeps the address that it has in a session, and no other name leads anywhere.
  const rules = `MAP localhost:3000 127.0.0.1:${loopback.port}, MAP * ~NOTFOUND`;
  const browser = await chromium.launch({
    executablePath: program,
    args: [
      `--host-resolver-rules=${rules}`,
      "--no-proxy-server",
      "--font-render-hinting=none",
      "--enable-font-subpixel-positioning",
    ],
    env: { ...process.env, FONTCONFIG_FILE: FONTS },
  });
  return { browser, loopback };
}

async function perform(id: number, work: Work): Promise<unknown> {
  if (work.kind === "open") {
    const { browser, loopback } = await (started ??= start(work.program));
    return void tabs.set(id, await BrowserTab.open(browser, loopback, work));
  }
  if (work.kind === "quit") return (await started)?.browser.close();
  const tab = tabs.get(id) as BrowserTab;
  if (work.kind === "close") tabs.delete(id);
  return work.kind === "follow" ? tab.follow(work) : work.kind === "ask" ? tab.ask(work) : tab[work.kind]();
}

export async function browse({ tab, work, replies }: Order): Promise<Report> {
  const traffic = tabs.get(tab)?.traffic;
  traffic?.reply(replies);
  // Work that was given up may still fail.
  if (work) (underWay = perform(tab, work)).catch(() => {});
  const isAsking = traffic && work?.kind !== "close" && work?.kind !== "photograph";
  const value = await Promise.race([underWay, ...(isAsking ? [traffic.arrival()] : [])]);
  const requests = isAsking ? traffic.take() : [];
  return requests.length > 0 ? { requests } : { requests, value };
}
