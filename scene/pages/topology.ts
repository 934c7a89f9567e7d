// Which corners of a soup are one vertex, and which triangles meet along an edge. Triangle t has corners 3t to 3t + 2.
import type { Soup } from './soup.ts';
import type { Workspace } from './workspace.ts';

export const NONE = -1;
/** Searches at one vertex give up after this many, so that the hub of a huge fan takes no quadratic time. */
const SEARCH_MAX = 32;
const MINUS_ZERO = 1 << 31;

export const triangleOf = (corner: number): number => (corner / 3) | 0;
export const nextCorner = (corner: number): number => (corner % 3 === 2 ? corner - 2 : corner + 1);
export const previousCorner = (corner: number): number => (corner % 3 === 0 ? corner + 2 : corner - 1);

const withPlainZero = (bits: number): number => (bits === MINUS_ZERO ? 0 : bits);

export interface Vertices {
  /** For each corner; they are numbered as they first appear. */
  vertexOf: Int32Array;
  count: number;
}

/** Gives corners at one position one vertex. */
export function weld({ rows, layout: { stride } }: Soup, workspace: Workspace): Vertices {
  const corners = rows.length / stride;
  const shift = Math.clz32(corners | 1);
  const heads = workspace.ints(2 ** (32 - shift) / 2).fill(NONE);
  /** For each vertex: x, y, z, and the next vertex of the same hash. */
  const vertices = workspace.ints(4 * corners);
  const vertexOf = workspace.ints(corners);
  let count = 0;
  for (let corner = 0, at = 0; corner < corners; corner++, at += stride) {
    const x = withPlainZero(rows[at]);
    const y = withPlainZero(rows[at + 1]);
    const z = withPlainZero(rows[at + 2]);
    const mixed = Math.imul(x ^ (x >>> 15), 0x85ebca6b) + Math.imul(y ^ (y >>> 15), 0xc2b2ae35);
    const hash = ((mixed + Math.imul(z ^ (z >>> 15), 0x9e3779b1)) >>> shift) >>> 1;
    let found = heads[hash];
    while (found !== NONE && (vertices[found] !== x || vertices[found + 1] !== y || vertices[found + 2] !== z)) {
      found = vertices[found + 3];
    }
    if (found === NONE) {
      found = 4 * count++;
      vertices[found] = x;
      vertices[found + 1] = y;
      vertices[found + 2] = z;
      vertices[found + 3] = heads[hash];
      heads[hash] = found;
    }
    vertexOf[corner] = found >> 2;
  }
  return { vertexOf, count };
}

export interface Topology extends Vertices {
  /** For each corner, the corner that faces it from the other side of the opposite edge, or NONE. */
  across: Int32Array;
  /** Whether all neighbours agree on which side is the front. */
  isOriented: boolean;
}

/** Pairs up the triangles along each edge, whatever their winding. */
export function connect({ vertexOf, count }: Vertices, workspace: Workspace): Topology {
  const across = workspace.ints(vertexOf.length).fill(NONE);
  // An unpaired edge waits in a list at its later vertex, as its opposite corner.
  const heads = workspace.ints(count).fill(NONE);
  const links = workspace.ints(vertexOf.length);
  /** Twice the edge's earlier vertex, plus 1 if it runs from there. */
  const ends = workspace.ints(vertexOf.length);
  let isOriented = true;
  for (let first = 0; first < vertexOf.length; first += 3) {
    let apex = vertexOf[first];
    let from = vertexOf[first + 1];
    let to = vertexOf[first + 2];
    if (apex === from || from === to || to === apex) continue;
    for (let corner = first; corner < first + 3; corner++) {
      const later = from < to ? to : from;
      const end = from < to ? 2 * from + 1 : 2 * to;
      let before = NONE;
      let other = heads[later];
      // A copy of the triangle itself, as two-sided models have, is no neighbour.
      for (let tries = 1; other !== NONE && ((ends[other] ^ end) > 1 || vertexOf[other] === apex); tries++) {
        before = other;
        other = tries < SEARCH_MAX ? links[other] : NONE;
      }
      if (other === NONE) {
        ends[corner] = end;
        links[corner] = heads[later];
        heads[later] = corner;
      } else {
        across[corner] = other;
        across[other] = corner;
        if (ends[other] === end) isOriented = false;
        if (before === NONE) heads[later] = links[other];
        else links[before] = links[other];
      }
      const last = apex;
      apex = from;
      from = to;
      to = last;
    }
  }
  return { vertexOf, count, across, isOriented };
}

/** For each corner, the first one with the same position, normal, colour and coordinates, which can stand for it. */
export function findTwins(soup: Soup, vertices: Vertices, normals: Int32Array, workspace: Workspace): Int32Array {
  const { rows, layout } = soup;
  const { stride } = layout;
  const firstAttribute = layout.color || layout.coords || stride;
  const { vertexOf } = vertices;
  const heads = workspace.ints(vertices.count).fill(NONE);
  const links = workspace.ints(vertexOf.length);
  const twins = workspace.ints(vertexOf.length);
  for (let corner = 0; corner < vertexOf.length; corner++) {
    let twin = heads[vertexOf[corner]];
    for (let tries = 1; twin !== NONE; twin = tries++ < SEARCH_MAX ? links[twin] : NONE) {
      if (normals[twin] !== normals[corner]) continue;
      let word = firstAttribute;
      while (word < stride && rows[twin * stride + word] === rows[corner * stride + word]) word++;
      if (word === stride) break;
    }
    if (twin === NONE) {
      links[corner] = heads[vertexOf[corner]];
      heads[vertexOf[corner]] = twin = corner;
    }
    twins[corner] = twin;
  }
  return twins;
}
