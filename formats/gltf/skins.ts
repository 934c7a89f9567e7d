// Linear blend skinning: moves a skinned primitive's vertices to where its joints put them.
import type { Primitive, Skin } from '@gltf-transform/core';
import { mat4n } from 'wgpu-matrix';
import type { Matrix } from '../../common/geometry.ts';
import { outOfRange } from '../writers/mesh-writer.ts';
import { readFloats, type GltfVertices } from './vertices.ts';

function jointMatrices(skin: Skin): Matrix[] {
  const inverses = skin.getInverseBindMatrices();
  return skin
    .listJoints()
    .map((joint, k) => mat4n.multiply(joint.getWorldMatrix(), inverses?.getElement(k, []) ?? mat4n.identity()));
}

/** Adds a transformed point (w = 1) or direction (w = 0), times a weight. */
function addWeighted(to: Float32Array, from: Float32Array, at: number, w: number, m: Matrix, weight: number): void {
  for (let k = 0; k < 3; k++) {
    to[at + k] += weight * (m[k] * from[at] + m[4 + k] * from[at + 1] + m[8 + k] * from[at + 2] + m[12 + k] * w);
  }
}

export function applySkin(rest: GltfVertices, primitive: Primitive, skin: Skin): GltfVertices {
  const matrices = jointMatrices(skin);
  const count = rest.positions.length / 3;
  const [positions, normals] = [new Float32Array(3 * count), new Float32Array(3 * count)];
  for (let set = 0; ; set++) {
    const accessors = ['JOINTS', 'WEIGHTS'].flatMap((name) => primitive.getAttribute(`${name}_${set}`) ?? []);
    if (accessors.length < 2) break;
    const [joints, weights] = accessors.map((accessor) => readFloats(accessor, count, 4));
    for (let i = 0; i < weights.length; i++) {
      if (weights[i] === 0) continue;
      const matrix = matrices[joints[i]];
      if (matrix === undefined) throw new Error(outOfRange(joints[i], matrices.length, 'joints'));
      addWeighted(positions, rest.positions, 3 * (i >> 2), 1, matrix, weights[i]);
      if (rest.normals) addWeighted(normals, rest.normals, 3 * (i >> 2), 0, matrix, weights[i]);
    }
  }
  return { ...rest, positions, normals: rest.normals && normals };
}
