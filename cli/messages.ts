// Standard error: messages, and progress on work that turns out to be long.
import { stripVTControlCharacters } from 'node:util';
import type { SortlastEvent } from '../library/index.ts';

/** Work that is over sooner shows no progress. */
const QUIET_MS = 1500;
const REDRAW_MS = process.stderr.isTTY ? 100 : 5000;
const BAR_WIDTH = 24;

let barShows = false;
let nextMs: number | undefined;

/** Takes the progress bar off the terminal. */
export function clearProgress(): void {
  if (barShows) process.stderr.write('\r\x1b[K');
  barShows = false;
}

/** Names in a message come from files, and must not steer the terminal. */
export function printMessage(message: string): void {
  clearProgress();
  process.stderr.write(`sortlast: ${stripVTControlCharacters(message)}\n`);
}

/** A bar on a terminal, and now and then a line in a log. */
export function showProgress(label: string, fraction: number, detail = ''): void {
  nextMs ??= performance.now() + QUIET_MS;
  if (fraction >= 1) return clearProgress();
  if (performance.now() < nextMs) return;
  nextMs = performance.now() + REDRAW_MS;
  const text = `${Math.floor(fraction * 100)}% ${stripVTControlCharacters(label)} ${detail}`.trimEnd();
  if (!process.stderr.isTTY) return printMessage(text);
  const line = `[${'#'.repeat(Math.floor(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH)}] ${text}`;
  process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  barShows = true;
}

const said = new Set<string>();

/** Shows what the user should know of the library's events. Each warning is given once. */
export function showEvent(event: SortlastEvent): void {
  if (event.kind === 'progress') showProgress(event.message, event.fraction);
  if (event.kind === 'lost' || (event.kind === 'joined' && event.again)) printMessage(event.message);
  if (event.kind === 'warning' && !said.has(event.message)) {
    said.add(event.message);
    printMessage(event.message);
  }
}
