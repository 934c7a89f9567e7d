// Hands each glTF mesh to the sink once, however many nodes show it.
import { Accessor, type Document, type Mesh, type Primitive as GltfPrimitive, type Skin } from '@gltf-transform/core';
import type { Primitive } from '../types.ts';
import { isIndex, outOfRange } from '../writers/mesh-writer.ts';
import type { PartSink, AssetSink, VertexPool } from '../sink.ts';
import { GltfMaterials } from './materials.ts';
import { applySkin } from './skins.ts';
import { findAccessors, readVertices, type VertexAccessors, type GltfVertices } from './vertices.ts';

interface Topology {
  primitive: Primitive;
  /** How many corners a list of `length` indices gives. */
  corners: (length: number) => number;
  /** Which entry of the list a corner takes. */
  entry: (corner: number, length: number) => number;
}

const listOf = (primitive: Primitive, size: number): Topology => ({
  primitive,
  corners: (length) => length - (length % size),
  entry: (corner) => corner,
});

/** By glTF's mode: points, lines, line loop, line strip, triangles, triangle strip and triangle fan. */
const TOPOLOGIES: Topology[] = [
  listOf('points', 1),
  listOf('lines', 2),
  { primitive: 'lines', corners: (length) => 2 * length, entry: (corner, length) => ((corner + 1) >> 1) % length },
  { primitive: 'lines', corners: (length) => 2 * (length - 1), entry: (corner) => (corner + 1) >> 1 },
  listOf('triangles', 3),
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

function indicesOf(primitive: GltfPrimitive, { corners, entry }: Topology, vertexCount: number): Uint32Array {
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
  readonly #parts = new Map<Skin | null, Map<Mesh, PartSink[]>>();

  constructor(path: string, sink: AssetSink, document: Document) {
    const root = document.getRoot();
    this.#sink = sink;
    this.#materials = new GltfMaterials(path, sink, root.listTextures());
    this.#accessorNumbers = new Map(root.listAccessors().map((accessor, number) => [accessor, number]));
  }

  convert(mesh: Mesh, skin: Skin | null): PartSink[] {
    const known = this.#parts.get(skin) ?? new Map<Mesh, PartSink[]>();
    const parts = known.get(mesh) ?? mesh.listPrimitives().flatMap((each) => this.#add(each, mesh.getWeights(), skin));
    this.#parts.set(skin, known.set(mesh, parts));
    return parts;
  }

  #add(primitive: GltfPrimitive, weights: number[], skin: Skin | null): PartSink[] {
    const topology = TOPOLOGIES[primitive.getMode()];
    if (!topology?.primitive) throw new Error(`${Number(primitive.getMode())} is not a mode of primitive`);
    const base = this.#materials.baseTexture(primitive.getMaterial());
    const inputs = findAccessors(primitive, weights, base?.info);
    if (inputs === undefined) return [];
    const indices = indicesOf(primitive, topology, inputs.position.getCount());
    if (indices.length === 0) return [];
    const part = this.#sink.part({
      pool: skin ? this.#newPool(applySkin(readVertices(inputs), primitive, skin)) : this.#sharedPool(inputs),
      primitive: topology.primitive,
      material: this.#materials.convert(primitive.getMaterial(), inputs.coords ? base : undefined),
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
