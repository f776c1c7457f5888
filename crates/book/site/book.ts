// Search, and following the wires of the picture. All else in the book works without a script.
type Listed = [name: string, kind: string, place: string, address: string, text: string];

const MOST_RESULTS = 50;
const input = document.querySelector<HTMLInputElement>("#search")!;
const results = document.querySelector<HTMLElement>("#results")!;

function element(tag: string, ...children: (string | Node)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Each word must be somewhere in it. A word in its name counts for more than one in its text. */
function score([name, kind, place, , text]: Listed, words: string[]): number {
  const [title, rest] = [name.toLowerCase(), `${kind} ${place} ${text}`.toLowerCase()];
  const weigh = (word: string) =>
    title.includes(word) ? 10 + word.length / title.length : Number(rest.includes(word));
  return words.every(weigh) ? words.reduce((sum, word) => sum + weigh(word), 0) : 0;
}

function result([name, kind, place, address, text]: Listed, word: string): HTMLElement {
  const link = element("a", element("h3", element("span", element("i", `${kind} `), name), element("small", place)));
  const at = text.toLowerCase().indexOf(word);
  if (at >= 0) {
    const [before, found, after] = [
      text.slice(Math.max(0, at - 50), at),
      text.slice(at, at + word.length),
      text.slice(at + word.length, at + 110),
    ];
    link.append(element("p", before, element("mark", found), after));
  }
  link.className = "card";
  link.setAttribute("href", address);
  return link;
}

function search(): void {
  const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
  const index = (globalThis as { bookIndex?: Listed[] }).bookIndex ?? [];
  const scored = index.map((listed) => ({ listed, score: score(listed, words) })).filter((it) => it.score > 0);
  const best = scored.toSorted((a, b) => b.score - a.score).slice(0, MOST_RESULTS);
  const heading = element("h2", `${scored.length} found`);
  results.replaceChildren(heading, ...best.map(({ listed }) => result(listed, words[0]!)));
  results.hidden = words.length === 0;
}

input.addEventListener("input", search);
results.addEventListener("click", () => (results.hidden = true));
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target === input) results.querySelector("a")?.click();
  if (event.key !== "/" || event.target === input) return;
  event.preventDefault();
  input.focus();
});

/** Lights all that leads to a node, and all that it leads to. */
function follow(picture: Element, node: string | undefined): void {
  picture.querySelectorAll(".lit").forEach((it) => it.classList.remove("lit"));
  picture.classList.toggle("following", node !== undefined);
  const light = (at: string, near: string, far: string) => {
    picture.querySelector(`[data-node="${at}"]`)?.classList.add("lit");
    for (const wire of picture.querySelectorAll(`[data-${near}="${at}"]:not(.lit)`)) {
      wire.classList.add("lit");
      light(wire.getAttribute(`data-${far}`)!, near, far);
    }
  };
  if (node === undefined) return;
  light(node, "from", "to");
  light(node, "to", "from");
}

const wiring = document.querySelector("#wiring");
for (const type of ["pointerover", "focusin"]) {
  wiring?.addEventListener(type, ({ target }) =>
    follow(wiring, (target as Element).closest<SVGElement>("[data-node]")?.dataset.node),
  );
}
wiring?.addEventListener("pointerleave", () => follow(wiring, undefined));
