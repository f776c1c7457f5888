import { Link, useRouteError } from "react-router";

/** Stands in for a page that could not load, or that does not exist. */
export function Problem() {
  const error = useRouteError();
  return (
    <section role="alert" className="card mx-auto my-8 grid w-full max-w-sm gap-4 text-center">
      <h2>{error instanceof Error ? error.message : "There is no page at this address."}</h2>
      <Link to="/" className="button">
        Back to the classes
      </Link>
    </section>
  );
}
