// As much of jsdom as sessions use.
declare module "jsdom" {
  export class CookieJar {
    getCookieStringSync(url: string): string;
    getCookiesSync(url: string, options: object): { key: string; value: string; path: string; httpOnly: boolean }[];
    setCookieSync(cookie: string, url: string, options?: { ignoreError: boolean }): void;
  }
  export class VirtualConsole {
    on(event: "jsdomError", listener: (error: Error & { type?: string; detail?: unknown }) => void): this;
  }
  export class JSDOM {
    constructor(html: string, options: object);
    readonly window: Window & typeof globalThis;
  }
}
