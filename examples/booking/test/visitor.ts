/** People who talk to the server in tests, through `app.request` and with no network. */
import app from "../server/app";
import { COOKIE, startSession } from "../server/sessions";
import type { Role } from "../shared/types";
import { member } from "./rows";

export interface Answer<T> {
  status: number;
  body: T;
}

export type Visitor = <T = unknown>(method: string, path: string, body?: object) => Promise<Answer<T>>;

/** Keeps its cookie from one request to the next, as a browser does. */
export function visitor(cookie = ""): Visitor {
  return async <T>(method: string, path: string, body?: object) => {
    const headers = { cookie, "content-type": "application/json" };
    const response = await app.request(`/api${path}`, { method, headers, body: body && JSON.stringify(body) });
    cookie = response.headers.get("set-cookie")?.split(";")[0] ?? cookie;
    return { status: response.status, body: (await response.json()) as T };
  };
}

/** A new account that is signed in already. */
export async function signedIn(name: string, role: Role = "member"): Promise<Visitor> {
  return visitor(`${COOKIE}=${await startSession(await member(name, role))}`);
}
