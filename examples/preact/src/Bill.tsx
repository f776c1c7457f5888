import { signal } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";

export const tipPercent = signal(10);

export function Bill() {
  const [total, setTotal] = useState(0);
  const [people, setPeople] = useState(1);
  const share = useMemo(() => (total * (100 + tipPercent.value)) / 100 / people, [total, people, tipPercent.value]);
  const addPerson = () => setPeople(people + 1);

  useEffect(() => void (document.title = `${share.toFixed(2)} each`), [share]);

  return (
    <main>
      <label>
        Total <input type="number" value={total} onInput={(event) => setTotal(event.currentTarget.valueAsNumber)} />
      </label>
      <label>
        Tip
        <select value={tipPercent.value} onChange={(event) => (tipPercent.value = Number(event.currentTarget.value))}>
          <option value="0">None</option>
          <option value="10">Usual</option>
          <option value="20">Generous</option>
        </select>
      </label>
      <button onClick={addPerson}>One more person</button>
      <output>{share.toFixed(2)}</output>
    </main>
  );
}
