import { Link } from "react-router";
import type { Listing, Standing } from "../../shared/types";
import { availability, ordinal, when } from "../../shared/wording";
import * as api from "../api";
import { useAction } from "../useAction";
import { Alert } from "./forms";

interface Props {
  listing: Listing;
  signedIn: boolean;
  onChange(): Promise<void>;
}

export function ClassCard({ listing, signedIn, onChange }: Props) {
  const { pending, error, run } = useAction();
  const { id, title, room, startsAt, capacity, booked, standing } = listing;
  const isFull = booked >= capacity;

  const book = () => run(() => api.book(id).then(onChange));
  const cancel = () => run(() => api.cancel(id).then(onChange));

  return (
    <article aria-label={title} className="card flex flex-col gap-4">
      <header>
        <p className="text-sm font-medium text-emerald-800">{when(startsAt)}</p>
        <h2 className="mt-1">{title}</h2>
        <p className="text-sm text-stone-500">{room}</p>
      </header>
      <div className="mt-auto h-1.5 overflow-hidden rounded-full bg-stone-100">
        <div
          className={`h-full ${isFull ? "bg-amber-500" : "bg-emerald-600"}`}
          style={{ width: `${(100 * booked) / capacity}%` }}
        />
      </div>
      <p className="flex flex-wrap justify-between gap-2 text-sm text-stone-600">
        <span>{availability(listing)}</span>
        <Badge standing={standing} />
      </p>
      <Alert message={error} />
      {!signedIn ? (
        <Link to="/sign-in" className="button">
          Sign in to book
        </Link>
      ) : standing.kind === "none" ? (
        <button className="button primary" disabled={pending} onClick={book}>
          {isFull ? "Join the waiting list" : "Book a place"}
        </button>
      ) : (
        <button className="button" disabled={pending} onClick={cancel}>
          {standing.kind === "booked" ? "Cancel my place" : "Leave the waiting list"}
        </button>
      )}
    </article>
  );
}

function Badge({ standing }: { standing: Standing }) {
  return (
    <span
      role="status"
      className={`font-semibold ${standing.kind === "booked" ? "text-emerald-800" : "text-amber-700"}`}
    >
      {standing.kind === "booked" && "You have a place"}
      {standing.kind === "waiting" && `You are ${ordinal(standing.position)} in line`}
    </span>
  );
}
