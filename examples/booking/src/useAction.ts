import { useState } from "react";

export interface Action {
  pending: boolean;
  error: string | undefined;
  run(work: () => Promise<unknown>): Promise<void>;
}

/** Tracks one thing that the user asked for: whether it is under way, and why it failed. */
export function useAction(): Action {
  const [pending, setPending] = useState(false);
  const [error, setError] = useState<string>();

  async function run(work: () => Promise<unknown>) {
    setPending(true);
    setError(undefined);
    try {
      await work();
    } catch (thrown) {
      setError(thrown instanceof Error ? thrown.message : String(thrown));
    } finally {
      setPending(false);
    }
  }

  return { pending, error, run };
}
