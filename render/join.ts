// Cuts a draw into pieces that the GPU has room for, and joins their tiles again.
import { areaOf, type Rect } from '../common/geometry.ts';
import type { DrawTask } from '../common/plan.ts';
import type { Tile } from '../compositor/tile.ts';

/** A 1920x1080 picture is one piece. The limit on rows bounds the loop that queues a large triangle's bands. */
export const isOnePiece = (rect: Rect): boolean => areaOf(rect) <= 2_200_000 && rect.height <= 8192;

/** Two halves in reading order, so that their runs stay sorted when they are joined. */
export function halvesOf({ x, y, width, height }: Rect): [Rect, Rect] {
  const [left, upper] = [width >> 1, height >> 1];
  return height > 1
    ? [
        { x, y, width, height: upper },
        { x, y: y + upper, width, height: height - upper },
      ]
    : [
        { x, y, width: left, height },
        { x: x + left, y, width: width - left, height },
      ];
}

interface Plane<T> {
  length: number;
  set(values: T, offset: number): void;
}

/** The tile of a task, from the tiles of its pieces in reading order. */
export function joinTiles({ rect, content, layered }: DrawTask, pieces: Tile[]): Tile {
  if (pieces.length === 1) return { ...pieces[0], rect };
  const join = <T extends Plane<T>>(Kind: new (length: number) => T, name: string): T => {
    const planes = pieces.map((piece): T => Reflect.get(piece, name));
    const joined = new Kind(planes.reduce((sum, plane) => sum + plane.length, 0));
    planes.reduce((offset, plane) => (joined.set(plane, offset), offset + plane.length), 0);
    return joined;
  };
  const coverage = { rect, runs: join(Uint32Array, 'runs') };
  if (!layered && content !== 'opaque') return { kind: 'flat', ...coverage, color: join(Uint16Array, 'color') };
  const order = { depth: join(Float32Array, 'depth'), place: join(Uint32Array, 'place') };
  if (!layered) return { kind: 'opaque', ...coverage, ...order, color: join(Uint32Array, 'color') };
  return {
    kind: 'layered',
    ...coverage,
    ...order,
    counts: join(Uint32Array, 'counts'),
    color: join(Uint16Array, 'color'),
  };
}
