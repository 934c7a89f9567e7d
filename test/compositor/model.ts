// A naive model of tiles, for the real ones to be held against: a map from "x,y" to that pixel's list of surfaces.
import fc from 'fast-check';

export const keyOf = (x, y) => `${x},${y}`;

export function* pixelsIn({ x, y, width, height }) {
  for (let row = y; row < y + height; row++) for (let column = x; column < x + width; column++) yield [column, row];
}

const wordOf = (color) => new Uint32Array(Uint8Array.from(color, (value) => value / 257).buffer)[0];
const colorOf = (word) => Array.from(new Uint8Array(Uint32Array.of(word).buffer), (byte) => byte * 257);

export function modelOf(tile) {
  const model = new Map();
  let [pixel, layer] = [0, 0];
  for (let run = 0; run < tile.runs.length; run += 3) {
    const [y, x, width] = tile.runs.subarray(run, run + 3);
    for (const [column, row] of pixelsIn({ x, y, width, height: 1 })) {
      const surfaces = Array.from({ length: tile.counts?.[pixel++] ?? 1 }, () => {
        const at = layer++;
        const color = tile.kind === 'opaque' ? colorOf(tile.color[at]) : [...tile.color.subarray(at * 4, at * 4 + 4)];
        return tile.kind === 'flat' ? { color } : { color, depth: tile.depth[at], place: tile.place[at] };
      });
      model.set(keyOf(column, row), surfaces);
    }
  }
  return model;
}

export function tileOf(kind, rect, surfacesAt) {
  const [runs, pixels] = [[], []];
  for (const [x, y] of pixelsIn(rect)) {
    const surfaces = surfacesAt(x, y);
    if (surfaces.length === 0) continue;
    if (runs.at(-3) === y && runs.at(-2) + runs.at(-1) === x) runs[runs.length - 1]++;
    else runs.push(y, x, 1);
    pixels.push(surfaces);
  }
  const all = pixels.flat();
  const tile = { kind, rect, runs: Uint32Array.from(runs), color: Uint16Array.from(all.flatMap(({ color }) => color)) };
  if (kind === 'flat') return tile;
  tile.depth = Float32Array.from(all, ({ depth }) => depth);
  tile.place = Uint32Array.from(all, ({ place }) => place);
  if (kind === 'opaque') return { ...tile, color: Uint32Array.from(all, ({ color }) => wordOf(color)) };
  return { ...tile, counts: Uint32Array.from(pixels, ({ length }) => length) };
}

/** Front to back, as far as the first opaque one. */
export function visible(surfaces) {
  const byColor = (a, b) => [3, 2, 1, 0].map((k) => a.color[k] - b.color[k]).find(Boolean) ?? 0;
  const sorted = surfaces.toSorted((a, b) => a.depth - b.depth || a.place - b.place || byColor(a, b));
  return sorted.slice(0, sorted.findIndex(({ color }) => color[3] === 65535) + 1 || undefined);
}

export const flatten = (frontToBack, behind = [0, 0, 0, 0]) =>
  frontToBack.reduceRight(
    (back, { color }) => back.map((value, k) => color[k] + value * (1 - color[3] / 65535)),
    behind,
  );

const upTo = (max) => fc.integer({ min: 0, max });
export const anyRect = fc.record({ x: upTo(6), y: upTo(4), width: upTo(24), height: upTo(9) });

/** Few depths and places, so that ties are common; places with the top bit set, which a signed comparison gets wrong. */
function surfaceOf(kind, random) {
  const pick = (choices) => choices[random(choices.length)];
  const alpha = kind === 'opaque' ? 65535 : pick([65535, 300, random(65536), random(65536), random(65536)]);
  const component = () => (kind === 'opaque' ? random(256) * 257 : random(alpha + 1));
  const color = [component(), component(), component(), alpha];
  return { color, depth: pick([0.5, 1, 1.5, 1e20]), place: pick([0, 1, 2 ** 31, 2 ** 32 - 1]) };
}

export function randomTile(kind, rect, seed, percentCovered) {
  let state = seed + 1;
  const random = (count) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * count);
  return tileOf(kind, rect, () => {
    const count = random(100) >= percentCovered ? 0 : kind === 'layered' ? 1 + random(4) : 1;
    return visible(Array.from({ length: count }, () => surfaceOf(kind, random)));
  });
}

export const anyTile = (...kinds) =>
  fc
    .tuple(fc.constantFrom(...kinds), anyRect, upTo(1e9), fc.constantFrom(0, 10, 50, 90, 100))
    .map((parameters) => randomTile(...parameters));
