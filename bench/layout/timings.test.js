// Times layout in a warm session, and prints the samples for `layout.mjs`.
import { performance } from "node:perf_hooks";
import { app, test } from "greenroom";

// A test's clocks leave out the time that the engine takes. This one does not.
const realNow = () => performance.nodeTiming.duration;

/** Ten elements, with text that no other card has. */
const card = (n) => `<div class="col"><div class="card h-100"><div class="card-body">
  <h5 class="card-title">Order ${n} <span class="badge text-bg-secondary">New</span></h5>
  <p class="card-text">Parcel ${n} left the depot this morning, and should arrive <b>before noon</b> tomorrow.</p>
  <div class="d-flex gap-2"><input class="form-control"><button class="btn btn-primary">Track</button></div>
</div></div></div>`;
const cards = (elements, first = 0) =>
  `<div class="row row-cols-4 g-3">${Array.from({ length: elements / 10 }, (_, at) => card(first + at)).join("")}</div>`;
const nested = (depth) => `${'<div class="d-flex">a'.repeat(depth)}${"</div>".repeat(depth)}`;

/** Only `read` is timed. The first third of the turns warm up. */
function sample(name, turns, change, read) {
  const times = Array.from({ length: turns }, (_, turn) => {
    change(turn);
    const started = realNow();
    read();
    return realNow() - started;
  });
  console.log(`timing ${JSON.stringify([name, times.slice(turns / 3)])}`);
}

test("timings", { timeout: 600_000 }, async () => {
  const { body, display } = await (await app("/")).import("./main.js");
  const box = () => body.getBoundingClientRect();
  const restyle = (turn) => body.setAttribute("data-turn", turn);

  sample(
    "200 new elements: send, style, shape and lay out",
    90,
    (turn) => (body.innerHTML = cards(200, turn * 20)),
    box,
  );
  for (const elements of JSON.parse(process.env.SIZES)) {
    body.innerHTML = cards(elements);
    sample(`${elements} elements: style and lay out all again`, Math.max(6, 30_000 / elements), restyle, box);
  }
  for (const depth of [100, 400]) {
    body.innerHTML = nested(depth);
    sample(`${depth} nested flex containers: the same`, 30, restyle, box);
  }
  body.innerHTML = cards(200);
  sample("One element's `display`, after a change", 300, restyle, display);
});
