// Times a session's actions on a table of many rows, and prints the samples for `pages.mjs`.
import { memo, useState } from "react";
import { app, assert, equal, test } from "greenroom";

// A test's clocks leave out the time that the engine takes, and CPU time is the least upset by other work.
const cpuNow = () => Object.values(process.cpuUsage()).reduce((sum, part) => sum + part) / 1000;

/** Ten elements. */
const Row = memo(function Row({ n }) {
  const [amount, setAmount] = useState("");
  const [isPaid, setIsPaid] = useState(false);
  return (
    <tr>
      <th>Order {n}</th>
      <td>
        <label htmlFor={`amount-${n}`}>Amount {n}</label>
        <input id={`amount-${n}`} value={amount} onChange={(event) => setAmount(event.target.value)} />
      </td>
      <td>
        <b>{isPaid ? "Paid" : "Due"}</b>
      </td>
      <td>
        <button onClick={() => setIsPaid(!isPaid)}>Pay {n}</button>
        <a href={`#${n}`}>More</a>
      </td>
    </tr>
  );
});

function Orders({ rows }) {
  const [title] = useState("Orders");
  return (
    <table aria-label={title}>
      <tbody>
        {Array.from({ length: rows }, (_, n) => (
          <Row key={n} n={n} />
        ))}
      </tbody>
    </table>
  );
}

for (const rows of JSON.parse(process.env.SIZES))
  test(`${rows} rows`, { timeout: 600_000 }, async () => {
    let s;
    const last = rows - 1;
    const actions = {
      "Opening it": async () => (s = await app(Orders, { props: { rows } })),
      "A click by role and name": () => s.click({ role: "button", name: `Pay ${last}` }),
      "A click by name": () => s.click({ name: `Pay ${last}` }),
      "A change by label": (turn) => s.change({ label: `Amount ${last}` }, String(turn)),
      "A change by role and name": (turn) => s.change({ role: "textbox", name: `Amount ${last}` }, String(turn)),
      "A query by text": () => equal(s.elements({ text: `Order ${last}` }).length, 1),
      "A query for all links": () => equal(s.elements({ role: "link" }).length, rows),
      "Reading state": () => equal(s.state.title, "Orders"),
      "Whether it fits": (turn) => assert(s.fits(1000 + turn)),
    };
    for (const [name, act] of Object.entries(actions)) {
      const times = [];
      for (let turn = 0; turn < Math.min(15, Math.max(1, 3000 / rows)); turn++) {
        const started = cpuNow();
        await act(turn);
        times.push(cpuNow() - started);
      }
      console.log(`timing ${JSON.stringify([name, times, rows])}`);
    }
  });
