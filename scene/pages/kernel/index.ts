// Turns primitives into meshlets, in AssemblyScript with SIMD. `../kernel.ts` says how it is called.
import { FLAG_SHIFT, LANE_SLOTS, LANES, MESHLET_SLOTS, REVERSED } from '../../page-constants';
import { Corner, List, NONE, Vector } from './arrays';
import { Normal } from './normal-code';
import { givenNormals, triangleNormals } from './normals';
import { packLines, packPoints, SLOT_COMPLETES, Slots } from './slots';
import { Row, soup } from './soup';
import { packTriangles } from './strips';
import { connect, findWindings, findRepresentatives, mesh, weld } from './topology';

let normals = changetype<List<i32>>(0);

export function reset(): void {
  heap.reset();
}

export function allocate(words: i32): List<i32> {
  return List.of<i32>(words);
}

export function encodeNormals(directions: usize, count: i32, codes: List<i32>): void {
  for (let at = 0; at < count; at++) codes[at] = Normal.encode(v128.load(directions + <usize>at * 12));
}

export function decodeNormals(codes: List<i32>, count: i32, directions: usize): void {
  for (let at = 0; at < count; at++) v128.store(directions + <usize>at * 12, Normal.decode(codes[at]));
}

export function setLayout(corners: i32, stride: i32, normal: i32, color: i32, coords: i32): void {
  soup.corners = corners;
  soup.stride = stride;
  soup.normal = normal;
  soup.color = color;
  soup.coords = coords;
}

export function setPrimitives(rows: List<i32>, ids: List<i32>, count: i32, total: i32): void {
  soup.rows = rows;
  soup.ids = ids;
  soup.count = count;
  soup.total = total;
}

export function findNormals(seams: List<i32>, seamWords: i32): List<i32> {
  if (soup.corners > 1) weld();
  if (soup.corners == 3) connect();
  normals = soup.corners == 3 ? triangleNormals(seams, seamWords) : givenNormals();
  return normals;
}

export function countPositions(): i32 {
  return mesh.vertexCount;
}

export function countOpenEdges(): i32 {
  let count = 0;
  for (let corner = 0; corner < 4 * soup.count; corner++)
    count += i32((corner & 3) < 3 && mesh.opposite[corner] == NONE);
  return count;
}

export function indexTriangles(indices: List<i32>, firstRows: List<i32>): i32 {
  const representatives = findRepresentatives(normals);
  const windings = findWindings();
  const numbers = List.of<i32>(4 * soup.count);
  let count = 0;
  for (let triangle = 0; triangle < soup.count; triangle++) {
    for (let index = 0, corner = 4 * triangle; index < 3; index++, corner++) {
      if (representatives[corner] == corner) {
        firstRows[count] = 3 * triangle + index;
        numbers[corner] = count++;
      }
      indices[3 * triangle + 1 + windings[triangle] * (index - 1)] = numbers[representatives[corner]];
    }
  }
  return count;
}

export function findMeshlets(): i32 {
  if (soup.corners == 3) packTriangles(findRepresentatives(normals));
  else if (soup.corners == 2) packLines(findRepresentatives(normals));
  else packPoints();
  Slots.pad(MESHLET_SLOTS);
  return Slots.length / MESHLET_SLOTS;
}

class Edges {
  /** The square of the longest edge of the primitive that a slot completes. */
  @inline
  static longestSquared(slot: i32): f32 {
    const row = Row.of((slot >> 4) << 2);
    const first = Row.position(row);
    const u = f32x4.sub(Row.position(row + min(1, soup.corners - 1) * soup.stride), first);
    const v = f32x4.sub(Row.position(row + (soup.corners - 1) * soup.stride), first);
    const w = f32x4.sub(v, u);
    return max(max(Vector.dot(u, u), Vector.dot(v, v)), Vector.dot(w, w));
  }
}

export function measureMeshlets(headers: List<v128>): void {
  for (let first = 0, header = 0; first < Slots.length; first += MESHLET_SLOTS) {
    let low = f32x4.splat(Infinity);
    let high = f32x4.splat(-Infinity);
    let longest: f32 = 0;
    for (let at = first; at < first + MESHLET_SLOTS; at++) {
      const slot = Slots.values[at];
      const position = Row.position(Row.of(slot >> 2));
      low = f32x4.min(low, position);
      high = f32x4.max(high, position);
      longest = max(longest, Edges.longestSquared(slot));
    }
    headers[header++] = f32x4.replace_lane(low, 3, sqrt(longest));
    headers[header++] = f32x4.replace_lane(high, 3, 0);
  }
}

export function writeMeshlet(
  meshlet: i32,
  vertices: List<v128>,
  ids: List<i32>,
  colors: List<i32>,
  coords: List<i64>,
): i32 {
  let primitives = 0;
  for (let step = 0; step < MESHLET_SLOTS; step++) {
    const slot = Slots.values[meshlet * MESHLET_SLOTS + step];
    const index = (step & (LANE_SLOTS - 1)) * LANES + <u32>step / LANE_SLOTS;
    const row = Row.of(slot >> 2);
    vertices[index] = i32x4.replace_lane(Row.position(row), 3, normals[slot >> 2] | (slot << FLAG_SHIFT));
    ids[index] = soup.ids[slot >> 4];
    if (soup.corners == 3 && slot & SLOT_COMPLETES) {
      const before = Slots.values[meshlet * MESHLET_SLOTS + step - 1] >> 2;
      if (mesh.vertexOf[before] != mesh.vertexOf[Corner.previous(slot >> 2)]) ids[index] |= REVERSED;
    }
    if (soup.color > 0) colors[index] = soup.rows[row + soup.color];
    if (soup.coords > 0) coords[index] = load<i64>(changetype<usize>(soup.rows) + <usize>(row + soup.coords) * 4);
    primitives += (slot & SLOT_COMPLETES) >> 1;
  }
  return primitives;
}
