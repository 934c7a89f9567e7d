// Normals for triangles that came without: smooth across gentle edges, and creased at sharp ones.
import type { Vec3 } from '../../common/geometry.ts';
import { decodeNormal, encodeNormal, NO_NORMAL } from './normal-code.ts';
import { floatsOf, type Soup } from './soup.ts';
import { nextCorner, NONE, previousCorner, triangleOf, type Topology } from './topology.ts';
import type { Workspace } from './workspace.ts';

/** Below a 45° chamfer, and above both the facets of a ten-sided cylinder and nearly all the noise of a scan. */
const CREASE_COSINE = Math.cos((40 * Math.PI) / 180);
/** A face this far from the mean of its fan, as at the tip of a cone, keeps its own normal there. */
const STRAY_COSINE = Math.cos((65 * Math.PI) / 180);
const ANY_NORMAL = encodeNormal(0, 0, 1);

interface Faces {
  /** Of unit length, or zero for a triangle without area. */
  normals: Float32Array;
  /** For each corner. */
  weights: Float32Array;
}

/**
 * A corner weighs its triangle's area, so that a large flat face stays flat beside a small fillet, times the square of
 * the opposite edge over that of the longest, so that a rectangle weighs the same whichever way it was halved.
 */
function measureFaces({ rows, layout: { stride } }: Soup, workspace: Workspace): Faces {
  const floats = floatsOf(rows);
  const corners = rows.length / stride;
  const [normals, weights] = [workspace.floats(corners), workspace.floats(corners)];
  for (let corner = 0, a = 0; corner < corners; corner += 3, a += 3 * stride) {
    const ux = floats[a + stride] - floats[a];
    const uy = floats[a + stride + 1] - floats[a + 1];
    const uz = floats[a + stride + 2] - floats[a + 2];
    const vx = floats[a + 2 * stride] - floats[a];
    const vy = floats[a + 2 * stride + 1] - floats[a + 1];
    const vz = floats[a + 2 * stride + 2] - floats[a + 2];
    const x = uy * vz - uz * vy;
    const y = uz * vx - ux * vz;
    const z = ux * vy - uy * vx;
    const area = Math.sqrt(x * x + y * y + z * z);
    const inverse = area > 0 ? 1 / area : 0;
    normals[corner] = x * inverse;
    normals[corner + 1] = y * inverse;
    normals[corner + 2] = z * inverse;
    const uu = ux * ux + uy * uy + uz * uz;
    const vv = vx * vx + vy * vy + vz * vz;
    const ww = uu + vv - 2 * (ux * vx + uy * vy + uz * vz);
    const weight = area > 0 ? area / Math.max(uu, vv, ww) : 0;
    weights[corner] = weight * ww;
    weights[corner + 1] = weight * vv;
    weights[corner + 2] = weight * uu;
  }
  return { normals, weights };
}

/** Turns the normals of each connected piece to the side of its first triangle. */
function orient(normals: Float32Array, { vertexOf, across }: Topology, workspace: Workspace): void {
  const signs = workspace.ints(across.length / 3).fill(0);
  const queue = workspace.ints(signs.length);
  for (let seed = 0, head = 0, tail = 0; seed < signs.length; seed++) {
    if (signs[seed] !== 0) continue;
    signs[seed] = 1;
    for (queue[tail++] = seed; head < tail; head++) {
      const triangle = queue[head];
      for (let corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        normals[corner] *= signs[triangle];
        const other = across[corner];
        if (other === NONE || signs[triangleOf(other)] !== 0) continue;
        const agrees = vertexOf[nextCorner(corner)] === vertexOf[previousCorner(other)];
        signs[triangleOf(other)] = agrees ? signs[triangle] : -signs[triangle];
        queue[tail++] = triangleOf(other);
      }
    }
  }
}

/** Corners around one vertex that no crease divides form a fan. Returns for each corner the first one of its fan. */
function findFans(normals: Float32Array, { vertexOf, across }: Topology, workspace: Workspace): Int32Array {
  const fans = workspace.ints(across.length);
  const join = (one: number, other: number): void => {
    while (fans[one] !== one) one = fans[one] = fans[fans[one]];
    while (fans[other] !== other) other = fans[other] = fans[fans[other]];
    if (one < other) fans[other] = one;
    else fans[one] = other;
  };
  for (let face = 0; face < across.length; face += 3) {
    for (let corner = face; corner < face + 3; corner++) fans[corner] = corner;
    for (let corner = face; corner < face + 3; corner++) {
      const other = across[corner];
      if (other === NONE || other > corner) continue;
      const near = 3 * triangleOf(other);
      const cosine =
        normals[face] * normals[near] + normals[face + 1] * normals[near + 1] + normals[face + 2] * normals[near + 2];
      if (cosine < CREASE_COSINE) continue;
      const from = nextCorner(corner);
      const agrees = vertexOf[from] === vertexOf[previousCorner(other)];
      join(from, agrees ? previousCorner(other) : nextCorner(other));
      join(previousCorner(corner), agrees ? nextCorner(other) : previousCorner(other));
    }
  }
  for (let corner = 0; corner < fans.length; corner++) fans[corner] = fans[fans[corner]];
  return fans;
}

function smooth({ normals, weights }: Faces, fans: Int32Array, workspace: Workspace): Int32Array {
  const sums = workspace.floats(3 * fans.length);
  const codes = workspace.ints(fans.length);
  let fanCount = 0;
  for (let corner = 0; corner < fans.length; corner++) {
    const isNew = fans[corner] === corner;
    const sum = 3 * (fans[corner] = isNew ? fanCount++ : fans[fans[corner]]);
    const face = 3 * triangleOf(corner);
    if (isNew) sums[sum] = sums[sum + 1] = sums[sum + 2] = 0;
    sums[sum] += normals[face] * weights[corner];
    sums[sum + 1] += normals[face + 1] * weights[corner];
    sums[sum + 2] += normals[face + 2] * weights[corner];
  }
  const fanCodes = workspace.ints(fanCount);
  for (let fan = 0, sum = 0; fan < fanCount; fan++, sum += 3) {
    const inverse = 1 / Math.sqrt(sums[sum] ** 2 + sums[sum + 1] ** 2 + sums[sum + 2] ** 2);
    fanCodes[fan] = encodeNormal((sums[sum] *= inverse), (sums[sum + 1] *= inverse), (sums[sum + 2] *= inverse));
  }
  for (let corner = 0; corner < fans.length; corner++) {
    const sum = 3 * fans[corner];
    const face = 3 * triangleOf(corner);
    const cosine = sums[sum] * normals[face] + sums[sum + 1] * normals[face + 1] + sums[sum + 2] * normals[face + 2];
    codes[corner] =
      cosine >= STRAY_COSINE
        ? fanCodes[fans[corner]]
        : encodeNormal(normals[face], normals[face + 1], normals[face + 2]) || ANY_NORMAL;
  }
  return codes;
}

/** A normal or its opposite, whichever is on the side of a direction. */
function facing(code: number, [sideX, sideY, sideZ]: Vec3): number {
  const [x, y, z] = decodeNormal(code);
  return x * sideX + y * sideY + z * sideZ < 0 ? encodeNormal(-x, -y, -z) : code;
}

/** The normal that each corner came with, if any. */
export function givenNormals({ rows, layout: { stride, normal } }: Soup, workspace: Workspace): Int32Array {
  const codes = workspace.ints(rows.length / stride);
  if (normal === 0) return codes.fill(NO_NORMAL);
  for (let corner = 0; corner < codes.length; corner++) codes[corner] = rows[corner * stride + normal];
  return codes;
}

/** A normal for every corner of the triangles. `seamNormals` has pairs of a corner and the normal that it must get. */
export function triangleNormals(soup: Soup, topology: Topology, seamNormals: Int32Array, workspace: Workspace) {
  const given = soup.layout.normal === 0 ? undefined : givenNormals(soup, workspace);
  if (given && !given.includes(NO_NORMAL)) return given;
  const faces = measureFaces(soup, workspace);
  if (!topology.isOriented) orient(faces.normals, topology, workspace);
  const codes = smooth(faces, findFans(faces.normals, topology, workspace), workspace);
  for (let at = 0; at < seamNormals.length; at += 2) {
    const corner = seamNormals[at];
    if (corner < 0 || corner >= 3 * soup.ids.length) continue;
    codes[corner] = facing(seamNormals[at + 1], decodeNormal(codes[corner]));
  }
  if (!given) return codes;
  for (let corner = 0; corner < codes.length; corner++) {
    const side = given[nextCorner(corner)] || given[previousCorner(corner)];
    codes[corner] = given[corner] || facing(codes[corner], decodeNormal(side));
  }
  return codes;
}
