import { useQuery } from "@tanstack/react-query";
import type { Ticket } from "../server";
import { NewTicket } from "./NewTicket";

const listTickets = async (): Promise<Ticket[]> => (await fetch("/api/tickets")).json();

export function Board() {
  const { data: tickets = [] } = useQuery({ queryKey: ["tickets"], queryFn: listTickets });
  return (
    <main>
      <h1>Tickets</h1>
      <ul>
        {tickets.map(({ title, priority }) => (
          <li key={title}>
            {title} ({priority})
          </li>
        ))}
      </ul>
      <NewTicket />
    </main>
  );
}
