// What the commands print: results on standard output; messages and progress on standard error.
import { fstatSync, writeFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { StorageError } from '../common/errors.ts';
import { systemReason } from '../common/files.ts';
import type { SortlastEvent } from '../library/index.ts';

/** Work that ends sooner than this shows no progress. */
const PROGRESS_DELAY_MS = 1500;
const REDRAW_MS = process.stderr.isTTY ? 100 : 5000;
const BAR_WIDTH = 24;

let isBarShown = false;
let nextRedrawMs: number | undefined;

/** Takes the progress bar off the terminal. */
export function clearProgress(): void {
  if (isBarShown) process.stderr.write('\r\x1b[K');
  isBarShown = false;
}

/** Prints text and a line end. If it is redirected to a file and does not fit there, it throws. */
export function printResult(text: string): void {
  if (!fstatSync(process.stdout.fd).isFile()) return void process.stdout.write(`${text}\n`);
  try {
    // Node's stream for a file would ignore a short write.
    writeFileSync(process.stdout.fd, `${text}\n`);
  } catch (error) {
    throw new StorageError(`standard output cannot be written: ${systemReason(error)}`, { cause: error });
  }
}

/** A message may quote names from files, so terminal escape sequences are removed. */
export function printMessage(message: string): void {
  clearProgress();
  process.stderr.write(`sortlast: ${stripVTControlCharacters(message)}\n`);
}

/** Draws a bar on a terminal. In a log it prints a line every few seconds. `fraction` is NaN if it is not known. */
export function showProgress(label: string, fraction: number, detail = ''): void {
  nextRedrawMs ??= performance.now() + PROGRESS_DELAY_MS;
  if (fraction >= 1) return clearProgress();
  if (performance.now() < nextRedrawMs) return;
  nextRedrawMs = performance.now() + REDRAW_MS;
  const percent = Number.isNaN(fraction) ? '' : `${Math.floor(fraction * 100)}% `;
  const text = `${percent}${stripVTControlCharacters(label)} ${detail}`.trimEnd();
  if (!process.stderr.isTTY) return printMessage(text);
  const line = `[${'#'.repeat(Math.floor(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH)}] ${text}`;
  process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  isBarShown = true;
}

const printedWarnings = new Set<string>();

/** Prints progress, lost and rejoined workers, and each warning once. */
export function showEvent(event: SortlastEvent): void {
  if (event.kind === 'progress') showProgress(event.message, event.fraction);
  if (event.kind === 'lost' || (event.kind === 'joined' && event.again)) printMessage(event.message);
  if (event.kind === 'warning' && !printedWarnings.has(event.message)) {
    printedWarnings.add(event.message);
    printMessage(event.message);
  }
}
