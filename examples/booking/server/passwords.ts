import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { promisify } from "node:util";

const KEY_BYTES = 32;
const derive = promisify<string, string, number, Buffer>(scrypt);

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return `${salt}:${(await derive(password, salt, KEY_BYTES)).toString("hex")}`;
}

/** Takes as long for a missing or malformed hash as for a real one, and refuses it. */
export async function matchesPassword(password: string, hash = ""): Promise<boolean> {
  const [salt = "", key = ""] = hash.split(":");
  const expected = Buffer.from(key, "hex");
  const actual = await derive(password, salt, KEY_BYTES);
  return expected.length === KEY_BYTES && timingSafeEqual(actual, expected);
}
