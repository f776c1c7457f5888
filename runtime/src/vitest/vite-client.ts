// What Vite's output for stylesheets and hot reloading calls.
const ignore = (): void => {};

export const createHotContext = (): object => ({
  data: {},
  ...Object.fromEntries(
    "accept acceptExports prune dispose decline invalidate on off send".split(" ").map((name) => [name, ignore]),
  ),
});

export const viteClient = {
  createHotContext,
  injectQuery: (id: string) => id,
  removeStyle: ignore,
  updateStyle(id: string, css: string) {
    const style = globalThis.document?.head.appendChild(document.createElement("style"));
    style?.setAttribute("type", "text/css");
    style?.setAttribute("data-vite-dev-id", id);
    style?.append(css);
  },
};
