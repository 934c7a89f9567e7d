import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { InputError } from '../common/errors.ts';
import { writeFileAtomic } from '../common/write.ts';
import { checkVideoShape, chooseVideoOptions, encodeVideo } from '../image/video.ts';
import type { Frame } from './frame.ts';

export interface VideoOptions {
  /** Frames a second. Default: 30. */
  rate?: number;
  /** One of the frames' `pictures`, to be taken alone. */
  picture?: string;
}

type VideoFrame = Pick<Frame, 'width' | 'height' | 'crop' | 'isOpaque' | 'checkOutput'>;

const DEFAULT_RATE = 30;

/** Throws if a video of this name cannot be made, as when ffmpeg is missing. It draws and writes nothing. */
export async function checkVideo(path: string, size: readonly number[] = [], rate = DEFAULT_RATE): Promise<void> {
  checkVideoShape(path, size, rate);
  await chooseVideoOptions(path);
}

/** Writes one `.mp4` or `.webm` file, which appears only at `finish`. */
export class VideoWriter {
  readonly #path: string;
  readonly #options: VideoOptions;
  readonly #pictures = new PassThrough({ objectMode: true, highWaterMark: 1 });
  #first?: VideoFrame;
  #writing?: Promise<void>;

  constructor(path: string, options: VideoOptions = {}) {
    this.#path = path;
    this.#options = options;
    // The stream's failures are reported through `#writing`.
    finished(this.#pictures).catch(() => {});
  }

  /** Resolves when there is room for another frame, so that encoding goes on while that is drawn. */
  async add(frame: VideoFrame): Promise<void> {
    const { width, height } = (this.#first ??= frame);
    if (frame.width !== width || frame.height !== height)
      throw new InputError(`${this.#path}: all frames of a video must have one size`);
    this.#writing ??= this.#write(frame);
    const { pixels } = frame.crop(this.#options.picture);
    await Promise.race([new Promise((resolve) => this.#pictures.write(pixels, resolve)), this.#writing]);
    if (this.#pictures.destroyed) await this.#writing;
  }

  /** Resolves when the file is complete. */
  async finish(): Promise<void> {
    if (!this.#writing) throw new InputError(`${this.#path}: a video needs at least one frame`);
    this.#pictures.end();
    await this.#writing;
  }

  /** Ends ffmpeg, and leaves any older file as it was. After `finish` it does nothing. */
  async discard(): Promise<void> {
    this.#pictures.destroy(new Error('it was discarded'));
    await this.#writing?.catch(() => {});
  }

  async #write(first: VideoFrame): Promise<void> {
    const [path, { rate = DEFAULT_RATE, picture }] = [this.#path, this.#options];
    const { width, height } = first.crop(picture);
    checkVideoShape(path, [width, height], rate);
    await first.checkOutput(path);
    const [shape, options] = [{ width, height, rate, opaque: first.isOpaque }, await chooseVideoOptions(path)];
    await writeFileAtomic(path, (file) => encodeVideo(this.#pictures, shape, options, file));
  }
}
