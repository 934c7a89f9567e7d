import { InputError } from '../common/errors.ts';
import type { Rect } from '../common/geometry.ts';
import type { FramePlan, FrameRequest, PictureLayout, Span } from '../common/plan.ts';
import type { Camera, PlacedView } from '../common/view.ts';
import { writeFileAtomic } from '../common/write.ts';
import type { Tile } from '../compositor/tile.ts';
import type { DrawnFrame } from '../coordinator/contract.ts';
import { blendOverlay, cropRaster, type Overlay, type Raster } from '../image/raster.ts';
import { choosePictureFormat, encodePicture, type PictureFormat } from '../image/formats.ts';
import type { Quality } from '../compounds/equalizers/quality.ts';
import type { Planner } from '../compounds/index.ts';
import { measureTransparentContent, type TransparentContent } from '../scene/content-size.ts';

/** A span, with what its task was. */
export interface Activity extends Span {
  worker: number;
  channel: string;
  /** The kind of task, and for a draw its content, as in `draw transparent`. */
  what: string;
}

export interface EncodeOptions {
  /** One of the frame's `pictures`, to be taken alone. */
  picture?: string;
  /** Text to keep in the file, where `labelOf` finds it. */
  label?: string;
}

export interface FrameParts {
  index: number;
  time?: number;
  request: FrameRequest;
  /** Several if the picture was too large to draw at once. Their pixels are on `canvas`. */
  drawn: DrawnFrame[];
  canvas: Uint8Array;
  overlays: Overlay[];
  sideFiles: string[];
  planner: Pick<Planner, 'displayViews'>;
  checkOutput(path: string): Promise<void>;
}

/** A finished picture. It is encoded only when that is asked for. */
export class Frame {
  /** Its number in the film, from 0. */
  readonly index: number;
  readonly width: number;
  readonly height: number;
  readonly camera: Camera;
  readonly step: number;
  /** The simulation's own time at that step, if its file gives one. */
  readonly time?: number;
  /** The side files of the steps that it depends on, which are known only once those have been read. */
  readonly sideFiles: string[];
  /** What was given up to hold the frame rate. */
  readonly quality: Quality;
  /** What each destination channel shows, and where in the joined picture. */
  readonly pictures: PictureLayout[];
  /** When its plan went out and when its last part came back, on the clock of `performance.now()`. */
  readonly startMs: number;
  readonly endMs: number;
  /** The tasks that made it, what they cost, and with `keepTiles` each draw's tile by its task's id. */
  readonly plan: FramePlan;
  readonly spans: Span[];
  readonly tiles: ReadonlyMap<number, Tile>;
  readonly #parts: FrameParts;
  #pixels?: Uint8Array;

  /** @internal */
  constructor(parts: FrameParts) {
    const { index, request, drawn } = parts;
    const [{ plan, spans, tiles, startMs }] = drawn;
    this.index = index;
    this.width = plan.width;
    this.height = plan.height;
    this.camera = request.camera;
    this.step = request.step;
    this.time = parts.time;
    this.sideFiles = parts.sideFiles;
    this.quality = { errorPixels: request.errorPixels, resolution: request.resolution };
    this.pictures = plan.pictures;
    this.startMs = startMs;
    this.endMs = drawn[drawn.length - 1].endMs;
    this.plan = plan;
    this.spans = spans;
    this.tiles = tiles;
    this.#parts = parts;
  }

  /** What every worker did. Unlike `plan` and `spans`, it covers all pieces of a very large picture. */
  get timeline(): Activity[] {
    return this.#parts.drawn.flatMap(({ plan, spans }) =>
      spans.map((span) => {
        const task = plan.tasks[span.task];
        const what = task.kind === 'draw' ? `draw ${task.content}` : task.kind;
        return { ...span, worker: task.worker, channel: task.channel, what };
      }),
    );
  }

  /** The projection of each display, for an observer whose head is at rest. It places marks over the picture. */
  get views(): PlacedView[] {
    return this.#parts.planner.displayViews(this.camera, this.#parts.request.size).flat();
  }

  /** How much of what it shows is transparent. */
  get transparentContent(): TransparentContent {
    return measureTransparentContent(this.#parts.drawn[0].renderList);
  }

  /** What the workers put on their links. */
  get bytes(): number {
    return this.#parts.drawn.flatMap(({ spans }) => spans).reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** The joined picture: rows from the top, and 8-bit red, green, blue and straight alpha. */
  get pixels(): Uint8Array {
    if (!this.#pixels) {
      const { canvas, overlays } = this.#parts;
      this.#pixels = canvas;
      for (const one of overlays) blendOverlay(this.#pixels, this.width, one);
    }
    return this.#pixels;
  }

  /** @internal */
  get isOpaque(): boolean {
    return this.#parts.request.background[3] === 1;
  }

  /** The pixels of one of `pictures`, or without a name those of the joined picture. */
  crop(picture?: string): Raster {
    return picture === undefined ? this : cropRaster(this, this.#rectOf(picture));
  }

  /** @internal */
  checkOutput(path: string): Promise<void> {
    return this.#parts.checkOutput(path);
  }

  async encode(format: PictureFormat = 'png', { picture, label }: EncodeOptions = {}): Promise<Buffer> {
    return encodePicture(this.crop(picture), format, { label, opaque: this.isOpaque });
  }

  /**
   * Writes a PNG, JPEG, WebP or TIFF file, as the name says. An older file is replaced only by a whole picture, and
   * never if the scene reads it.
   */
  async save(path: string, options: EncodeOptions = {}): Promise<void> {
    const { width, height } = options.picture === undefined ? this : this.#rectOf(options.picture);
    const format = choosePictureFormat(path, [width, height]);
    await this.checkOutput(path);
    await writeFileAtomic(path, await this.encode(format, options));
  }

  #rectOf(picture: string): Rect {
    const rect = this.pictures.find(({ name }) => name === picture)?.rect;
    if (!rect) throw new InputError(`The frame has no picture "${picture}".`);
    return rect;
  }
}
