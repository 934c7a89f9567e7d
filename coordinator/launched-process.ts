// One process that the coordinator started: a worker, or the launcher (ssh, srun, mpirun) that runs one elsewhere.
import { spawn, type ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { debuglog } from 'node:util';
import pLimit from 'p-limit';
import { READY_LINE, STARTED_LINE } from '../proto/join-info.ts';
import { shellQuote, type LaunchCommand } from './launch-command.ts';

const LAST_LINES = 12;
const LINE_LENGTH_MAX = 400;
/** How long to wait for output after the process has ended. A process that it left behind may hold the pipes open. */
const DRAIN_MS = 200;
/** How long a launcher gets to end by itself, and again to pass a signal on. */
const GRACE_MS = 2000;

/** sshd drops logins at random once ten are under way. The limit covers all hosts, which may share a jump host. */
const limitLogins = pLimit(8);
/** After this long a login stops counting against the limit, so that hosts that are down do not hold up the rest. */
const LOGIN_HOLD_MS = 5000;
/** The mean pause before each new attempt at a dropped login. */
const LOGIN_RETRY_DELAYS_MS = [250, 500, 1000, 2000, 4000];
const DROPPED_LOGIN = /(kex|ssh)_exchange_identification|banner exchange|^Connection (closed|reset) by /;

/** Dawn and the Vulkan loader print these on healthy machines. */
const HARMLESS_WARNING = /^(Warning: |WARNING: |error: XDG_RUNTIME_DIR | {4}at \w+ \(.*\.cpp:\d+\)$| - While )/;

const debug = debuglog('sortlast');

export class LaunchedProcess {
  /** Resolves when it has ended: to how it failed, or to nothing if it succeeded. */
  readonly ended: Promise<string | undefined>;
  /** Whether it is waiting for its turn to log in. */
  queued = false;
  readonly #command: LaunchCommand;
  readonly #host?: string;
  readonly #consumeLine: (line: string) => boolean;
  readonly #cancel = new AbortController();
  #process?: ChildProcess;
  #lastWords: string[] = [];
  #loggedIn = false;

  /** `host` is absent if the process is the worker itself. `consumeLine` returns whether a line was meant for it. */
  constructor(command: LaunchCommand, host: string | undefined, consumeLine: (line: string) => boolean) {
    this.#command = command;
    this.#host = host;
    this.#consumeLine = consumeLine;
    this.ended = command.logsIn ? this.#runLogin() : this.#spawn(() => {});
  }

  /** Lines to put under the report of a failure. */
  describe({ lastWords = true } = {}): string {
    const where = [`  host: ${this.#host}`, `  command: ${this.#command.words.map(shellQuote).join(' ')}`];
    const said = lastWords ? this.#lastWords.map((line) => `    ${line}`) : [];
    return [...(this.#host === undefined ? [] : where), ...(said.length > 0 ? ['  last words:', ...said] : [])].join(
      '\n',
    );
  }

  /** A worker is killed at once. A launcher first gets time to end with its worker, if that was told to stop. */
  async end(toldToStop: boolean): Promise<void> {
    this.#cancel.abort();
    if (this.queued) return;
    const termMs = toldToStop ? GRACE_MS : 0;
    const timers = [
      setTimeout(() => this.#signal('SIGTERM'), termMs),
      setTimeout(() => this.#signal('SIGKILL'), termMs + GRACE_MS),
    ];
    if (this.#host === undefined) this.#signal('SIGKILL');
    await this.ended;
    for (const timer of timers) clearTimeout(timer);
    for (const stream of this.#process?.stdio ?? []) stream?.destroy();
  }

  async #runLogin(): Promise<string | undefined> {
    const { signal } = this.#cancel;
    for (let attempt = 0; ; attempt++) {
      this.queued = true;
      const release = await new Promise<() => void>((acquired) => void limitLogins(() => new Promise<void>(acquired)));
      this.queued = false;
      const hold = setTimeout(release, LOGIN_HOLD_MS);
      const failure = signal.aborted ? 'was cancelled' : await this.#spawn(release);
      clearTimeout(hold);
      release();
      const dropped = failure && !this.#loggedIn && this.#lastWords.some((line) => DROPPED_LOGIN.test(line));
      if (!dropped || attempt === LOGIN_RETRY_DELAYS_MS.length) return failure;
      // Random pauses keep the dropped logins from coming back all at once.
      await delay(LOGIN_RETRY_DELAYS_MS[attempt] * (0.5 + Math.random()), undefined, { signal }).catch(() => {});
      if (signal.aborted) return failure;
    }
  }

  #spawn(onLoggedIn: () => void): Promise<string | undefined> {
    const { words, env } = this.#command;
    // In a process group of its own it does not get the terminal's Ctrl-C, which would look like a crash.
    const detached = process.platform !== 'win32';
    const child = spawn(words[0], words.slice(1), { env: { ...process.env, ...env }, detached, windowsHide: true });
    this.#process = child;
    this.#lastWords = [];
    // A worker exits when its input ends, and so with this process. A launcher has nothing to read.
    if (this.#host !== undefined) child.stdin.end();
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => {
        if (!line.endsWith(STARTED_LINE)) return this.#onLine(line);
        this.#loggedIn = true;
        onLoggedIn();
      });
    }
    return new Promise((resolve) => {
      child.on('error', (error) => resolve(`could not be run (${error.message})`));
      child.on('exit', (status, signal) => {
        const failure = signal ? `was killed by ${signal}` : status ? `exited with status ${status}` : undefined;
        const timer = setTimeout(() => resolve(failure), DRAIN_MS);
        child.on('close', () => {
          clearTimeout(timer);
          resolve(failure);
        });
      });
    });
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid, exitCode, signalCode } = this.#process ?? {};
    if (pid === undefined || exitCode !== null || signalCode !== null) return;
    try {
      process.kill(process.platform === 'win32' ? pid : -pid, signal);
    } catch {
      // It ended a moment ago.
    }
  }

  #onLine(line: string): void {
    if (this.#consumeLine(line)) return;
    debug('%d: %s', this.#process?.pid, line);
    if (line.endsWith(READY_LINE)) this.#lastWords = [];
    else if (line.trim() && !HARMLESS_WARNING.test(line)) {
      this.#lastWords.push(line.slice(0, LINE_LENGTH_MAX).replace(/\p{Cc}/gu, ' '));
    }
    if (this.#lastWords.length > LAST_LINES) this.#lastWords.shift();
  }
}
