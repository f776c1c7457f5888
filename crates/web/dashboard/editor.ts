// Links that open a place in the user's editor.
import type { Place } from "./api.ts";
import { byId, fill, make } from "./dom.ts";

const byPath = (scheme: string) => (place: Place) =>
  `${scheme}://file${place.file.split("/").map(encodeURIComponent).join("/")}:${place.line}:${place.column}`;

const EDITORS: Record<string, (place: Place) => string> = {
  "VS Code": byPath("vscode"),
  Cursor: byPath("cursor"),
  Zed: byPath("zed"),
  WebStorm: ({ file, line }) => `webstorm://open?file=${encodeURIComponent(file)}&line=${line}`,
};

const choice = byId<HTMLSelectElement>("editor");
export const project = { root: "" };

export const relative = (path: string): string =>
  path.startsWith(`${project.root}/`) ? path.slice(project.root.length + 1) : path;

export function link(place: Place, text = `${relative(place.file)}:${place.line}`): HTMLElement {
  return make("a.place", { href: EDITORS[choice.value](place) }, text);
}

export function offerEditors(onChange: () => void): void {
  const isChosen = (name: string): true | undefined => name === localStorage.getItem("editor") || undefined;
  fill(
    choice,
    Object.keys(EDITORS).map((name) => make("option", { selected: isChosen(name) }, name)),
  );
  choice.addEventListener("change", () => (localStorage.setItem("editor", choice.value), onChange()));
}
