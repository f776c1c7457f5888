import { createEffect, createMemo, createSignal, onCleanup, Show } from "solid-js";

export function Timer() {
  const [minutes, setMinutes] = createSignal(3);
  const [seconds, setSeconds] = createSignal<number>();
  const isRunning = createMemo(() => (seconds() ?? 0) > 0);
  const isDone = () => seconds() === 0;
  const start = () => setSeconds(minutes() * 60);

  createEffect(() => {
    if (!isRunning()) return;
    const ticking = setInterval(() => setSeconds((left = 1) => left - 1), 1000);
    onCleanup(() => clearInterval(ticking));
  });

  return (
    <main>
      <label>
        Minutes
        <input type="number" value={minutes()} onInput={(event) => setMinutes(event.currentTarget.valueAsNumber)} />
      </label>
      <button disabled={isRunning()} onClick={start}>
        Start
      </button>
      <Show when={isDone()} fallback={<p role="timer">{seconds()}</p>}>
        <p role="alert">Time is up</p>
      </Show>
    </main>
  );
}
