import { type SyntheticEvent, useState } from "react";
import { Navigate, useOutletContext, useRevalidator } from "react-router";
import type { Member } from "../../shared/types";
import * as api from "../api";
import { Alert, Field, valueOf } from "../components/forms";
import { useAction } from "../useAction";

export function SignIn() {
  const member = useOutletContext<Member | null>();
  const { revalidate } = useRevalidator();
  const { pending, error, run } = useAction();
  const [isNew, setIsNew] = useState(false);

  function submit(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    const [email, password] = [valueOf(form, "email"), valueOf(form, "password")];
    return run(async () => {
      await (isNew ? api.signUp(valueOf(form, "fullName"), email, password) : api.signIn(email, password));
      await revalidate();
    });
  }

  if (member) return <Navigate to="/" replace />;

  return (
    <form onSubmit={submit} className="card mx-auto grid w-full max-w-sm gap-4">
      <h1>{isNew ? "Join us" : "Welcome back"}</h1>
      {isNew && <Field label="Name" name="fullName" autoComplete="name" maxLength={80} />}
      <Field label="Email" name="email" type="email" autoComplete="email" />
      <Field
        label="Password"
        name="password"
        type="password"
        autoComplete={isNew ? "new-password" : "current-password"}
      />
      <Alert message={error} />
      <button className="button primary" disabled={pending}>
        {isNew ? "Create my account" : "Sign in"}
      </button>
      <button
        type="button"
        className="cursor-pointer text-sm text-stone-600 underline"
        onClick={() => setIsNew(!isNew)}
      >
        {isNew ? "I have an account" : "I am new here"}
      </button>
    </form>
  );
}
