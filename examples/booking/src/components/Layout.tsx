import { Link, NavLink, Outlet, useLoaderData, useNavigate, useRevalidator } from "react-router";
import * as api from "../api";
import { useAction } from "../useAction";
import { Alert } from "./forms";

const TAB =
  "text-stone-600 hover:text-stone-900 aria-[current=page]:font-semibold aria-[current=page]:text-emerald-800";

export function Layout() {
  const member = useLoaderData<typeof api.currentMember>();
  const { revalidate } = useRevalidator();
  const navigate = useNavigate();
  const { error, run } = useAction();

  async function signOut() {
    await api.signOut();
    await navigate("/");
    await revalidate();
  }

  return (
    <>
      <header className="border-b border-stone-200 bg-white">
        <nav className="mx-auto flex max-w-4xl flex-wrap items-center gap-x-6 gap-y-2 px-5 py-4 text-sm">
          <Link to="/" className="mr-auto font-serif text-xl text-emerald-900">
            The Workshop
          </Link>
          <NavLink to="/" className={TAB}>
            Classes
          </NavLink>
          {member?.role === "admin" && (
            <NavLink to="/admin" className={TAB}>
              Admin
            </NavLink>
          )}
          {member ? (
            <button className="button" title={member.email} onClick={() => run(signOut)}>
              Sign out
            </button>
          ) : (
            <Link to="/sign-in" className="button">
              Sign in
            </Link>
          )}
        </nav>
      </header>
      <main className="mx-auto grid max-w-4xl gap-8 px-5 py-12">
        <Alert message={error} />
        <Outlet context={member} />
      </main>
    </>
  );
}
