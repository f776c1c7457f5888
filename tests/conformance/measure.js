// Runs in the page, both in Chromium and in a session.

/** The box of each element that is shown, by its place in document order. */
export function measure() {
  return [...document.querySelectorAll("body, body *")].map((element) => {
    const name = [element.localName, ...element.classList].slice(0, 4).join(".");
    try {
      if (!element.checkVisibility() || element.getClientRects().length === 0) return null;
      const { x, y, width, height } = element.getBoundingClientRect();
      return { name, box: [x, y, width, height] };
    } catch (error) {
      return { name, refusal: /does not model (.*)/.exec(error.message)[1] };
    }
  });
}
