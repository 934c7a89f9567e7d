// A transfer function as a table of colour and absorption, over the values of the volume at which it shows.
import { vec3Of } from '../../common/geometry.ts';
import type { TransferPoint } from '../../scene/asset.ts';
import type { VolumeItem } from '../../scene/render-list.ts';

export const TRANSFER_ENTRIES = 4096;
/** Stands for the infinite absorption of opacity 1. */
const ABSORPTION_MAX = 1e6;

export class TransferTable {
  /** Four numbers an entry: a colour, and the halvings of light in one unit of the world. */
  readonly entries = new Float32Array(TRANSFER_ENTRIES * 4);
  /** A value's entry is value × scale + offset, rounded down. */
  readonly scale: number;
  readonly offset: number;
  /** How many entries before each one absorb any light. */
  readonly #absorbing = new Uint16Array(TRANSFER_ENTRIES + 1);

  constructor({ transfer, unitDistance, asset: { range } }: VolumeItem) {
    const [first, last] = spanOf(transfer);
    // The margin leaves an entry on each side of a step at either end of the function.
    const margin = (last - first || range[1] - range[0]) / TRANSFER_ENTRIES;
    const [low, high] = [first - margin, last + margin].map((value) => Math.min(Math.max(value, range[0]), range[1]));
    this.scale = high > low ? (TRANSFER_ENTRIES - 1) / (high - low) : 0;
    this.offset = 0.5 - low * this.scale;
    for (let i = 0; i < TRANSFER_ENTRIES; i++) {
      const { color, opacity } = pointAt(transfer, low + ((high - low) * i) / (TRANSFER_ENTRIES - 1));
      this.entries.set([...color, Math.min(-Math.log2(1 - opacity), ABSORPTION_MAX) / unitDistance], i * 4);
      this.#absorbing[i + 1] = this.#absorbing[i] + Number(opacity > 0);
    }
  }

  /** Whether any value from `low` to `high` absorbs light. */
  shows(low: number, high: number): boolean {
    if (!(low <= high)) return false;
    const entryOf = (value: number, slack: number): number =>
      Math.min(Math.max(Math.floor(value * this.scale + this.offset + slack), 0), TRANSFER_ENTRIES - 1);
    return this.#absorbing[entryOf(high, 0.01) + 1] > this.#absorbing[entryOf(low, -0.01)];
  }
}

/** Clear stretches at the ends need no entries, which leaves them all to a narrow peak. */
function spanOf(points: TransferPoint[]): [number, number] {
  const shows = ({ opacity }: TransferPoint): boolean => opacity > 0;
  const first = Math.max(points.findIndex(shows) - 1, 0);
  const last = Math.min(points.findLastIndex(shows) + 1, points.length - 1);
  return [points[first].value, points[last].value];
}

function pointAt(points: TransferPoint[], value: number): TransferPoint {
  const upper = points.findIndex((point) => point.value > value);
  if (upper <= 0) return points.at(upper)!;
  const [from, to] = [points[upper - 1], points[upper]];
  const mix = (a: number, b: number): number => a + ((b - a) * (value - from.value)) / (to.value - from.value);
  return { value, color: vec3Of((k) => mix(from.color[k], to.color[k])), opacity: mix(from.opacity, to.opacity) };
}
