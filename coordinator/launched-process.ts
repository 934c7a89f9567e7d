// One process that the coordinator started: a worker, or the launcher that stands for one on another host.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { debuglog } from 'node:util';
import { shellQuote, type LaunchCommand } from './launch-command.ts';

const LAST_LINES = 12;
const LINE_LENGTH_MAX = 400;
/** For output that is still on its way when the process has ended. A process that it left behind may hold the pipes. */
const DRAIN_MS = 200;
/** For a launcher to end by itself, and again for it to pass a signal on. */
const GRACE_MS = 2000;

/** Dawn prints these on healthy machines. */
const DRIVER_CHATTER = /^(Warning: max\w+ artificially reduced |error: XDG_RUNTIME_DIR )/;

const debug = debuglog('sortlast');

export class LaunchedProcess {
  /** Resolves when it has ended, to how it did; to nothing if it succeeded. */
  readonly ended: Promise<string | undefined>;
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #words: string[];
  readonly #host?: string;
  readonly #lastWords: string[] = [];

  /** `host` is absent for a worker that is this very child. `takeLine` returns whether a line of output was for it. */
  constructor({ words, env }: LaunchCommand, host: string | undefined, takeLine: (line: string) => boolean) {
    this.#words = words;
    this.#host = host;
    // In a group of its own it is spared the terminal's Ctrl-C, which would look like a crash.
    const detached = process.platform !== 'win32';
    const child = spawn(words[0], words.slice(1), { env: { ...process.env, ...env }, detached, windowsHide: true });
    this.#process = child;
    // A child takes the end of its input for the end of this process. A launcher has nothing to read.
    if (host !== undefined) child.stdin.end();
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => takeLine(line) || this.#remember(line));
    }
    this.ended = new Promise((resolve) => {
      child.on('error', (error) => resolve(`could not be run (${error.message})`));
      child.on('exit', (status, signal) => {
        const outcome = signal ? `was killed by ${signal}` : status ? `exited with status ${status}` : undefined;
        const timer = setTimeout(() => resolve(outcome), DRAIN_MS);
        child.on('close', () => {
          clearTimeout(timer);
          resolve(outcome);
        });
      });
    });
  }

  /** Lines to put under the report of a failure. */
  describe(): string {
    const where = [`  host: ${this.#host}`, `  command: ${this.#words.map(shellQuote).join(' ')}`];
    const said = this.#lastWords.length > 0 ? ['  last words:', ...this.#lastWords.map((line) => `    ${line}`)] : [];
    return [...(this.#host === undefined ? [] : where), ...said].join('\n');
  }

  /** A child holds nothing worth waiting for. A launcher gets time to see its worker out, if that was told to stop. */
  async end(toldToStop: boolean): Promise<void> {
    const termMs = toldToStop ? GRACE_MS : 0;
    const timers = [
      setTimeout(() => this.#signal('SIGTERM'), termMs),
      setTimeout(() => this.#signal('SIGKILL'), termMs + GRACE_MS),
    ];
    if (this.#host === undefined) this.#signal('SIGKILL');
    await this.ended;
    for (const timer of timers) clearTimeout(timer);
    for (const stream of this.#process.stdio) stream?.destroy();
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid, exitCode, signalCode } = this.#process;
    if (pid === undefined || exitCode !== null || signalCode !== null) return;
    try {
      process.kill(process.platform === 'win32' ? pid : -pid, signal);
    } catch {
      // It ended a moment ago.
    }
  }

  #remember(line: string): void {
    debug('%d: %s', this.#process.pid, line);
    if (line.trim() && !DRIVER_CHATTER.test(line))
      this.#lastWords.push(line.slice(0, LINE_LENGTH_MAX).replace(/\p{Cc}/gu, ' '));
    if (this.#lastWords.length > LAST_LINES) this.#lastWords.shift();
  }
}
