// `sql`: one statement on the test's database, at once. Values go and come as they do with node-postgres.
import type * as api from "greenroom";
import { errorOf } from "../failure";
import { library } from "../loader/library";
import { unit } from "../worker/unit";
import { noDatabase } from "./index";

const { Buffer } = globalThis;
const isDate = (value: unknown): value is Date => Object.prototype.toString.call(value) === "[object Date]";

export const sql: typeof api.sql = <Row>(first: string | TemplateStringsArray, ...rest: unknown[]) => {
  const isTemplate = Array.isArray(first) && "raw" in first;
  const values = isTemplate ? rest : (rest[0] ?? []);
  if (!(isTemplate || typeof first === "string") || !Array.isArray(values)) {
    const hint = 'write sql("select $1", [value]), or sql`select ${value}`';
    throw errorOf({ name: "TypeError", message: "sql takes a statement and a list of values", hint });
  }
  // A backslash that JavaScript cannot read, as in '\1', leaves only the raw text.
  const parts = typeof first === "string" ? [first] : first.map((part, index) => part ?? first.raw[index]);
  const text = parts.reduce((sofar, part, index) => `${sofar}$${index}${part}`);
  if (!unit.database || unit.database.isClosed) throw noDatabase();
  const { columns, rows, error } = unit.database.query(text, values.map(encode), new Error());
  if (error) {
    const { message = "", hint, ...fields } = error;
    const failure = { name: "DatabaseError", message: [message, fields.detail].filter(Boolean).join("\n"), hint };
    throw Object.assign(errorOf(failure), { ...fields, hint });
  }
  const parsers = columns.map(([, type]) => library("pg-types").getTypeParser(type, "text"));
  const decode = (value: string | null, index: number) => [
    columns[index][0],
    value === null ? null : parsers[index](value),
  ];
  const all = rows.map((row) => Object.fromEntries(row.map(decode)) as Row);
  return {
    all: () => all,
    first: (): Row | undefined => all[0],
    firstOrThrow(): Row {
      if (all.length > 0) return all[0];
      throw errorOf({ name: "DatabaseError", message: `no row came of: ${text.trim().slice(0, 500)}` });
    },
  };
};

function encode(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  if (ArrayBuffer.isView(value))
    return `\\x${Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("hex")}`;
  if (Array.isArray(value)) return `{${value.map(element).join(",")}}`;
  // With the local offset, a column with no time zone keeps the time that it is later read as.
  if (isDate(value)) {
    const minutes = -value.getTimezoneOffset();
    const offset = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
    return new Date(value.getTime() + minutes * 60_000).toISOString().replace("Z", (minutes < 0 ? "-" : "+") + offset);
  }
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function element(value: unknown): string {
  const text = encode(value);
  return text === null ? "NULL" : Array.isArray(value) ? text : `"${text.replace(/["\\]/g, "\\$&")}"`;
}
