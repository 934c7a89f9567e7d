import { areaOf, type Rect, type Rgba } from '../common/geometry.ts';
import { blend, premultiplied } from './blend.ts';
import { allocateFresh, type Allocate } from './buffer-pool.ts';
import { COMPONENT_MAX, newPlane } from './planes.ts';
import type { FlatTile, Tile } from './tile.ts';

/** Puts each eye over the background, and writes the red (1), green (2) and blue (4) of its mask onto black. */
export function anaglyph(
  eyes: readonly Tile[],
  masks: readonly number[],
  background: Rgba,
  rect: Rect,
  allocate = allocateFresh,
): FlatTile {
  const backdrop = solidTile(rect, premultiplied(background), allocate);
  const result = solidTile(rect, [0, 0, 0, COMPONENT_MAX], allocate);
  eyes.forEach((eye, index) => {
    const { color } = blend([backdrop, eye], rect, allocate);
    for (const component of [0, 1, 2].filter((bit) => masks[index] & (1 << bit))) {
      for (let i = component; i < color.length; i += 4) result.color[i] = color[i];
    }
  });
  return result;
}

function solidTile(rect: Rect, value: Rgba, allocate: Allocate): FlatTile {
  const rows = Array.from({ length: rect.width > 0 ? rect.height : 0 }, (_, row) => [rect.y + row, rect.x, rect.width]);
  const [pixel] = new BigUint64Array(Uint16Array.from(value, Math.round).buffer);
  const color = new Uint16Array(
    newPlane(BigUint64Array, areaOf(rect), allocate).fill(pixel).buffer,
    0,
    areaOf(rect) * 4,
  );
  return { kind: 'flat', rect, runs: Uint32Array.from(rows.flat()), color };
}
