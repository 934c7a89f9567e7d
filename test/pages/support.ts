// Meshes to build, and a decoder of pages that follows `page-format.ts` and shares no code with the builder.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AssetStore } from '../../scene/cache/index.ts';
import * as format from '../../scene/page-format.ts';

export const OPAQUE = { alpha: 'opaque', cutoff: 0.5, unlit: false };
const CORNERS = { triangles: 3, lines: 2, points: 1 };

/** Gives each test of the suite an empty folder, and a store with its cache inside that. */
export function useStore() {
  const context = {};
  beforeEach(() => {
    context.folder = mkdtempSync(join(tmpdir(), 'sortlast-pages-'));
    context.cache = join(context.folder, 'cache');
    context.store = new AssetStore(context.cache);
  });
  afterEach(async () => {
    await context.store.close();
    rmSync(context.folder, { recursive: true });
  });
  return context;
}

/** Numbers from 0 to 1, the same for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** A closed ring of 2 × around × across triangles. */
export function torus(around, across, tubeAt = () => 0.3) {
  const [positions, indices] = [new Float32Array(3 * around * across), new Uint32Array(6 * around * across)];
  const vertex = (i, j) => (i % around) * across + (j % across);
  for (let i = 0; i < around; i++) {
    for (let j = 0; j < across; j++) {
      const [u, v] = [(2 * Math.PI * i) / around, (2 * Math.PI * j) / across];
      const reach = 1 + tubeAt(u, v) * Math.cos(v);
      positions.set([reach * Math.cos(u), reach * Math.sin(u), tubeAt(u, v) * Math.sin(v)], 3 * vertex(i, j));
      const [a, b, c, d] = [vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1)];
      indices.set([a, b, c, a, c, d], 6 * a);
    }
  }
  return { positions, indices };
}

/** Reverses the winding of about half the triangles, in place. */
export function scrambleWinding({ indices }, random) {
  for (let at = 0; at < indices.length; at += 3) if (random() < 0.5) indices.subarray(at, at + 3).reverse();
}

/** What fills a sink with a mesh as one part. */
export const fillWith =
  ({ positions, indices, attributes, corners, primitive = 'triangles', material = OPAQUE, coords = 'none' }) =>
  (sink) => {
    const pool = sink.pool();
    pool.append(positions, attributes);
    const part = sink.part({ pool, primitive, material, coords });
    part.append(indices, corners);
    part.place();
  };

function normalOf(word) {
  if ((word & 0x3fffffff) === 0) return undefined;
  const [u, v] = [word & 0x7fff, (word >> 15) & 0x7fff].map((code) => code / format.NORMAL_SCALE - 1);
  const z = 1 - Math.abs(u) - Math.abs(v);
  const [x, y] = z >= 0 ? [u, v] : [(1 - Math.abs(v)) * (u < 0 ? -1 : 1), (1 - Math.abs(u)) * (v < 0 ? -1 : 1)];
  const length = Math.hypot(x, y, z);
  return [x / length, y / length, z / length];
}

/** A page's primitives, each with its index, its meshlet's 8 floats, and its corners. */
export async function decodePage(store, part, page) {
  const { buffer, byteOffset, length } = await store.read(page.blob);
  const [words, floats] = [Int32Array, Float32Array].map((Type) => new Type(buffer, byteOffset, length / 4));
  const sections = format.pageSections(page.meshlets, part.hasColors, part.coords !== 'none');
  const floatsAt = (at, count) => Array.from({ length: count }, (_, k) => floats[at / 4 + k]);
  const primitives = [];
  for (let strip = 0; strip < page.meshlets * format.LANES; strip++) {
    const meshlet = Math.floor(strip / format.LANES);
    const header = floatsAt(32 * meshlet, 8);
    let held = [];
    for (let step = 0; step < format.LANE_SLOTS; step++) {
      const slot = meshlet * format.MESHLET_SLOTS + step * format.LANES + (strip % format.LANES);
      const at = sections.vertices / 4 + 4 * slot;
      const corner = { position: [floats[at], floats[at + 1], floats[at + 2]], normal: normalOf(words[at + 3]) };
      if (part.hasColors) corner.color = words[sections.colors / 4 + slot] >>> 0;
      if (part.coords !== 'none') corner.coords = floatsAt(sections.coords + 8 * slot, 2);
      held = [held[words[at + 3] & format.KEEP_OLDEST ? 0 : 1], held[2], corner];
      if ((words[at + 3] & format.COMPLETES) === 0) continue;
      primitives.push({
        index: words[sections.indices / 4 + slot] & ~format.REVERSED,
        header,
        corners: held.slice(-CORNERS[part.primitive]),
      });
    }
  }
  return primitives;
}

export async function decodePart(store, part, pages = part.pages) {
  return (await Promise.all(pages.map((page) => decodePage(store, part, page)))).flat();
}
