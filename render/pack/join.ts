// Joins the tiles of a draw that was made in several regions.
import type { DrawTask } from '../../common/plan.ts';
import type { Tile } from '../../compositor/tile.ts';

interface Plane<T> {
  length: number;
  set(values: T, offset: number): void;
}

/** The tile of a task, from those of its regions in reading order. */
export function joinRegionTiles({ rect, content, layered }: DrawTask, tiles: Tile[]): Tile {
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
