// The names of the files that `render` writes.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { checkWritable } from '../output-checks.ts';

const FIELD = /%(?:%|c|(0\d{1,2})?d)/g;
const SEPARATOR = process.platform === 'win32' ? /[/\\]/ : /\//;
const NAME_BYTES_MAX = 120;

const hasField = (text: string, letter: 'c' | 'd'): boolean =>
  [...text.matchAll(FIELD)].some(([field]) => field.endsWith(letter));

const fillFields = (text: string, frame: number, channel: string): string =>
  text.replaceAll(FIELD, (field, width = '0') =>
    field === '%%' ? '%' : field === '%c' ? channel : `${frame}`.padStart(Number(width), '0'),
  );

/** Makes a channel's name safe as one part of a path, on any system. */
function sanitize(name: string): string {
  const safe = name.replaceAll(/[\p{C}/\\:*?"<>|]|^[.-]|[. ]$/gu, '_');
  const shortened = Buffer.from(safe).subarray(0, NAME_BYTES_MAX).toString();
  // A character that was cut in half decodes as the replacement character.
  return shortened.replace(/\uFFFD$/, '') || 'channel';
}

/** What `%c` stands for. Names that would give the same file, if only where case is ignored, get a number. */
export function channelFileNames(channels: readonly string[]): string[] {
  const taken = new Set<string>();
  return channels.map((channel) => {
    let name = sanitize(channel);
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${sanitize(channel)}-${count}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** Every number that a name holds, wherever in a run of digits it may start and end. */
function numbersIn(name: string): number[] {
  const tails = [...name.matchAll(/(?=(\d{1,9}))/g)].map(([, digits]) => digits);
  return [...new Set(tails.flatMap((digits) => Array.from(digits, (_, last) => Number(digits.slice(0, last + 1)))))];
}

/** The value of `--out`: `%d` or `%04d` is the frame, `%c` the channel, and any other `%` or a `%%` a percent sign. */
export class OutputPattern {
  readonly text: string;
  readonly byFrame: boolean;
  readonly byChannel: boolean;

  constructor(text: string) {
    this.text = text;
    this.byFrame = hasField(text, 'd');
    this.byChannel = hasField(text, 'c');
  }

  format(frame: number, channel = ''): string {
    return fillFields(this.text, frame, channel);
  }

  /** The frames, if any, that a file or folder of this name would belong to. */
  framesNamed(name: string, channel = ''): number[] {
    if (!this.byFrame) return [0];
    const { numberedPart } = this.#split();
    return numbersIn(name).filter(
      (frame) => fillFields(numberedPart, frame, channel).toLowerCase() === name.toLowerCase(),
    );
  }

  /** The frames that may have a file already. It lists the folder, so a film's length does not matter. */
  async listFrames(channel = ''): Promise<number[]> {
    if (!this.byFrame) return [0];
    const names = await readdir(fillFields(this.#split().folder, 0, channel)).catch(() => []);
    return names.flatMap((name) => this.framesNamed(name, channel));
  }

  /** With a field, the files' folder is made, as are any with a field in their names. The one above those must exist. */
  checkWritable(): void {
    const first = this.format(0, 'channel');
    if (!this.byFrame && !this.byChannel) return checkWritable(first);
    let [common, other] = [dirname(first), dirname(this.format(1, 'other'))];
    while (common !== other) [common, other] = [dirname(common), dirname(other)];
    checkWritable(existsSync(common) ? resolve(common, basename(first)) : common);
  }

  /** The first part of the path that holds the frame's number, and the folder that it is in. */
  #split(): { folder: string; numberedPart: string } {
    const parts = this.text.split(SEPARATOR);
    const index = parts.findIndex((part) => hasField(part, 'd'));
    return { folder: [...parts.slice(0, index), '.'].join('/'), numberedPart: parts[index] };
  }
}

/** An input's name without its folder, its extension and any field for a step. */
export const inputStem = (input: string): string =>
  basename(resolve(input))
    .replace(/(\.[^.]*)?(\.gz)?$/i, '')
    .replace(/[-_.]?%\d*d/, '') || 'picture';
