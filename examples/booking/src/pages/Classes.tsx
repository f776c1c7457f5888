import { useLoaderData, useOutletContext, useRevalidator } from "react-router";
import type { Listing, Member } from "../../shared/types";
import { ClassCard } from "../components/ClassCard";

export function Classes() {
  const listings = useLoaderData<Listing[]>();
  const member = useOutletContext<Member | null>();
  const { revalidate } = useRevalidator();

  return (
    <>
      <header>
        <h1>Make something this week</h1>
        <p className="mt-3 max-w-xl text-stone-600">
          Small classes, with tools and materials provided. If one is full, join its waiting list: when someone cancels,
          the first in line gets the place.
        </p>
      </header>
      {listings.length === 0 && <p className="card text-stone-600">No classes are planned yet.</p>}
      <div className="grid gap-5 sm:grid-cols-2">
        {listings.map((listing) => (
          <ClassCard key={listing.id} listing={listing} signedIn={member !== null} onChange={revalidate} />
        ))}
      </div>
    </>
  );
}
