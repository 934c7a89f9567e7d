// Cuts a draw into regions that the GPU has room for, and joins their tiles again.
import type { Rect } from '../../common/geometry.ts';
import type { DrawTask } from '../../common/plan.ts';
import type { Tile } from '../../compositor/tile.ts';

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

/** The tile of a task, from those of its regions in reading order. */
export function joinTiles({ rect, content, layered }: DrawTask, tiles: Tile[]): Tile {
  if (tiles.length === 1) return { ...tiles[0], rect };
  const join = <T extends Plane<T>>(Kind: new (length: number) => T, name: string): T => {
    const planes = tiles.map((tile): T => Reflect.get(tile, name));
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
