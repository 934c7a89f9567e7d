import { areaOf, type Rect, type Rgba } from '../common/geometry.ts';
import { blend, premultiplied } from './blend.ts';
import { COMPONENT_MAX } from './planes.ts';
import type { FlatTile, Tile } from './tile.ts';

/** Puts each eye over the background, and writes the red (1), green (2) and blue (4) of its mask onto black. */
export function anaglyph(eyes: readonly Tile[], masks: readonly number[], background: Rgba, rect: Rect): FlatTile {
  const backdrop = solidTile(rect, premultiplied(background));
  const result = solidTile(rect, [0, 0, 0, COMPONENT_MAX]);
  eyes.forEach((eye, index) => {
    const { color } = blend([backdrop, eye], rect);
    for (const component of [0, 1, 2].filter((bit) => masks[index] & (1 << bit))) {
      for (let i = component; i < color.length; i += 4) result.color[i] = color[i];
    }
  });
  return result;
}

function solidTile(rect: Rect, value: Rgba): FlatTile {
  const rows = Array.from({ length: rect.width > 0 ? rect.height : 0 }, (_, row) => [rect.y + row, rect.x, rect.width]);
  const [pixel] = new BigUint64Array(Uint16Array.from(value, Math.round).buffer);
  const color = new Uint16Array(new BigUint64Array(areaOf(rect)).fill(pixel).buffer);
  return { kind: 'flat', rect, runs: Uint32Array.from(rows.flat()), color };
}
