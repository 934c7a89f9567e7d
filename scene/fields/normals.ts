// Smooth normals for an isosurface, whose triangles are all wound to face the same side.
import type { ContourPatch } from './patch.ts';
import { positionKey, type SeamTable } from './seams.ts';

/** Spreads a vertex's number over all 32 bits, so that sums of different ones hardly ever cancel. */
const scramble = (vertex: number): number => Math.imul(Math.imul(vertex + 1, 0x9e3779b1) ^ (vertex >>> 7), vertex | 1);

/**
 * Sums the normals of the triangles around each vertex, weighted by area. A vertex on the patch's border also has
 * triangles in other blocks, so it gets a key, and its sum goes into the seam table.
 */
export function addNormals(patch: ContourPatch, seams: SeamTable, keyBias: number): ContourPatch {
  const { positions: p, corners } = patch;
  const sums = new Float64Array(p.length);
  // In a closed fan, each neighbour comes once before the vertex and once after it, which leaves a balance of 0.
  const balances = new Int32Array(p.length / 3);
  for (let first = 0; first < corners.length; first += 3) {
    const a = 3 * corners[first];
    const b = 3 * corners[first + 1];
    const c = 3 * corners[first + 2];
    for (let k = 0, i = 1, j = 2; k < 3; i = j, j = k++) {
      const normal = (p[b + i] - p[a + i]) * (p[c + j] - p[a + j]) - (p[b + j] - p[a + j]) * (p[c + i] - p[a + i]);
      sums[a + k] += normal;
      sums[b + k] += normal;
      sums[c + k] += normal;
      balances[corners[first + k]] += scramble(corners[first + i]) - scramble(corners[first + j]);
    }
  }
  const [normals, vertexKeys] = [new Float32Array(p.length), new Float64Array(balances.length)];
  for (let vertex = 0; vertex < balances.length; vertex++) {
    const at = 3 * vertex;
    setDirection(normals, vertex, sums[at], sums[at + 1], sums[at + 2]);
    if (balances[vertex] === 0) continue;
    vertexKeys[vertex] = positionKey(p, vertex, keyBias);
    seams.add(vertexKeys[vertex], sums[at], sums[at + 1], sums[at + 2]);
  }
  return { ...patch, normals, vertexKeys };
}

/** Gives the vertices on a patch's border the normals of the whole surface around them. */
export function completeNormals(normals: Float32Array, vertexKeys: Float64Array, totals: SeamTable): void {
  for (let vertex = 0; vertex < vertexKeys.length; vertex++) {
    const total = vertexKeys[vertex] === 0 ? undefined : totals.get(vertexKeys[vertex]);
    if (total) setDirection(normals, vertex, total[0], total[1], total[2]);
  }
}

/** A sum of areas can be too small or too large for a 32-bit float, so it is brought to a size of 1. */
function setDirection(normals: Float32Array, vertex: number, x: number, y: number, z: number): void {
  const size = Math.abs(x) + Math.abs(y) + Math.abs(z) || 1;
  normals[3 * vertex] = x / size;
  normals[3 * vertex + 1] = y / size;
  normals[3 * vertex + 2] = z / size;
}
