import { mkdir } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import { systemReason } from '../../common/files.ts';
import { followLinks, writeNewFile } from '../../common/write.ts';
import { StorageError, type Frame } from '../../library/index.ts';
import { printResult } from '../messages.ts';
import { channelFileNames, inputStem, type OutputPattern } from './names.ts';

/** Frames that wait to be encoded hold their pixels, so drawing pauses while they are this many or this large. */
const PENDING_FRAMES_MAX = 4;
const PENDING_PIXELS_MAX = 32e6;

/** A finished file's name goes to standard output, unless the picture itself does. */
function printPath(path: string): void {
  if (!['/dev/stdout', '/dev/fd/1'].includes(path)) printResult(path);
}

export async function makeFolderFor(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true }).catch((error: unknown) => {
    throw new StorageError(`${dirname(path)}: cannot be made: ${systemReason(error)}`);
  });
}

/** Saves a picture as a new file in the working folder, named after an input. */
export async function saveUnnamed(frame: Frame, input: string): Promise<void> {
  const stem = inputStem(input);
  const pathFor = (attempt: number): string => (attempt === 1 ? `${stem}.png` : `${stem}-${attempt}.png`);
  printPath(await writeNewFile(pathFor, await frame.encode()));
}

/** Writes frames to the paths that a pattern gives, while later frames are being drawn. */
export class FrameWriter {
  readonly #pattern: OutputPattern;
  /** One for each file of a frame. Without `%c` there is one, for the joined picture. */
  readonly #channels: { picture?: string; fileName?: string }[];
  readonly #pending: Promise<string[]>[] = [];

  constructor(pattern: OutputPattern, pictures: readonly string[]) {
    this.#pattern = pattern;
    this.#channels = pattern.byChannel
      ? channelFileNames(pictures).map((fileName, index) => ({ fileName, picture: pictures[index] }))
      : [{}];
  }

  /** Each file of a frame, with the one of its `pictures` that it holds, unless it holds the joined picture. */
  frameFiles(frame: number): { path: string; picture?: string }[] {
    return this.#channels.map(({ fileName, picture }) => ({ path: this.#pattern.format(frame, fileName), picture }));
  }

  framePaths(frame: number): string[] {
    return this.frameFiles(frame).map(({ path }) => path);
  }

  /** The frames below `count` that may be on disk already, or that would be written to one of `otherOutputs`. */
  async framesAtRisk(count: number, otherOutputs: readonly string[]): Promise<number[]> {
    const targets = await Promise.all(otherOutputs.map((path) => followLinks(path).catch(() => path)));
    const names = targets.flatMap((path) => path.split(sep));
    const frames = await Promise.all(
      this.#channels.map(async ({ fileName }) => [
        ...(await this.#pattern.listFrames(fileName)),
        ...names.flatMap((name) => this.#pattern.framesNamed(name, fileName)),
      ]),
    );
    return [...new Set(frames.flat())].filter((frame) => frame < count).sort((a, b) => a - b);
  }

  /** Resolves when there is room for another frame, and rejects if an earlier one could not be written. */
  async add(frame: Frame, label?: string): Promise<void> {
    const saving = this.#save(frame, label);
    // Its failure is reported when its turn comes, and must not count as unhandled until then.
    saving.catch(() => {});
    this.#pending.push(saving);
    await this.#drain(Math.min(PENDING_FRAMES_MAX, Math.floor(PENDING_PIXELS_MAX / (frame.width * frame.height))));
  }

  /** Resolves when every frame that was added is on disk. */
  finish(): Promise<void> {
    return this.#drain(0);
  }

  async #drain(pendingMax: number): Promise<void> {
    while (this.#pending.length > pendingMax) (await this.#pending.shift())?.forEach(printPath);
  }

  async #save(frame: Frame, label?: string): Promise<string[]> {
    for (const { path, picture } of this.frameFiles(frame.index)) {
      await makeFolderFor(path);
      await frame.save(path, { picture, label });
    }
    return this.framePaths(frame.index);
  }
}
