// The names of the files that `render` writes.
import { accessSync, closeSync, constants, existsSync, openSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { systemReason } from '../../common/files.ts';
import { InputError } from '../../library/index.ts';

const FIELD = /%(?:%|c|(0\d{1,2})?d)/g;
const NAME_BYTES_MAX = 120;

/** A channel's name as one part of a path, on any system. */
function harmless(name: string): string {
  const letters = name.replaceAll(/[\p{C}/\\:*?"<>|]|^[.-]|[. ]$/gu, '_');
  return (
    Buffer.from(letters)
      .subarray(0, NAME_BYTES_MAX)
      .toString()
      .replace(/\uFFFD$/, '') || 'channel'
  );
}

/** Names that differ only in case, or in what `harmless` takes out, get a number. */
export function channelFileNames(channels: readonly string[]): string[] {
  const taken = new Set<string>();
  return channels.map((channel) => {
    let name = harmless(channel);
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${harmless(channel)}-${count}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** What `--out` says. `%%` is a percent sign, and so is any `%` that starts no field. */
export class OutputPattern {
  readonly text: string;
  readonly byFrame: boolean;
  readonly byChannel: boolean;

  constructor(text: string) {
    const fields = [...text.matchAll(FIELD)].map(([field]) => field.at(-1));
    this.text = text;
    this.byFrame = fields.includes('d');
    this.byChannel = fields.includes('c');
  }

  format(frame: number, channel = ''): string {
    return this.text.replaceAll(FIELD, (field, width = '0') =>
      field === '%%' ? '%' : field === '%c' ? channel : `${frame}`.padStart(Number(width), '0'),
    );
  }

  /** A pattern makes its own folder, and those with a field in their names; the one above them must be there. */
  checkWritable(): void {
    const first = this.format(0, 'channel');
    if (!this.byFrame && !this.byChannel) return checkWritable(first);
    let [made, other] = [dirname(first), dirname(this.format(1, 'other'))];
    while (made !== other) [made, other] = [dirname(made), dirname(other)];
    checkWritable(existsSync(made) ? resolve(made, basename(first)) : made);
  }
}

export function checkWritable(path: string): void {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /[/\\]$|^$/.test(path)) throw new Error('it names a folder, not a file');
    if (existing) accessSync(path, constants.W_OK);
    if (!existing && !existsSync(dirname(path))) throw new Error(`there is no folder ${dirname(path)}`);
    if (!existing || existing.isFile()) accessSync(dirname(existing ? realpathSync(path) : path), constants.W_OK);
  } catch (error) {
    throw new InputError(`${path}: cannot be written: ${systemReason(error)}`);
  }
}

/** Refuses a run that would write one file twice, or over something that it reads. */
export function checkDistinct(written: readonly string[], read: readonly string[]): void {
  const identityOf = (path: string) => (existsSync(path) ? realpathSync(path) : resolve(path));
  const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() ?? true;
  const taken = new Set(read.map(identityOf));
  for (const path of written.filter(isFile)) {
    if (taken.has(identityOf(path))) throw new InputError(`${path}: this run already reads or writes that file`);
    taken.add(identityOf(path));
  }
}

/** An input's name without its folder, its extension and any field for a step. */
export const inputStem = (input: string): string =>
  basename(input)
    .replace(/(\.[^.]*)?(\.gz)?$/i, '')
    .replace(/[-_.]?%\d*d/, '') || 'picture';

/** Makes an empty PNG here that is named after an input. No file that exists is touched, even by two runs at once. */
export function claimDefaultName(input: string): string {
  const stem = inputStem(input);
  for (let count = 1; ; count++) {
    const path = count === 1 ? `${stem}.png` : `${stem}-${count}.png`;
    try {
      closeSync(openSync(path, 'wx'));
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST')
        throw new InputError(`${path}: cannot be written: ${systemReason(error)}`);
    }
  }
}
