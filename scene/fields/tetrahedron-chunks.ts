// Packs tetrahedra into the chunks through which rays walk from cell to cell; see `tetrahedra.wgsl`.
//
// A chunk is a list of entries of four words:
//   - A header: the entries at which the tetrahedra, the vertices and the cell values start, and the depth of the tree.
//   - After a spare entry, the nodes of a tree over the tetrahedra, in the layout of `bvh.ts`, from node 1.
//   - A word for each leaf: 16 bits for its first tetrahedron, and 16 for the next leaf's.
//   - One for each tetrahedron: 16 bits for each of its vertices, and then for the neighbour opposite each vertex.
//   - One for each vertex: x, y, z and value.
//   - With a cell array, a float for each tetrahedron.
import { buildBvh, BVH_FLOATS, itemCentres } from '../bvh.ts';
import { identityOrder, splitAt } from '../pages/median-split.ts';

/** Stands for no neighbour in this chunk. No vertex or tetrahedron has this index. */
const NONE = 0xffff;
const LEAF_TETRAHEDRA = 6;

export interface TetrahedronMesh {
  /** x, y, z and value of each. */
  vertices: Float32Array;
  /** Four vertices for each tetrahedron. */
  corners: Uint32Array;
  /** One for each tetrahedron. They replace the values of the vertices. */
  cellValues?: Float32Array;
}

export interface PackedChunk {
  words: Uint32Array;
  /** The least x, y, z and value, and then the greatest. */
  extremes: number[];
  tetrahedra: number;
  /** How many faces have no neighbour in the chunk. */
  openFaces: number;
}

/** The box and the range of values of each tetrahedron, as items of a tree. */
function measureTetrahedra({ vertices, corners, cellValues }: TetrahedronMesh): Float32Array {
  const items = new Float32Array((corners.length / 4) * BVH_FLOATS);
  for (let from = 0, to = 0; from < corners.length; from += 4, to += BVH_FLOATS) {
    for (let k = 0; k < 4; k++) {
      const a = vertices[4 * corners[from] + k];
      const b = vertices[4 * corners[from + 1] + k];
      const c = vertices[4 * corners[from + 2] + k];
      const d = vertices[4 * corners[from + 3] + k];
      items[to + k] = Math.min(a, b, c, d);
      items[to + 4 + k] = Math.max(a, b, c, d);
    }
    if (cellValues) items[to + 3] = items[to + 7] = cellValues[from / 4];
  }
  return items;
}

/** Pairs the faces that have the same vertices, through a hash table. Returns how many stay alone. */
function linkNeighbours(records: Uint16Array): number {
  const faceCount = records.length / 2;
  const mask = 2 ** Math.ceil(Math.log2(faceCount + 1)) - 1;
  const [faces, keys] = [new Int32Array(mask + 1).fill(-1), new Int32Array(2 * (mask + 1))];
  let open = faceCount;
  for (let face = 0; face < faceCount; face++) {
    const record = 8 * (face >> 2);
    const a = records[record + ((face + 1) & 3)];
    const b = records[record + ((face + 2) & 3)];
    const c = records[record + ((face + 3) & 3)];
    const ends = Math.min(a, b, c) | (Math.max(a, b, c) << 16);
    const total = a + b + c;
    let slot = (Math.imul(ends ^ Math.imul(total, 0x85ebca6b), 0x9e3779b1) >>> 12) & mask;
    while (faces[slot] >= 0 && (keys[2 * slot] !== ends || keys[2 * slot + 1] !== total)) slot = (slot + 1) & mask;
    const other = faces[slot];
    records[record + 4 + (face & 3)] = NONE;
    if (other < 0) {
      faces[slot] = face;
      keys[2 * slot] = ends;
      keys[2 * slot + 1] = total;
    } else if (records[8 * (other >> 2) + 4 + (other & 3)] === NONE) {
      records[8 * (other >> 2) + 4 + (other & 3)] = face >> 2;
      records[record + 4 + (face & 3)] = other >> 2;
      open -= 2;
    }
  }
  return open;
}

/** The chunk of some tetrahedra; undefined if they have too many vertices for one. */
function packChunk(mesh: TetrahedronMesh, allItems: Float32Array, members: Int32Array): PackedChunk | undefined {
  const items = new Float32Array(members.length * BVH_FLOATS);
  for (let at = 0; at < items.length; at++) items[at] = allItems[members[at >> 3] * BVH_FLOATS + (at & 7)];
  const { nodes, depth, order, leafStarts } = buildBvh(items, LEAF_TETRAHEDRA);

  const records = new Uint16Array(8 * members.length);
  const [numbers, used] = [new Int32Array(mesh.vertices.length / 4).fill(-1), [] as number[]];
  for (let at = 0; at < 4 * members.length; at++) {
    const vertex = mesh.corners[4 * members[order[at >> 2]] + (at & 3)];
    if (numbers[vertex] < 0) numbers[vertex] = used.push(vertex) - 1;
    records[8 * (at >> 2) + (at & 3)] = numbers[vertex];
  }
  if (used.length > NONE) return undefined;
  const openFaces = linkNeighbours(records);

  const firstTetrahedron = nodes.length / 4 + Math.ceil(2 ** depth / 4);
  const firstVertex = firstTetrahedron + members.length;
  const firstValue = firstVertex + used.length;
  const floats = new Float32Array(4 * (firstValue + (mesh.cellValues ? Math.ceil(members.length / 4) : 0)));
  const words = new Uint32Array(floats.buffer);
  floats.set(nodes);
  words.set([firstTetrahedron, firstVertex, firstValue, depth]);
  for (let leaf = 0; leaf < 2 ** depth; leaf++)
    words[nodes.length + leaf] = leafStarts[leaf] | (leafStarts[leaf + 1] << 16);
  words.set(new Uint32Array(records.buffer), 4 * firstTetrahedron);
  for (let at = 0; at < 4 * used.length; at++)
    floats[4 * firstVertex + at] = mesh.vertices[4 * used[at >> 2] + (at & 3)];
  for (let at = 0; mesh.cellValues && at < members.length; at++) {
    floats[4 * firstValue + at] = mesh.cellValues[members[order[at]]];
  }
  const extremes = Array.from(nodes.subarray(BVH_FLOATS, 2 * BVH_FLOATS));
  return { words, extremes, tetrahedra: members.length, openFaces };
}

/** Cuts the tetrahedra at medians until each part fits a chunk. Their vertices must be finite, and four different ones. */
export function* packTetrahedra(mesh: TetrahedronMesh): Generator<PackedChunk> {
  const items = measureTetrahedra(mesh);
  const [centres, order] = [itemCentres(items), identityOrder(new Int32Array(mesh.corners.length / 4))];
  function* pack(from: number, to: number): Generator<PackedChunk> {
    const chunk = to - from <= NONE ? packChunk(mesh, items, order.subarray(from, to)) : undefined;
    if (chunk) return yield chunk;
    const parts = Math.max(2, Math.ceil((to - from) / NONE));
    const middle = from + Math.floor(((to - from) * (parts >> 1)) / parts);
    splitAt(centres, order, from, middle, to);
    yield* pack(from, middle);
    yield* pack(middle, to);
  }
  if (order.length > 0) yield* pack(0, order.length);
}
