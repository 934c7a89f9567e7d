// Fragment lists on the CPU, for what no GPU thread should do: very long lists, and tiles that keep their layers.

/** The words of `fragment.wgsl`. */
export interface ListWords {
  heads: Uint32Array;
  fragments: Uint32Array;
}

export interface Occluders {
  nearness: Uint32Array;
  places: Uint32Array;
}

export interface SolidWords extends Occluders {
  /** 0 where the surface is not this draw's own. */
  colors: Uint32Array;
}

/** The fragments of a pixel that the opaque surface does not hide, front to back, by their first word's index. */
export function layersAt({ heads, fragments }: ListWords, solids: SolidWords | undefined, pixel: number): number[] {
  const [nearness, place] = solids ? [solids.nearness[pixel], solids.places[pixel]] : [0, 0];
  const layers: number[] = [];
  for (let at = heads[pixel] * 4; at !== 0; at = (fragments[at + 3] >>> 8) * 4) {
    if (fragments[at] > nearness || (fragments[at] === nearness && fragments[at + 1] < place)) layers.push(at);
  }
  return layers.sort(
    (a, b) => fragments[b] - fragments[a] || fragments[a + 1] - fragments[b + 1] || fragments[a + 2] - fragments[b + 2],
  );
}

export const alphaOf = (fragments: Uint32Array, at: number): number =>
  ((fragments[at + 2] >>> 24) * 256 + (fragments[at + 3] & 255)) / 65535;

/** Red, green or blue, from 0 to 1. */
export const channelOf = (word: number, channel: number): number => ((word >>> (8 * channel)) & 255) / 255;

/** Lists in which each occluder is a fragment of no colour. */
export function listsOf({ nearness, places }: Occluders): ListWords {
  const heads = new Uint32Array(nearness.length);
  const fragments = new Uint32Array(4 * (nearness.length + 1));
  let count = 0;
  for (let pixel = 0; pixel < nearness.length; pixel++) {
    if (nearness[pixel] === 0) continue;
    heads[pixel] = ++count;
    fragments[4 * count] = nearness[pixel];
    fragments[4 * count + 1] = places[pixel];
  }
  return { heads, fragments: fragments.subarray(0, 4 * (count + 1)) };
}

/** Shortens each list that is longer than `lengthMax`, in place, by blending runs of neighbouring layers into one. */
export function thinLists(lists: ListWords, solids: SolidWords | undefined, lengthMax: number): void {
  const { heads, fragments } = lists;
  for (let pixel = 0; pixel < heads.length; pixel++) {
    let length = 0;
    for (let at = heads[pixel]; at !== 0 && length <= lengthMax; at = fragments[at * 4 + 3] >>> 8) length++;
    if (length <= lengthMax) continue;
    const layers = layersAt(lists, solids, pixel);
    const together = Math.ceil(layers.length / lengthMax);
    heads[pixel] = 0;
    for (let first = 0; first < layers.length; first += together) {
      blendIntoFirst(fragments, layers.slice(first, first + together), heads[pixel]);
      heads[pixel] = layers[first] / 4;
    }
  }
}

function blendIntoFirst(fragments: Uint32Array, layers: number[], next: number): void {
  const sum = [0, 0, 0];
  let alpha = 0;
  for (const at of layers) {
    const weight = (1 - alpha) * alphaOf(fragments, at);
    for (let k = 0; k < 3; k++) sum[k] += weight * channelOf(fragments[at + 2], k);
    alpha += weight;
  }
  const [red, green, blue] = sum.map((value) => (alpha > 0 ? Math.round((255 * value) / alpha) : 0));
  const level = Math.round(alpha * 65535);
  fragments[layers[0] + 2] = red | (green << 8) | (blue << 16) | ((level >> 8) << 24);
  fragments[layers[0] + 3] = (next << 8) | (level & 255);
}
