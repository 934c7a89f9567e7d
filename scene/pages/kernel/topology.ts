// Vertex welding and a corner table: which corners are one vertex, and which triangles meet along an edge.
import { Corner, List, NONE } from './arrays';
import { Row, soup } from './soup';

/** Searches at one vertex give up after this many, so that the centre of a huge fan takes no quadratic time. */
const SEARCH_MAX = 32;
/** A coordinate below this share of its vertex's greatest is taken as 0. That welds sin(2π) to sin(0) at a seam. */
const NOISE_SHARE: f32 = 1e-10;
/** 2^64 over the golden ratio. */
const HASH_MULTIPLIER = ((<i64>0x9e3779b9) << 32) | 0x7f4a7c15;

export namespace mesh {
  /** For each corner. Vertices are numbered as they first appear. */
  export let vertexOf = changetype<List<i32>>(0);
  export let vertexCount = 0;
  /** For each corner, the corner that faces it from the other side of the opposite edge, or NONE. */
  export let opposite = changetype<List<i32>>(0);
  /** Whether all neighbours agree on which side is the front. */
  export let isOriented = true;
}

/** Gives corners at one position one vertex. */
export function weld(): void {
  const shift = clz((soup.total * soup.corners) | 3) + 1;
  const heads = List.filled<i32>(1 << (32 - shift), NONE);
  /** A position, and the next vertex of the same hash. */
  const vertices = List.of<v128>(soup.total * soup.corners);
  const vertexOf = (mesh.vertexOf = List.of<i32>(4 * soup.total));
  const noise = f32x4.splat(NOISE_SHARE);
  let count = 0;
  for (let first = 0, row = 0; first < 4 * soup.total; first += 4) {
    for (let corner = first; corner < first + soup.corners; corner++, row += soup.stride) {
      const position = Row.snapToZero(row, noise);
      const xy = i64x2.extract_lane(position, 0);
      const z = i32x4.extract_lane(position, 2);
      const mixed = (xy ^ (xy >>> 29)) * HASH_MULTIPLIER + <i64>z;
      const hash = <i32>(((mixed ^ (mixed >>> 31)) * HASH_MULTIPLIER) >>> (32 + shift));
      let found = heads[hash];
      while (found != NONE) {
        const other = vertices[found];
        if (i64x2.extract_lane(other, 0) == xy && i32x4.extract_lane(other, 2) == z) break;
        found = i32x4.extract_lane(other, 3);
      }
      if (found == NONE) {
        vertices[count] = i32x4.replace_lane(position, 3, heads[hash]);
        found = count++;
        heads[hash] = found;
      }
      vertexOf[corner] = found;
    }
  }
  mesh.vertexCount = count;
}

/** Pairs up the triangles along each edge, whatever their winding. */
export function connect(): void {
  const vertexOf = mesh.vertexOf;
  const opposite = (mesh.opposite = List.filled<i32>(4 * soup.total, NONE));
  // An unpaired edge waits in a list at its later vertex, as its opposite corner.
  const heads = List.filled<i32>(mesh.vertexCount, NONE);
  const links = List.of<i32>(4 * soup.total);
  /** Twice the edge's earlier vertex, plus 1 if it runs from there. */
  const ends = List.of<i32>(4 * soup.total);
  mesh.isOriented = true;
  for (let first = 0; first < 4 * soup.total; first += 4) {
    let apex = vertexOf[first];
    let from = vertexOf[first + 1];
    let to = vertexOf[first + 2];
    if (apex == from || from == to || to == apex) continue;
    for (let corner = first; corner < first + 3; corner++) {
      const later = max(from, to);
      const end = 2 * min(from, to) + i32(from < to);
      let before = NONE;
      let other = heads[later];
      // A copy of the triangle itself, as two-sided models have, is no neighbour.
      for (let tries = 1; other != NONE && ((ends[other] ^ end) > 1 || vertexOf[other] == apex); tries++) {
        before = other;
        other = tries < SEARCH_MAX ? links[other] : NONE;
      }
      if (other == NONE) {
        ends[corner] = end;
        links[corner] = heads[later];
        heads[later] = corner;
      } else {
        opposite[corner] = other;
        opposite[other] = corner;
        if (ends[other] == end) mesh.isOriented = false;
        if (before == NONE) heads[later] = links[other];
        else links[before] = links[other];
      }
      const last = apex;
      apex = from;
      from = to;
      to = last;
    }
  }
}

/** For each triangle: 1 if it is wound like the first of its connected component, and -1 if the other way. */
export function findWindings(): List<i32> {
  const windings = List.filled<i32>(soup.total, 0);
  const queue = List.of<i32>(soup.total);
  for (let seed = 0, head = 0, tail = 0; seed < soup.total; seed++) {
    if (windings[seed] != 0) continue;
    windings[seed] = 1;
    for (queue[tail++] = seed; head < tail; head++) {
      const triangle = queue[head];
      for (let corner = 4 * triangle; corner < 4 * triangle + 3; corner++) {
        const other = mesh.opposite[corner];
        if (other == NONE || windings[other >> 2] != 0) continue;
        const agrees = mesh.vertexOf[Corner.next(corner)] == mesh.vertexOf[Corner.previous(other)];
        windings[other >> 2] = agrees ? windings[triangle] : -windings[triangle];
        queue[tail++] = other >> 2;
      }
    }
  }
  return windings;
}

function haveSameAttributes(one: i32, other: i32): bool {
  for (let word = soup.color ? soup.color : soup.coords; word < soup.stride; word++) {
    if (soup.rows[Row.of(one) + word] != soup.rows[Row.of(other) + word]) return false;
  }
  return true;
}

/** For each corner, its representative: the first corner with the same position, normal, colour and coordinates. */
export function findRepresentatives(normals: List<i32>): List<i32> {
  const heads = List.filled<i32>(mesh.vertexCount, NONE);
  const links = List.of<i32>(4 * soup.count);
  const representatives = List.of<i32>(4 * soup.count);
  const isPlain = (soup.color | soup.coords) == 0;
  for (let first = 0; first < 4 * soup.count; first += 4) {
    for (let corner = first; corner < first + soup.corners; corner++) {
      const vertex = mesh.vertexOf[corner];
      let found = heads[vertex];
      for (let tries = 1; found != NONE; found = tries++ < SEARCH_MAX ? links[found] : NONE) {
        if (normals[found] == normals[corner] && (isPlain || haveSameAttributes(found, corner))) break;
      }
      if (found == NONE) {
        found = corner;
        links[corner] = heads[vertex];
        heads[vertex] = corner;
      }
      representatives[corner] = found;
    }
  }
  return representatives;
}
