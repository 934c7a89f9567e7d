// A glTF primitive's accessors as the arrays of a vertex pool.
import type { Accessor, Primitive, TextureInfo } from '@gltf-transform/core';
import type { Transform } from '@gltf-transform/extensions';
import { colorsAsBytes, packColor } from '../writers/mesh-writer.ts';
import type { VertexAttributes } from '../sink.ts';
import { linearToSrgb } from '../writers/colors.ts';

/** The accessors of one pool. Primitives with equal ones share it. */
export interface VertexAccessors {
  position: Accessor;
  normal: Accessor | null;
  color: Accessor | null;
  coords: Accessor | null;
  /** The texture transform's two rows. */
  coordsMatrix: number[];
  /** The morph targets whose weights are not zero. */
  morphs: { accessor: Accessor; weight: number }[];
}

export interface GltfVertices extends VertexAttributes {
  positions: Float32Array;
}

export function findAccessors(
  primitive: Primitive,
  weights: number[],
  info?: TextureInfo,
): VertexAccessors | undefined {
  const position = primitive.getAttribute('POSITION');
  if (position === null) return undefined;
  const transform = info?.getExtension<Transform>('KHR_texture_transform');
  const [[du, dv], [su, sv]] = [transform?.getOffset() ?? [0, 0], transform?.getScale() ?? [1, 1]];
  const angle = transform?.getRotation() ?? 0;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return {
    position,
    normal: primitive.getAttribute('NORMAL'),
    color: primitive.getAttribute('COLOR_0'),
    coords: info ? primitive.getAttribute(`TEXCOORD_${transform?.getTexCoord() ?? info.getTexCoord()}`) : null,
    coordsMatrix: [cos * su, sin * sv, du, -sin * su, cos * sv, dv],
    morphs: primitive.listTargets().flatMap((target, k) => {
      const accessor = target.getAttribute('POSITION');
      return accessor && weights[k] ? [{ accessor, weight: weights[k] }] : [];
    }),
  };
}

/** An accessor's values, with normalized integers decoded. It must have `count` elements of one of these sizes. */
export function readFloats(accessor: Accessor, count: number, ...sizes: number[]): Float32Array {
  const [array, size] = [accessor.getArray() ?? [], accessor.getElementSize()];
  if (!sizes.includes(size) || array.length !== count * size) {
    const found = `${array.length / size} of ${size}`;
    throw new Error(`an attribute should have ${count} elements of ${sizes.join(' or ')} numbers, but has ${found}`);
  }
  if (array instanceof Float32Array) return array;
  const floats = new Float32Array(array);
  if (!accessor.getNormalized()) return floats;
  const isSigned = array instanceof Int8Array || array instanceof Int16Array;
  const greatest = 2 ** (8 * accessor.getComponentSize() - (isSigned ? 1 : 0)) - 1;
  return floats.map((value) => Math.max(-1, value / greatest));
}

function readColors(accessor: Accessor, count: number): Uint8Array {
  const [values, size] = [readFloats(accessor, count, 3, 4), accessor.getElementSize()];
  const colors = new Uint32Array(count);
  const channel = (at: number) => 255 * linearToSrgb(values[at]);
  for (let i = 0, at = 0; i < count; i++, at += size) {
    colors[i] = packColor(channel(at), channel(at + 1), channel(at + 2), size === 4 ? 255 * values[at + 3] : 255);
  }
  return colorsAsBytes(colors);
}

export function readVertices(inputs: VertexAccessors): GltfVertices {
  const { position, normal, color, coords, coordsMatrix, morphs } = inputs;
  const count = position.getCount();
  let positions = readFloats(position, count, 3);
  for (const { accessor, weight } of morphs) {
    const shifts = readFloats(accessor, count, 3);
    positions = positions.map((value, i) => value + weight * shifts[i]);
  }
  const attributes: VertexAttributes = {};
  if (normal && morphs.length === 0) attributes.normals = readFloats(normal, count, 3);
  if (color) attributes.colors = readColors(color, count);
  if (coords) {
    attributes.coords = readFloats(coords, count, 2).map((_, i, stored) => {
      const [pair, row] = [i & ~1, 3 * (i & 1)];
      return coordsMatrix[row] * stored[pair] + coordsMatrix[row + 1] * stored[pair + 1] + coordsMatrix[row + 2];
    });
  }
  return { positions, ...attributes };
}
