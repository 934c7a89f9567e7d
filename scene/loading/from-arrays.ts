// Meshes and volumes from a program's own typed arrays.
import { InputError } from '../../common/errors.ts';
import type { Vec3 } from '../../common/geometry.ts';
import type { Primitive } from '../asset.ts';
import type { VolumeSamples, AssetSink } from '../../formats/sink.ts';

export interface MeshData {
  /** Three numbers a vertex. */
  positions: Float32Array | Float64Array;
  /** 3, 2 or 1 for each primitive. Default: the vertices in turn. */
  indices?: Uint32Array | Uint16Array;
  /** Default: triangles. */
  primitive?: Primitive;
  /** Three numbers a vertex. Default: computed. */
  normals?: Float32Array;
  /** Red, green, blue and alpha of each vertex. */
  colors?: Uint8Array;
  /** One number a vertex, shown through the node's colour map. */
  scalars?: { name: string; values: ArrayLike<number> };
}

export interface VolumeData {
  dims: Vec3;
  /** x fastest. NaN is empty space. */
  samples: VolumeSamples;
  /** Default: 1 on each axis. */
  spacing?: Vec3;
  /** Where the first sample lies. */
  origin?: Vec3;
}

const CORNERS = { triangles: 3, lines: 2, points: 1 };

function checkLength(name: string, array: ArrayLike<number> | undefined, expected: number): void {
  if (array && array.length !== expected)
    throw new InputError(`"${name}" has ${array.length} numbers, not ${expected}.`);
}

export function writeMeshData(sink: AssetSink, mesh: MeshData): void {
  const { positions, normals, colors, scalars, primitive = 'triangles' } = mesh;
  const vertices = positions.length / 3;
  if (!Number.isInteger(vertices)) throw new InputError('"positions" must have three numbers a vertex.');
  checkLength('normals', normals, vertices * 3);
  checkLength('colors', colors, vertices * 4);
  checkLength('scalars', scalars?.values, vertices);
  const indices = mesh.indices ? new Uint32Array(mesh.indices) : new Uint32Array(vertices).map((_, index) => index);
  if (indices.length % CORNERS[primitive] !== 0)
    throw new InputError(`${indices.length} corners do not make whole ${primitive}.`);
  const stray = indices.find((index) => index >= vertices);
  if (stray !== undefined) throw new InputError(`The index ${stray} is past the last of ${vertices} vertices.`);

  const coords = scalars && new Float64Array(vertices * 2).map((_, at) => (at % 2 === 0 ? scalars.values[at / 2] : 0));
  if (scalars) sink.arrays([{ name: scalars.name, on: 'points', components: 1 }], scalars.name);
  const pool = sink.pool();
  pool.append(positions, { normals, colors, coords });
  const material = { alpha: colors ? 'blend' : 'opaque', cutoff: 0, unlit: false } as const;
  const part = sink.part({ pool, primitive, material, coords: scalars ? 'scalar' : 'none' });
  part.append(indices);
  part.place();
}

export function writeVolumeData(
  sink: AssetSink,
  { dims, samples, spacing = [1, 1, 1], origin = [0, 0, 0] }: VolumeData,
): void {
  if (!dims.every((size) => Number.isInteger(size) && size > 0))
    throw new InputError('"dims" must be whole numbers above 0.');
  if (![...spacing, ...origin].every(Number.isFinite) || spacing.includes(0)) {
    throw new InputError('"spacing" and "origin" must be finite, and a spacing cannot be 0.');
  }
  if (![Uint8Array, Int16Array, Uint16Array, Float32Array].some((type) => samples instanceof type)) {
    throw new InputError('"samples" must be a Uint8Array, an Int16Array, a Uint16Array or a Float32Array.');
  }
  checkLength('samples', samples, dims[0] * dims[1] * dims[2]);
  const [x, y, z] = spacing;
  sink.volume({ dims, matrix: [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, ...origin, 1] }).append(samples);
}
