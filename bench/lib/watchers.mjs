// Drives a runner in watch mode, through its output alone.
import { setTimeout as sleep } from "node:timers/promises";
import { kill, start, TimedOut } from "./process.mjs";
import { greenroom, vitest } from "./runners.mjs";

/** Long enough for a second pass, set off by the same save, to show itself before the next save is timed. */
const QUIET_MS = 400;
const TAIL = 2000;

// A pass that a newer save cancelled prints a summary too, and that is no verdict.
export const GREENROOM_WATCH = { command: greenroom("--watch"), verdict: /(?<!^Stopped .*\n)^Time +[\d.]+ m?s$/m };
export const VITEST_WATCH = {
  command: vitest("--watch", "--silent", "--reporter=dot"),
  verdict: /(?:Waiting|Watching) for file changes/,
};

export class Watcher {
  #child;
  #verdict;
  #timeout;
  #output = "";
  #lastOutputAt = 0;
  #waiting;

  /** Resolves when the first pass is over. */
  static async open(cwd, { command, verdict }, { timeout }) {
    const watcher = new Watcher();
    watcher.#verdict = verdict;
    watcher.#timeout = timeout;
    await watcher.timeVerdict(() => watcher.#start(cwd, command));
    return watcher;
  }

  /** The milliseconds from `act` to the end of the pass that it sets off. Any error closes the watcher. */
  async timeVerdict(act) {
    let timer;
    try {
      const ended = new Promise((resolve, reject) => {
        this.#waiting = { resolve, reject };
        timer = setTimeout(() => reject(new TimedOut(`no verdict in ${this.#timeout} s`)), this.#timeout * 1000);
      });
      this.#output = "";
      const started = performance.now();
      act();
      const ms = (await ended) - started;
      do await sleep(QUIET_MS);
      while (performance.now() - this.#lastOutputAt < QUIET_MS);
      return ms;
    } catch (error) {
      this.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  close() {
    if (this.#child) kill(this.#child);
  }

  #start(cwd, command) {
    // Standard input stays open, since a watcher may take its end for the user leaving.
    this.#child = start(cwd, command, "pipe");
    this.#child.stderr.resume();
    this.#child.stdout.setEncoding("utf8").on("data", (text) => {
      this.#lastOutputAt = performance.now();
      this.#output = this.#output.slice(-TAIL) + text;
      if (this.#verdict.test(this.#output)) this.#waiting.resolve(this.#lastOutputAt);
    });
    this.#child.once("error", (error) => this.#waiting.reject(error));
    this.#child.once("exit", () =>
      this.#waiting.reject(new Error(`${command.program} stopped watching\n${this.#output}`)),
    );
  }
}
