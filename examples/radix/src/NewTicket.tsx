import * as Dialog from "@radix-ui/react-dialog";
import * as Select from "@radix-ui/react-select";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import type { Ticket } from "../server";

async function addTicket(ticket: Ticket): Promise<void> {
  const response = await fetch("/api/tickets", { method: "POST", body: JSON.stringify(ticket) });
  if (!response.ok) throw new Error(await response.text());
}

export function NewTicket() {
  const [isOpen, setIsOpen] = useState(false);
  const [title, setTitle] = useState("");
  const [priority, setPriority] = useState("Low");
  const client = useQueryClient();
  const { mutate, error } = useMutation({
    mutationFn: addTicket,
    onSuccess: () => client.invalidateQueries({ queryKey: ["tickets"] }).then(() => setIsOpen(false)),
  });

  return (
    <Dialog.Root open={isOpen} onOpenChange={setIsOpen}>
      <Dialog.Trigger>New ticket</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay />
        <Dialog.Content aria-describedby={undefined}>
          <Dialog.Title>What is wrong?</Dialog.Title>
          <input aria-label="Title" value={title} onChange={(event) => setTitle(event.target.value)} />
          <Select.Root value={priority} onValueChange={setPriority}>
            <Select.Trigger aria-label="Priority">
              <Select.Value />
            </Select.Trigger>
            <Select.Portal>
              <Select.Content position="popper">
                <Select.Viewport>
                  {["Low", "Urgent"].map((name) => (
                    <Select.Item key={name} value={name}>
                      <Select.ItemText>{name}</Select.ItemText>
                    </Select.Item>
                  ))}
                </Select.Viewport>
              </Select.Content>
            </Select.Portal>
          </Select.Root>
          {error && <p role="alert">{error.message}</p>}
          <button onClick={() => mutate({ title, priority })}>Save</button>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
