// Packs planes that were read back into tiles, which keep only the covered pixels.
import type { FlatTile, LayeredTile, OpaqueTile } from '../compositor/tile.ts';
import type { Frame } from './frame.ts';
import { alphaOf, channelOf, layersAt, type ListWords, type SolidWords } from './layers.ts';

interface Coverage {
  runs: Uint32Array;
  pixels: number;
}

/** A pixel is covered if the last of its words is not 0. */
function coverageOf({ rect, stride }: Frame, plane: Uint32Array, words: number): Coverage {
  const runs: number[] = [];
  let pixels = 0;
  for (let row = 0; row < rect.height; row++) {
    const first = (row * stride + 1) * words - 1;
    const end = first + rect.width * words;
    for (let at = first; at < end;) {
      while (at < end && plane[at] === 0) at += words;
      const start = at;
      while (at < end && plane[at] !== 0) at += words;
      if (at > start) runs.push(rect.y + row, rect.x + (start - first) / words, (at - start) / words);
      pixels += (at - start) / words;
    }
  }
  return { runs: Uint32Array.from(runs), pixels };
}

function gather({ rect, stride }: Frame, { runs, pixels }: Coverage, plane: Uint32Array, words: number): Uint32Array {
  const packed = new Uint32Array(pixels * words);
  for (let run = 0, filled = 0; run < runs.length; filled += runs[run + 2] * words, run += 3) {
    const start = ((runs[run] - rect.y) * stride + runs[run + 1] - rect.x) * words;
    packed.set(plane.subarray(start, start + runs[run + 2] * words), filled);
  }
  return packed;
}

/** Turns nearness in eye space into depth in the world, in place. The eye's unit is a power of two, so this is exact. */
function asDepths({ eye }: Frame, nearness: Uint32Array): Float32Array {
  const rescale = eye.exponent << 23;
  for (let i = 0; i < nearness.length; i++) nearness[i] = ~nearness[i] + rescale;
  return new Float32Array(nearness.buffer);
}

export function packOpaque(frame: Frame, { nearness, places, colors }: SolidWords): OpaqueTile {
  const coverage = coverageOf(frame, colors, 1);
  const [color, place, near] = [colors, places, nearness].map((plane) => gather(frame, coverage, plane, 1));
  return { kind: 'opaque', rect: frame.rect, runs: coverage.runs, color, depth: asDepths(frame, near), place };
}

export function packFlat(frame: Frame, blended: Uint32Array): FlatTile {
  const coverage = coverageOf(frame, blended, 2);
  const color = new Uint16Array(gather(frame, coverage, blended, 2).buffer);
  return { kind: 'flat', rect: frame.rect, runs: coverage.runs, color };
}

export function packSolidsFlat(frame: Frame, colors: Uint32Array): FlatTile {
  const coverage = coverageOf(frame, colors, 1);
  const narrow = gather(frame, coverage, colors, 1);
  const wide = new Uint32Array(2 * narrow.length);
  for (let i = 0; i < narrow.length; i++) {
    const word = narrow[i];
    wide[2 * i] = Math.imul((word & 0xff) | ((word & 0xff00) << 8), 257);
    wide[2 * i + 1] = Math.imul((word >>> 16) & 0xff, 257) | 0xffff0000;
  }
  return { kind: 'flat', rect: frame.rect, runs: coverage.runs, color: new Uint16Array(wide.buffer) };
}

export function packLayered(frame: Frame, lists: ListWords, solids: SolidWords, ownsSolids: boolean): LayeredTile {
  const { fragments } = lists;
  const room = fragments.length / 4 + (ownsSolids ? frame.pixels : 0);
  const [color, nearness, place] = [new Uint16Array(4 * room), new Uint32Array(room), new Uint32Array(room)];
  const counts = new Uint32Array(frame.pixels);
  let filled = 0;
  const push = (pixel: number, near: number, where: number, word: number, alpha: number): void => {
    for (let k = 0; k < 3; k++) color[4 * filled + k] = Math.round(65535 * alpha * channelOf(word, k));
    color[4 * filled + 3] = Math.round(65535 * alpha);
    nearness[filled] = near;
    place[filled++] = where;
    counts[pixel]++;
  };
  for (let pixel = 0; pixel < frame.pixels; pixel++) {
    for (const at of lists.heads[pixel] ? layersAt(lists, solids, pixel) : []) {
      push(pixel, fragments[at], fragments[at + 1], fragments[at + 2], alphaOf(fragments, at));
    }
    if (ownsSolids && solids.colors[pixel])
      push(pixel, solids.nearness[pixel], solids.places[pixel], solids.colors[pixel], 1);
  }
  const coverage = coverageOf(frame, counts, 1);
  return {
    kind: 'layered',
    rect: frame.rect,
    runs: coverage.runs,
    counts: gather(frame, coverage, counts, 1),
    color: color.slice(0, 4 * filled),
    depth: asDepths(frame, nearness.slice(0, filled)),
    place: place.slice(0, filled),
  };
}
