// A depth pyramid, which tells what lies wholly behind the opaque surfaces drawn so far; see `pyramid.wgsl`.
import type { Commands } from './device/commands.ts';
import { Mirror } from './device/table.ts';
import { Words } from './device/words.ts';
import type { Sighting } from './eye.ts';
import type { Frame } from './frame.ts';
import type { Solids } from './solids.ts';

const LEVELS = 3;

interface Level {
  start: number;
  width: number;
  height: number;
}

const wordsOf = (...levels: Level[]): number[] =>
  levels.flatMap(({ start, width, height }) => [start, width, height, 0]);

export class Pyramid {
  /** The frame that it was built from. Without one it hides nothing. */
  frame: Frame | undefined;
  readonly cells: Mirror;
  readonly #commands: Commands;
  #levels: Level[] = Array.from({ length: LEVELS }, () => ({ start: 0, width: 1, height: 1 }));
  #size = 1;

  constructor(commands: Commands) {
    this.#commands = commands;
    this.cells = new Mirror(commands);
  }

  build(frame: Frame, solids: Solids): void {
    const commands = this.#commands;
    this.frame = frame;
    this.#size = 0;
    this.#levels = this.#levels.map((_, index) => {
      const [width, height] = [frame.rect.width, frame.rect.height].map((side) => Math.ceil(side / (4 << (2 * index))));
      return { start: (this.#size += width * height) - width * height, width, height };
    });
    this.cells.reserve(this.#size);
    const pyramid = this.cells.buffer;
    this.#levels.forEach((level, index) => {
      const uniform = commands.uniform(
        Uint32Array.from(wordsOf(...this.#levels.slice(Math.max(0, index - 1), index + 1))),
      );
      const groups: [number, number] = [level.width / 8, level.height / 8];
      if (index > 0) {
        commands.dispatch(commands.kernels.get(['pyramid', 'pyramid-level']), { levels: uniform, pyramid }, groups);
      } else {
        const resources = {
          frameUniform: commands.uniform(frame.words),
          base: uniform,
          solidNearness: solids.nearness.table,
        };
        commands.dispatch(
          commands.kernels.get(['frame', 'table', 'pyramid', 'pyramid-base']),
          { ...resources, pyramid },
          groups,
        );
      }
    });
    this.cells.publish(this.#size);
  }

  /** The `Test` of `cull.wgsl`, for clusters of `current`. */
  testWords(current: Frame, mode: number, firstPage: number): Uint32Array<ArrayBuffer> {
    const { eye, rect } = this.frame ?? current;
    const rows = eye === current.eye ? [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0] : eye.rowsOf(current.eye.toWorld);
    return new Words(20 + 4 * LEVELS)
      .floats(...rows, ...eye.focal, eye.centre[0] - rect.x, eye.centre[1] - rect.y)
      .floats(...(this.frame ? [rect.width - 1, rect.height - 1] : [0, 0]))
      .integers(mode, firstPage, ...wordsOf(...this.#levels)).all;
  }

  /** Drops what is hidden, so that it need not even be read. The sightings are in the pyramid's own frame. */
  async unhidden<T extends Sighting>(sightings: T[]): Promise<T[]> {
    const { frame } = this;
    if (!frame || sightings.length === 0) return sightings;
    return this.#commands.read([[this.cells.buffer, this.#size]], (words) => {
      const cells = words.map((nearness) => ~nearness);
      const farthest = new Float32Array(cells.buffer);
      return sightings.filter((sighting) => !this.#hides(frame, farthest, sighting));
    });
  }

  /** An empty cell has NaN for its depth, and so hides nothing. */
  #hides(frame: Frame, farthest: Float32Array, { rect, nearest }: Sighting): boolean {
    const index = Math.min(LEVELS - 1, Math.floor(Math.log2(Math.max(rect.width, rect.height, 16) / 16) / 2));
    const [{ start, width }, shift] = [this.#levels[index], 2 + 2 * index];
    const [x, y] = [rect.x - frame.rect.x, rect.y - frame.rect.y];
    const depth = nearest * (1 - 1e-5);
    for (let row = y >> shift; row <= (y + rect.height - 1) >> shift; row++) {
      for (let column = x >> shift; column <= (x + rect.width - 1) >> shift; column++) {
        if (!(farthest[start + row * width + column] < depth)) return false;
      }
    }
    return true;
  }
}
