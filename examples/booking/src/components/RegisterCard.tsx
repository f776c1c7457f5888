import type { Member, Register } from "../../shared/types";
import { when } from "../../shared/wording";
import * as api from "../api";
import { useAction } from "../useAction";
import { Alert } from "./forms";

export function RegisterCard({ register, onChange }: { register: Register; onChange(): Promise<void> }) {
  const { pending, error, run } = useAction();
  const { id, title, room, startsAt, capacity, booked, waiting } = register;
  const hasSparePlace = capacity > Math.max(booked.length, 1);

  const resize = (by: number) => run(() => api.resizeClass(id, capacity + by).then(onChange));

  return (
    <article aria-label={title} className="card grid gap-4">
      <header className="flex flex-wrap items-center gap-2">
        <div className="mr-auto">
          <h2>{title}</h2>
          <p className="text-sm text-stone-500">
            {when(startsAt)} · {room}
          </p>
        </div>
        <button className="button" disabled={pending || !hasSparePlace} onClick={() => resize(-1)}>
          Remove a place
        </button>
        <button className="button" disabled={pending} onClick={() => resize(1)}>
          Add a place
        </button>
      </header>
      <Alert message={error} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Names heading={`Booked, ${booked.length} of ${capacity}`} members={booked} />
        <Names heading="Waiting" members={waiting} />
      </div>
    </article>
  );
}

function Names({ heading, members }: { heading: string; members: Member[] }) {
  return (
    <section className="rounded-xl bg-stone-50 p-4 text-sm wrap-anywhere">
      <h3 className="mb-2 font-semibold">{heading}</h3>
      {members.length === 0 && <p className="text-stone-500">Nobody</p>}
      <ol className="list-inside list-decimal space-y-1">
        {members.map(({ id, name, email }) => (
          <li key={id}>
            {name} <span className="text-stone-500">{email}</span>
          </li>
        ))}
      </ol>
    </section>
  );
}
