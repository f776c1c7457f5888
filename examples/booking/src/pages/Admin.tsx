import type { SyntheticEvent } from "react";
import { useLoaderData, useRevalidator } from "react-router";
import type { Register } from "../../shared/types";
import * as api from "../api";
import { Alert, Field, valueOf } from "../components/forms";
import { RegisterCard } from "../components/RegisterCard";
import { useAction } from "../useAction";

export function Admin() {
  const registers = useLoaderData<Register[]>();
  const { revalidate } = useRevalidator();
  const { pending, error, run } = useAction();

  function addClass(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    return run(async () => {
      await api.addClass({
        title: valueOf(form, "heading"),
        room: valueOf(form, "room"),
        startsAt: new Date(valueOf(form, "startsAt")).toISOString(),
        capacity: Number(valueOf(form, "capacity")),
      });
      form.reset();
      await revalidate();
    });
  }

  return (
    <>
      <h1>Registers</h1>
      {registers.map((register) => (
        <RegisterCard key={register.id} register={register} onChange={revalidate} />
      ))}
      <form onSubmit={addClass} className="card grid gap-4">
        <h2>A new class</h2>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Title" name="heading" maxLength={80} />
          <Field label="Room" name="room" maxLength={80} />
          <Field label="Starts" name="startsAt" type="datetime-local" />
          <Field label="Places" name="capacity" type="number" min={1} max={200} defaultValue={8} />
        </div>
        <Alert message={error} />
        <button className="button primary justify-self-start" disabled={pending}>
          Add the class
        </button>
      </form>
    </>
  );
}
