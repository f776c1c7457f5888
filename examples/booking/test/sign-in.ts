/** How a UI session is signed in: with the cookie that the sign-in page would have earned it. */
import { COOKIE, startSession } from "../server/sessions";
import type { Member } from "../shared/types";

export default async (member: Member) => ({ cookie: `${COOKIE}=${await startSession(member)}` });
