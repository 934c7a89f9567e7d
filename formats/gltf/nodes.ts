// Walks a glTF scene, and says where each mesh is shown.
import type { Document, GLTF, Mesh, Node, Skin } from '@gltf-transform/core';
import type { InstancedMesh } from '@gltf-transform/extensions';
import { mat4n } from 'wgpu-matrix';
import type { Matrix } from '../../common/geometry.ts';
import { readFloats } from './vertices.ts';

const NESTING_MAX = 1000;

export interface MeshInstances {
  mesh: Mesh;
  /** Its joints give a skinned mesh its place in the world, and its node does not. */
  skin: Skin | null;
  matrices: Matrix[];
}

type Triple = number[] | Float32Array;

const compose = (translation: Triple = [0, 0, 0], rotation: Triple = [0, 0, 0, 1], scale: Triple = [1, 1, 1]): Matrix =>
  mat4n.scale(mat4n.setTranslation(mat4n.fromQuat(rotation), translation), scale);

/** The transforms of EXT_mesh_gpu_instancing, or just the identity. */
function instancesOf(node: Node): Matrix[] {
  const batch = node.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
  const length = batch?.listAttributes()[0]?.getCount() ?? 1;
  const columns = Object.entries({ TRANSLATION: 3, ROTATION: 4, SCALE: 3 }).map(([name, size]) => {
    const accessor = batch?.getAttribute(name);
    const values = accessor ? readFloats(accessor, length, size) : undefined;
    return (instance: number) => values?.subarray(size * instance, size * (instance + 1));
  });
  return Array.from({ length }, (_, instance) => compose(...columns.map((column) => column(instance))));
}

function rootsOf({ scenes = [], scene = 0, nodes = [] }: GLTF.IGLTF): number[] {
  if (scenes.length > 0) return scenes[scene].nodes ?? [];
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  return [...nodes.keys()].filter((node) => !children.has(node));
}

/** The tree is taken from the JSON, because the library mends cycles silently and drops the shear of a matrix. */
export function findMeshInstances(json: GLTF.IGLTF, document: Document): MeshInstances[] {
  const nodes = document.getRoot().listNodes();
  if (nodes.length === 0)
    return document
      .getRoot()
      .listMeshes()
      .map((mesh) => ({ mesh, skin: null, matrices: [compose()] }));
  const uses: MeshInstances[] = [];
  const visited = new Set<number>();
  const visit = (index: number, parent: Matrix, depth: number): void => {
    if (visited.has(index)) throw new Error(`nodes[${index}] is its own ancestor, or has two parents`);
    if (depth > NESTING_MAX) throw new Error(`nodes are nested more than ${NESTING_MAX} deep`);
    visited.add(index);
    const { matrix, translation, rotation, scale, children = [], extensions } = json.nodes?.[index] ?? {};
    if ((extensions?.KHR_node_visibility as { visible?: boolean } | undefined)?.visible === false) return;
    const world = mat4n.multiply(parent, matrix ?? compose(translation, rotation, scale));
    const mesh = nodes[index].getMesh();
    const skin = mesh?.listPrimitives().every((each) => each.getAttribute('WEIGHTS_0')) ? nodes[index].getSkin() : null;
    const base = skin ? compose() : world;
    const matrices = mesh ? instancesOf(nodes[index]).map((instance) => mat4n.multiply(base, instance)) : [];
    if (!matrices.flat().every(Number.isFinite)) throw new Error(`the transform of nodes[${index}] is not finite`);
    if (mesh) uses.push({ mesh, skin, matrices });
    for (const child of children) visit(child, world, depth + 1);
  };
  for (const root of rootsOf(json)) visit(root, compose(), 1);
  return uses;
}
