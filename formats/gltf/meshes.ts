// Hands each glTF mesh to the sink once for each pose, however many nodes show it.
import { Accessor, type Document, type Mesh, type Primitive as GltfPrimitive, type Skin } from '@gltf-transform/core';
import { getOrInsert } from '../../common/collections.ts';
import type { Primitive } from '../types.ts';
import { isIndex, outOfRange } from '../writers/mesh-writer.ts';
import type { PartSink, AssetSink, VertexPool } from '../sink.ts';
import type { GltfMaterials } from './materials.ts';
import type { MeshInstances } from './nodes.ts';
import { applySkin } from './skins.ts';
import { findAccessors, readVertices, type VertexAccessors, type GltfVertices } from './vertices.ts';

interface Topology {
  primitive: Primitive;
  /** How many corners a list of `length` indices gives. */
  corners: (length: number) => number;
  /** Which entry of the list a corner takes. */
  entry: (corner: number, length: number) => number;
}

const listTopology = (primitive: Primitive, size: number): Topology => ({
  primitive,
  corners: (length) => length - (length % size),
  entry: (corner) => corner,
});

/** By glTF's mode: points, lines, line loop, line strip, triangles, triangle strip and triangle fan. */
const TOPOLOGIES: Topology[] = [
  listTopology('points', 1),
  listTopology('lines', 2),
  { primitive: 'lines', corners: (length) => 2 * length, entry: (corner, length) => ((corner + 1) >> 1) % length },
  { primitive: 'lines', corners: (length) => 2 * (length - 1), entry: (corner) => (corner + 1) >> 1 },
  listTopology('triangles', 3),
  {
    primitive: 'triangles',
    corners: (length) => 3 * (length - 2),
    entry: (corner) => Math.floor(corner / 3) + [0, 1, 2, 0, 2, 1][corner % 6],
  },
  {
    primitive: 'triangles',
    corners: (length) => 3 * (length - 2),
    entry: (corner) => (corner % 3 === 0 ? 0 : Math.floor(corner / 3) + (corner % 3)),
  },
];

function buildIndices(primitive: GltfPrimitive, { corners, entry }: Topology, vertexCount: number): Uint32Array {
  const list = primitive.getIndices()?.getArray();
  const length = list?.length ?? vertexCount;
  const indices = new Uint32Array(Math.max(0, corners(length)));
  for (let corner = 0; corner < indices.length; corner++) {
    const index = list ? list[entry(corner, length)] : entry(corner, length);
    if (!isIndex(index, vertexCount)) throw new Error(outOfRange(index, vertexCount));
    indices[corner] = index;
  }
  return indices;
}

export class GltfMeshes {
  readonly #sink: AssetSink;
  readonly #materials: GltfMaterials;
  readonly #accessorNumbers: Map<Accessor, number>;
  readonly #pools = new Map<string, VertexPool>();
  /** By mesh, skin and morph weights. */
  readonly #parts = new Map<Mesh, Map<Skin | null, Map<string, PartSink[]>>>();

  constructor(sink: AssetSink, document: Document, materials: GltfMaterials) {
    const accessors = document.getRoot().listAccessors();
    this.#sink = sink;
    this.#materials = materials;
    this.#accessorNumbers = new Map(accessors.map((accessor, number) => [accessor, number]));
  }

  async convert({ mesh, skin, weights }: MeshInstances): Promise<PartSink[]> {
    const bySkin = getOrInsert(this.#parts, mesh, () => new Map());
    const byWeights = getOrInsert(bySkin, skin, () => new Map());
    let parts = byWeights.get(weights.join());
    if (parts === undefined) {
      byWeights.set(weights.join(), (parts = []));
      for (const primitive of mesh.listPrimitives()) parts.push(...(await this.#add(primitive, weights, skin)));
    }
    return parts;
  }

  async #add(primitive: GltfPrimitive, weights: number[], skin: Skin | null): Promise<PartSink[]> {
    const topology = TOPOLOGIES[primitive.getMode()];
    if (!topology?.primitive) throw new Error(`${Number(primitive.getMode())} is not a mode of primitive`);
    const inputs = findAccessors(primitive, weights, this.#materials.coordsInfo(primitive.getMaterial()));
    if (inputs === undefined) return [];
    const indices = buildIndices(primitive, topology, inputs.position.getCount());
    if (indices.length === 0) return [];
    const part = this.#sink.part({
      pool: skin ? this.#newPool(applySkin(readVertices(inputs), primitive, skin)) : this.#sharedPool(inputs),
      primitive: topology.primitive,
      material: await this.#materials.convert(primitive.getMaterial(), inputs.coords !== null),
      coords: inputs.coords ? 'texture' : 'none',
    });
    part.append(indices);
    return [part];
  }

  #sharedPool(inputs: VertexAccessors): VertexPool {
    const named = (value: unknown) => (value instanceof Accessor ? this.#accessorNumbers.get(value) : value);
    const key = JSON.stringify(inputs, (_, value: unknown) => named(value));
    const pool = this.#pools.get(key) ?? this.#newPool(readVertices(inputs));
    this.#pools.set(key, pool);
    return pool;
  }

  #newPool({ positions, ...attributes }: GltfVertices): VertexPool {
    const pool = this.#sink.pool();
    pool.append(positions, attributes);
    return pool;
  }
}
