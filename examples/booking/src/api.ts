/** Every call to the server. A refusal becomes an `Error` whose message is fit to show. */
import type { Listing, Member, NewClass, Register } from "../shared/types";

async function request<T>(method: string, path: string, body?: object): Promise<T> {
  const content = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api${path}`, { method, ...content });
  if (response.ok) return (await response.json()) as T;
  const refusal = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(refusal.error ?? `The server answered ${response.status}.`);
}

export const currentMember = () => request<Member | null>("GET", "/session");
export const signIn = (email: string, password: string) => request<Member>("POST", "/session", { email, password });
export const signUp = (name: string, email: string, password: string) =>
  request<Member>("POST", "/members", { name, email, password });
export const signOut = () => request<null>("DELETE", "/session");

export const listClasses = () => request<Listing[]>("GET", "/classes");
export const book = (id: number) => request<Listing>("PUT", `/classes/${id}/booking`);
export const cancel = (id: number) => request<Listing>("DELETE", `/classes/${id}/booking`);

export const listRegisters = () => request<Register[]>("GET", "/admin/classes");
export const addClass = (details: NewClass) => request<Register>("POST", "/admin/classes", details);
export const resizeClass = (id: number, capacity: number) =>
  request<Register>("PATCH", `/admin/classes/${id}`, { capacity });
