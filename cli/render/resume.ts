// Each frame of a film is labelled with digests of the settings that made it, so the frames alone say where to resume.
import { createCipheriv, createDecipheriv, createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { deflateSync, inflateSync } from 'node:zlib';
import pMap from 'p-map';
import { InputError, isWholePicture, labelOf, type Scene } from '../../library/index.ts';
import { printMessage } from '../messages.ts';

const CONCURRENT_CHECKS = 8;
const SIDE_FILE_LIST_BYTES_MAX = 2 ** 26;
const CIPHER = 'aes-256-ctr';
const IV_BYTES = 16;

/** Keyed by the name that a user knows each setting by. */
type Digests = Record<string, string>;

interface Label {
  digests: Digests;
  /** Absent if the frame's steps have no side files. Finding them again would take reading those steps. */
  sideFiles?: { sealedPaths: string; digest: string };
}

const hash = (value: unknown): Buffer =>
  createHash('sha256')
    .update(JSON.stringify([value]))
    .digest();

const shortDigest = (value: unknown): string => hash(value).toString('hex').slice(0, 12);

function digestFiles(paths: readonly string[]): string {
  const stats = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return shortDigest(stats.map((found) => [found?.size, found?.mtimeMs]));
}

/** Writes and checks the labels of one film. */
export class FilmLabels {
  readonly #digests: Digests;
  /**
   * Frames get passed around, and paths say much about their owner. So the list of side files is encrypted with a key
   * made from the scene and its own absolute paths, which only a run that may resume has.
   */
  readonly #key: Buffer;

  /** `settings` is whatever shapes the pictures besides the scene. */
  static async create(scene: Scene, settings: Record<string, unknown>): Promise<FilmLabels> {
    const description = scene.describe();
    const all = {
      ...settings,
      'the scene': description,
      'sortlast itself or an input file': await scene.fingerprint(),
    };
    const digests = Object.fromEntries(Object.entries(all).map(([name, value]) => [name, shortDigest(value)]));
    return new FilmLabels(digests, hash(['key', description]));
  }

  constructor(digests: Digests, key: Buffer) {
    this.#digests = digests;
    this.#key = key;
  }

  encode(sideFiles: string[]): string {
    const label: Label = { digests: this.#digests };
    if (sideFiles.length > 0) label.sideFiles = { sealedPaths: this.#seal(sideFiles), digest: digestFiles(sideFiles) };
    return Buffer.from(JSON.stringify(label)).toString('base64url');
  }

  /** The settings that have changed since a label was made, or undefined if the text is no label. */
  changesSince(text: string): string[] | undefined {
    try {
      const { digests, sideFiles }: Label = JSON.parse(Buffer.from(text, 'base64url').toString());
      const changes = Object.keys(this.#digests).filter((name) => this.#digests[name] !== digests[name]);
      if (changes.length > 0 || !sideFiles) return changes;
      return digestFiles(this.#unseal(sideFiles.sealedPaths)) === sideFiles.digest ? [] : ['a side file of a step'];
    } catch {
      return undefined;
    }
  }

  /** The list is compressed, since a step may have thousands of pieces and a JPEG file holds only 64 kB of XMP. */
  #seal(paths: string[]): string {
    const iv = hash([this.#key, paths]).subarray(0, IV_BYTES);
    const sealed = createCipheriv(CIPHER, this.#key, iv).update(deflateSync(JSON.stringify(paths)));
    return Buffer.concat([iv, sealed]).toString('base64');
  }

  #unseal(text: string): string[] {
    const bytes = Buffer.from(text, 'base64');
    const packed = createDecipheriv(CIPHER, this.#key, bytes.subarray(0, IV_BYTES)).update(bytes.subarray(IV_BYTES));
    return JSON.parse(inflateSync(packed, { maxOutputLength: SIDE_FILE_LIST_BYTES_MAX }).toString());
  }
}

async function isFinished(path: string, labels: FilmLabels): Promise<boolean> {
  if (!existsSync(path)) return false;
  if (!(await isWholePicture(path))) {
    printMessage(`${path} is not a whole picture, so its frame is drawn again.`);
    return false;
  }
  const changes = labels.changesSince((await labelOf(path)) ?? '');
  if (changes?.length === 0) return true;
  const cause = changes
    ? `${changes.join(' and ')} changed since it was made`
    : 'it is not a frame of a film by this version of sortlast';
  throw new InputError(`Cannot resume from ${path}: ${cause}. Without --resume, all frames are drawn anew.`);
}

/** Those of the frames whose files are all there and whole. It throws if one was made with other settings. */
export async function findFinishedFrames(
  frames: readonly number[],
  framePaths: (frame: number) => string[],
  labels: FilmLabels,
  signal: AbortSignal,
): Promise<Set<number>> {
  const finished = new Set<number>();
  const check = async (frame: number): Promise<void> => {
    const found = await Promise.all(framePaths(frame).map((path) => isFinished(path, labels)));
    if (found.every(Boolean)) finished.add(frame);
  };
  await pMap(frames, check, { concurrency: CONCURRENT_CHECKS, signal });
  return finished;
}
