// Vertex normals for triangles that came without: smooth across gentle edges, and creased at sharp ones.
import { Corner, List, NONE, Vector } from './arrays';
import { NO_NORMAL, Normal, PLUS_Z } from './normal-code';
import { Row, soup } from './soup';
import { findWindings, mesh } from './topology';

/** The crease angle is 40°: below a chamfer, and above both the facets of a ten-sided cylinder and nearly all the noise of a scan. */
const CREASE_COSINE: f32 = 0.766;
/** A face more than 65° from the mean of its fan, as at the tip of a sharp cone, keeps its own normal there. */
const OWN_NORMAL_COSINE: f32 = 0.42;

/** Each triangle's normal: of unit length, or zero if it has no area. */
let faces = changetype<List<v128>>(0);
/** Each corner's weight in the mean normal of its fan. */
let weights = changetype<List<f32>>(0);
/** For each corner, its fan: the corners around one vertex that no crease divides. */
let fans = changetype<List<i32>>(0);

/**
 * A corner weighs its triangle's area, so that a large flat face stays flat beside a small fillet, times the square of
 * the opposite edge over that of the longest, so that a rectangle weighs the same whichever way it was halved.
 */
function measureFaces(): void {
  faces = List.of<v128>(soup.total);
  weights = List.of<f32>(4 * soup.total);
  for (let triangle = 0, row = 0; triangle < soup.total; triangle++, row += 3 * soup.stride) {
    const a = Row.position(row);
    let u = f32x4.replace_lane(f32x4.sub(Row.position(row + soup.stride), a), 3, 0);
    let v = f32x4.replace_lane(f32x4.sub(Row.position(row + 2 * soup.stride), a), 3, 0);
    // Brought to a size of 1 first, since fourth powers of a model's units can leave the range of a float.
    const size = Vector.maxNorm(f32x4.max(f32x4.abs(u), f32x4.abs(v)));
    u = Vector.scale(u, 1 / size);
    v = Vector.scale(v, 1 / size);
    const w = f32x4.sub(v, u);
    const normal = Vector.cross(u, v);
    const area = sqrt(Vector.dot(normal, normal));
    const squares = f32x4(Vector.dot(w, w), Vector.dot(v, v), Vector.dot(u, u), 0);
    const weight = (area * size * size) / Vector.maxNorm(squares);
    faces[triangle] = area > 0 ? Vector.scale(normal, 1 / area) : f32x4.splat(0);
    changetype<List<v128>>(weights)[triangle] = area > 0 ? Vector.scale(squares, weight) : f32x4.splat(0);
  }
}

function orient(): void {
  const windings = findWindings();
  for (let triangle = 0; triangle < soup.total; triangle++) {
    faces[triangle] = Vector.scale(faces[triangle], <f32>windings[triangle]);
  }
}

class Edge {
  /** Whether the surface ends or is creased at the edge opposite a corner. */
  @inline
  static isSharp(corner: i32): bool {
    const other = mesh.opposite[corner];
    return other == NONE || Vector.dot(faces[corner >> 2], faces[other >> 2]) < CREASE_COSINE;
  }
}

/** Gives a corner's fan to the corners around its vertex, going first across the edge opposite `exit`. */
function spreadFan(start: i32, exit: i32): void {
  while (!Edge.isSharp(exit)) {
    const entry = mesh.opposite[exit];
    const isNext = mesh.vertexOf[Corner.next(entry)] == mesh.vertexOf[start];
    const corner = isNext ? Corner.next(entry) : Corner.previous(entry);
    if (fans[corner] != NONE) return;
    fans[corner] = fans[start];
    exit = isNext ? Corner.previous(entry) : Corner.next(entry);
  }
}

/** Returns the number of fans. Most vertices have no sharp edge, and are one fan without any search. */
function findFans(): i32 {
  const isSharp = List.filled<bool>(mesh.vertexCount, 0);
  for (let first = 0; first < 4 * soup.total; first += 4) {
    for (let corner = first; corner < first + 3; corner++) {
      if (mesh.opposite[corner] > corner || !Edge.isSharp(corner)) continue;
      isSharp[mesh.vertexOf[Corner.next(corner)]] = true;
      isSharp[mesh.vertexOf[Corner.previous(corner)]] = true;
    }
  }
  fans = List.filled<i32>(4 * soup.total, NONE);
  let count = mesh.vertexCount;
  for (let first = 0; first < 4 * soup.total; first += 4) {
    for (let corner = first; corner < first + 3; corner++) {
      const vertex = mesh.vertexOf[corner];
      if (!isSharp[vertex]) fans[corner] = vertex;
      else if (fans[corner] == NONE) {
        fans[corner] = count++;
        spreadFan(corner, Corner.next(corner));
        spreadFan(corner, Corner.previous(corner));
      }
    }
  }
  return count;
}

function smooth(fanCount: i32): List<i32> {
  const means = List.filled<v128>(fanCount, 0);
  for (let first = 0; first < 4 * soup.total; first += 4) {
    const face = faces[first >> 2];
    for (let corner = first; corner < first + 3; corner++) {
      const fan = fans[corner];
      means[fan] = f32x4.add(means[fan], Vector.scale(face, weights[corner]));
    }
  }
  for (let fan = 0; fan < fanCount; fan++) {
    const sum = Vector.scale(means[fan], 1 / Vector.maxNorm(means[fan]));
    means[fan] = i32x4.replace_lane(Vector.scale(sum, 1 / sqrt(Vector.dot(sum, sum))), 3, Normal.encode(sum));
  }
  const codes = List.of<i32>(4 * soup.total);
  for (let first = 0; first < 4 * soup.total; first += 4) {
    const face = faces[first >> 2];
    for (let corner = first; corner < first + 3; corner++) {
      const mean = means[fans[corner]];
      const code = Vector.dot(mean, face) >= OWN_NORMAL_COSINE ? i32x4.extract_lane(mean, 3) : Normal.encode(face);
      codes[corner] = code == NO_NORMAL ? PLUS_Z : code;
    }
  }
  return codes;
}

/** The normal that each corner came with, if any. */
export function givenNormals(): List<i32> {
  const codes = List.filled<i32>(4 * soup.total, NO_NORMAL);
  for (let first = 0; soup.normal > 0 && first < 4 * soup.total; first += 4) {
    for (let corner = first; corner < first + soup.corners; corner++) {
      codes[corner] = soup.rows[Row.of(corner) + soup.normal];
    }
  }
  return codes;
}

function hasAllNormals(): bool {
  for (let row = 0; row < 3 * soup.total; row++) {
    if (soup.normal == 0 || soup.rows[row * soup.stride + soup.normal] == NO_NORMAL) return false;
  }
  return true;
}

/** A normal for every corner of the triangles. `seams` has pairs of a corner and the normal that it must get. */
export function triangleNormals(seams: List<i32>, seamWords: i32): List<i32> {
  if (hasAllNormals()) return givenNormals();
  measureFaces();
  if (!mesh.isOriented) orient();
  const codes = smooth(findFans());
  for (let at = 0; at < seamWords; at += 2) {
    const corner = seams[at];
    if (corner >= 0 && corner < 4 * soup.count) codes[corner] = Normal.facing(seams[at + 1], codes[corner]);
  }
  if (soup.normal == 0) return codes;
  const given = givenNormals();
  for (let first = 0; first < 4 * soup.total; first += 4) {
    const side = given[first] || given[first + 1] || given[first + 2];
    for (let corner = first; corner < first + 3; corner++)
      codes[corner] = given[corner] || Normal.facing(codes[corner], side);
  }
  return codes;
}
