// The A-buffer on the CPU, for what no GPU thread should do: very long lists, and tiles that keep their layers.
// `node.wgsl` has the layout.

/** A node's alpha is the bits of a 32-bit float, shifted right by ALPHA_SHIFT, less ALPHA_ZERO. */
const ALPHA_SHIFT = 14;
const ALPHA_ZERO = 112 << 9;
export const NODE_CONSTANTS = { ALPHA_SHIFT, ALPHA_ZERO };
/** The longest list that `flatten.wgsl` can sort. */
export const LIST_MAX = 256;

export interface CpuLists {
  heads: Uint32Array;
  nodes: Uint32Array;
  /** The opaque surfaces behind the lists. */
  depthKeys: Uint32Array;
  places: Uint32Array;
}

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** The nodes of a pixel that the opaque surface does not hide, front to back, by their first word's index. */
export function layersAt({ heads, nodes, depthKeys, places }: CpuLists, pixel: number): number[] {
  const layers: number[] = [];
  for (let at = heads[pixel] * 4; at !== 0; at = (nodes[at + 3] >>> 5) * 4) {
    if (nodes[at] > depthKeys[pixel] || (nodes[at] === depthKeys[pixel] && nodes[at + 1] < places[pixel]))
      layers.push(at);
  }
  return layers.sort((a, b) => nodes[b] - nodes[a] || nodes[a + 1] - nodes[b + 1] || nodes[a + 2] - nodes[b + 2]);
}

export function alphaOf(nodes: Uint32Array, at: number): number {
  const short = ((nodes[at + 2] >>> 24) << 5) | (nodes[at + 3] & 31);
  floatBits[0] = short && (short + ALPHA_ZERO) << ALPHA_SHIFT;
  return float[0];
}

/** Red, green or blue, from 0 to 1. */
export const channelOf = (word: number, channel: number): number => ((word >>> (8 * channel)) & 255) / 255;

/** Shortens each list that is longer than LIST_MAX, in place, by blending runs of neighbouring layers into one. */
export function shortenLists(lists: CpuLists): void {
  const { heads, nodes } = lists;
  for (let pixel = 0; pixel < heads.length; pixel++) {
    let length = 0;
    for (let at = heads[pixel]; at !== 0 && length <= LIST_MAX; at = nodes[at * 4 + 3] >>> 5) length++;
    if (length <= LIST_MAX) continue;
    const layers = layersAt(lists, pixel);
    const together = Math.ceil(layers.length / LIST_MAX);
    heads[pixel] = 0;
    for (let first = 0; first < layers.length; first += together) {
      blendIntoFirst(nodes, layers.slice(first, first + together), heads[pixel]);
      heads[pixel] = layers[first] / 4;
    }
  }
}

function blendIntoFirst(nodes: Uint32Array, layers: number[], next: number): void {
  const sum = [0, 0, 0];
  let alpha = 0;
  for (const at of layers) {
    const weight = (1 - alpha) * alphaOf(nodes, at);
    for (let k = 0; k < 3; k++) sum[k] += weight * channelOf(nodes[at + 2], k);
    alpha += weight;
  }
  const [red, green, blue] = sum.map((value) => (alpha > 0 ? Math.round((255 * value) / alpha) : 0));
  float[0] = alpha;
  const short = Math.max(Math.round(floatBits[0] / 2 ** ALPHA_SHIFT) - ALPHA_ZERO, 0);
  nodes[layers[0] + 2] = red | (green << 8) | (blue << 16) | ((short >> 5) << 24);
  nodes[layers[0] + 3] = (next << 5) | (short & 31);
}
