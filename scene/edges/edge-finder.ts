// Finds the edges of a surface whose triangles come a batch at a time. Triangles share an edge if its ends are at the
// same positions, whatever their indices. Only the edges that still wait for a second triangle are kept.
import { cross, dot, length, scale, subtract, type Vec3 } from '../../common/geometry.ts';
import { asFloats, type Soup } from '../pages/soup.ts';

export type EdgeKind = 'feature' | 'all';

/** Faces that meet at more than 30° make a crease. */
const CREASE_COSINE = Math.cos(Math.PI / 6);
/** With more waiting edges than these, the surface is mostly loose triangles, and they are taken to be borders. */
const OPEN_EDGES_MAX = 1 << 21;

interface OpenEdge {
  ends: [Vec3, Vec3];
  normal: Vec3;
  polygon: number;
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return Math.imul(product ^ (product >>> 15), 0x85ebca6b) ^ (product >>> 13);
}

/** 52 bits, so that the sum of two is exact. It takes -0 for 0. */
function hashPosition(words: Int32Array, at: number): number {
  let [low, high] = [1, 2];
  for (let axis = 0; axis < 3; axis++) {
    const word = words[at + axis] === -0x80000000 ? 0 : words[at + axis];
    low = mix(low, word);
    high = mix(high + low, ~word);
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

export class EdgeFinder {
  /** Six coordinates for each edge that has been found. The caller takes them out. */
  readonly found: number[] = [];
  readonly #kind: EdgeKind;
  readonly #open = new Map<number, OpenEdge>();

  constructor(kind: EdgeKind) {
    this.#kind = kind;
  }

  /** `polygonOf` gives the triangles of one polygon the same number. */
  add({ layout: { stride }, rows, ids }: Soup, polygonOf: (id: number) => number): void {
    const floats = asFloats(rows);
    for (let triangle = 0; triangle < ids.length; triangle++) {
      const starts = [3 * triangle * stride, (3 * triangle + 1) * stride, (3 * triangle + 2) * stride];
      const corners = starts.map((at): Vec3 => [floats[at], floats[at + 1], floats[at + 2]]);
      const hashes = starts.map((at) => hashPosition(rows, at));
      if (hashes[0] === hashes[1] || hashes[1] === hashes[2] || hashes[2] === hashes[0]) continue;
      const area = cross(subtract(corners[1], corners[0]), subtract(corners[2], corners[0]));
      const [normal, polygon] = [scale(area, 1 / length(area)), polygonOf(ids[triangle])];
      for (let from = 2, to = 0; to < 3; from = to++) {
        this.#addEdge(hashes[from] + hashes[to], { ends: [corners[from], corners[to]], normal, polygon });
      }
    }
    if (this.#open.size > OPEN_EDGES_MAX) this.finish();
  }

  /** The edges that no second triangle has are the surface's border. */
  finish(): void {
    for (const { ends } of this.#open.values()) this.found.push(...ends[0], ...ends[1]);
    this.#open.clear();
  }

  #addEdge(key: number, edge: OpenEdge): void {
    const other = this.#open.get(key);
    if (!other) return void this.#open.set(key, edge);
    this.#open.delete(key);
    if (edge.polygon === other.polygon) return;
    // Neighbours that are wound alike run along their edge in opposite directions.
    const isWoundAlike = edge.ends[0].every((value, axis) => value === other.ends[1][axis]);
    const isCrease = dot(edge.normal, other.normal) * (isWoundAlike ? 1 : -1) < CREASE_COSINE;
    if (isCrease || this.#kind === 'all') this.found.push(...edge.ends[0], ...edge.ends[1]);
  }
}
