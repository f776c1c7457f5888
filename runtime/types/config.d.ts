/** The default export of `greenroom.config.ts`. Paths start from its folder. */
export interface Config {
  /** A module whose default export is the app's server: a fetch handler, `{ fetch }`, or a Node request listener. */
  server?: string;
  /** A module whose default export gives, for a person, the headers that sign them in. */
  session?: string;
  /** A module whose default export is the component around every view. */
  wrapper?: string;
  /** The OpenAPI file that typed mocks are checked against. */
  contract?: string;
  /** Gives every test file a database. */
  database?: {
    /** A folder of SQL files, or one file. With `migrate`, the folder that the command reads. */
    migrations?: string;
    /** A shell command that migrates the database in `DATABASE_URL`. */
    migrate?: string;
    /** A server to make the test databases on. */
    url?: string;
    /** Other variables that must hold the test database's URL. */
    env?: string | string[];
  };
  autoRun?: {
    /** How many tests one save may start. By default there is no limit. */
    limit?: number;
    /** The hosts, with or without a port, that those tests may reach. */
    allow?: string[];
  };
  /** `false` waits out real timers in place of skipping them. */
  skipIdle?: boolean;
}
