import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { systemReason } from '../../common/files.ts';
import { StorageError, type Frame } from '../../library/index.ts';
import { claimDefaultName, channelFileNames, type OutputPattern } from './names.ts';

/** Frames that wait to be encoded hold their pixels, so drawing stops while they are this many or this large. */
const SAVING_MAX = 4;
const SAVING_PIXELS_MAX = 32e6;

/** Results go to standard output, unless the picture itself does. */
function announce(path: string): void {
  if (!['/dev/stdout', '/dev/fd/1'].includes(path)) console.log(path);
}

/** Saves a picture as a new file here, named after an input. */
export async function saveUnnamed(frame: Frame, input: string): Promise<void> {
  const path = claimDefaultName(input);
  try {
    await frame.save(path);
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
  announce(path);
}

/** Writes frames under a pattern, while later ones are being drawn. */
export class FrameWriter {
  readonly #pattern: OutputPattern;
  readonly #channels: { picture?: string; name?: string }[];
  readonly #labelOf?: (frame: Frame) => string;
  readonly #saving: Promise<string[]>[] = [];

  constructor(pattern: OutputPattern, names: readonly string[], labelOf?: (frame: Frame) => string) {
    this.#pattern = pattern;
    this.#channels = pattern.byChannel
      ? channelFileNames(names).map((name, index) => ({ name, picture: names[index] }))
      : [{}];
    this.#labelOf = labelOf;
  }

  framePaths(frame: number): string[] {
    return this.#channels.map(({ name }) => this.#pattern.format(frame, name));
  }

  /** Resolves when there is room for another frame, and rejects if an earlier one could not be written. */
  async add(frame: Frame): Promise<void> {
    const saving = this.#save(frame);
    saving.catch(() => {});
    this.#saving.push(saving);
    await this.#drain(Math.min(SAVING_MAX, Math.floor(SAVING_PIXELS_MAX / (frame.width * frame.height))));
  }

  /** Resolves when all that was added is on disk. */
  finish(): Promise<void> {
    return this.#drain(0);
  }

  async #drain(leftMax: number): Promise<void> {
    while (this.#saving.length > leftMax) (await this.#saving.shift())?.forEach(announce);
  }

  async #save(frame: Frame): Promise<string[]> {
    const paths = this.framePaths(frame.index);
    const label = this.#labelOf?.(frame);
    for (const [index, path] of paths.entries()) {
      await mkdir(dirname(path), { recursive: true }).catch((error: unknown) => {
        throw new StorageError(`${dirname(path)}: cannot be made: ${systemReason(error)}`);
      });
      await frame.save(path, { picture: this.#channels[index].picture, label });
    }
    return paths;
  }
}
