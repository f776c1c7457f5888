/** What a statement gave. Values are as node-postgres gives them, so a `bigint` or a `numeric` is a string. */
export interface SqlResult<Row> {
  all(): Row[];
  first(): Row | undefined;
  firstOrThrow(): Row;
}

/** The shape of a row that was not given one. */
export type SqlRow = Record<string, any>;

/**
 * Runs a statement on the test's database, at once. Values are sent apart from the text, and are never read as SQL.
 * An error has Postgres's `code`, and its `detail`, `table`, `column` and `constraint`.
 */
export const sql: {
  <Row = SqlRow>(text: string, values?: readonly unknown[]): SqlResult<Row>;
  <Row = SqlRow>(text: TemplateStringsArray, ...values: unknown[]): SqlResult<Row>;
};
