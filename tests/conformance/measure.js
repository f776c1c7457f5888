// Runs in the page, both in Chromium and in a session.

/** The box of each element that is shown, by its place in document order. */
export function measure() {
  return [...document.querySelectorAll("body, body *")].map((element) => {
    if (!element.checkVisibility() || element.getClientRects().length === 0) return null;
    const { x, y, width, height } = element.getBoundingClientRect();
    return { name: [element.localName, ...element.classList].slice(0, 4).join("."), box: [x, y, width, height] };
  });
}
