// The vertex element of a PLY file.
import { colorsAsBytes } from '../writers/mesh-writer.ts';
import { residentBlocksFor, SpillingArray } from '../io/spilling-array.ts';
import type { VertexAttributes, AssetSink, VertexPool } from '../sink.ts';
import { reportProgress } from '../io/byte-reader.ts';
import { scaleColor, type PlyColorLayout } from './colors.ts';
import { findProperty, type PlyElement } from './header.ts';
import { BATCH_RECORDS, type PlyRecordReader } from './records.ts';

/** The indices of the properties that hold each attribute; none if it is absent. */
export interface PlyVertexLayout {
  position: number[];
  normal: number[];
  texture: number[];
  scalar: number[];
  color?: PlyColorLayout;
}

/** The indices of several properties, each given by its usual names; none unless the element has them all. */
function findAll(element: PlyElement, ...names: string[][]): number[] {
  const propertyIndices = names.map((spellings) => findProperty(element, ...spellings));
  return propertyIndices.includes(-1) ? [] : propertyIndices;
}

export const findGeometry = (vertex: PlyElement): Pick<PlyVertexLayout, 'position' | 'normal' | 'texture'> => ({
  position: findAll(vertex, ['x'], ['y'], ...(findProperty(vertex, 'z') >= 0 ? [['z']] : [])),
  normal: findAll(vertex, ['nx', 'normal_x'], ['ny', 'normal_y'], ['nz', 'normal_z']),
  texture: findAll(vertex, ['s', 'u', 'texture_u', 'texture_s'], ['t', 'v', 'texture_v', 'texture_t']),
});

function interleave<T extends Float32Array | Float64Array>(columns: Float64Array[], count: number, into: T): T {
  const width = into.length / BATCH_RECORDS;
  for (const [k, column] of columns.entries()) for (let i = 0; i < count; i++) into[width * i + k] = column[i];
  return into.subarray(0, width * count) as T;
}

function packColors(layout: PlyColorLayout, columns: Float64Array[], count: number): Uint8Array {
  const [red, green, blue] = columns;
  const alpha = columns.at(3);
  const colors = new Uint32Array(count);
  for (let i = 0; i < count; i++) colors[i] = scaleColor(layout, red[i], green[i], blue[i], alpha?.[i]);
  return colorsAsBytes(colors);
}

export async function readVertices(
  records: PlyRecordReader,
  layout: PlyVertexLayout,
  pool: VertexPool,
  sink: AssetSink,
) {
  const { reader, element, isText } = records;
  const { position, normal, texture, scalar, color } = layout;
  const isSingle = !isText && position.every((propertyIndex) => element.properties[propertyIndex].type === 'float32');
  const positions = new (isSingle ? Float32Array : Float64Array)(3 * BATCH_RECORDS);
  const normals = new Float32Array(3 * BATCH_RECORDS);
  const coords = new (scalar.length > 0 ? Float64Array : Float32Array)(2 * BATCH_RECORDS);
  const propertyIndices = [...position, ...normal, ...texture, ...scalar, ...(color?.propertyIndices ?? [])];
  for (const { count, columns } of records.columns(propertyIndices)) {
    const pickColumns = (wanted: number[]) =>
      wanted.map((propertyIndex) => columns[propertyIndices.indexOf(propertyIndex)]);
    const attributes: VertexAttributes = {};
    if (normal.length > 0) attributes.normals = interleave(pickColumns(normal), count, normals);
    if (color) attributes.colors = packColors(color, pickColumns(color.propertyIndices), count);
    if (scalar.length > 0) attributes.coords = interleave(pickColumns(scalar), count, coords);
    if (texture.length > 0) {
      const [u, v] = pickColumns(texture);
      attributes.coords = interleave([u, v.map((up) => 1 - up)], count, coords);
    }
    pool.append(interleave(pickColumns(position), count, positions), attributes);
    await reportProgress(sink, reader.offset / reader.size);
  }
}

export function storePositions(records: PlyRecordReader, position: number[]): SpillingArray {
  const store = new SpillingArray(3, residentBlocksFor(records.element.count));
  for (const { count, columns } of records.columns(position)) {
    for (let i = 0; i < count; i++) {
      const at = store.add();
      for (let k = 0; k < columns.length; k++) store.values[at + k] = columns[k][i];
    }
  }
  return store;
}
