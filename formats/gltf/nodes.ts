// Walks a glTF scene, and says where each mesh is shown.
import type { Document, GLTF, Mesh, Node, Skin } from '@gltf-transform/core';
import type { InstancedMesh } from '@gltf-transform/extensions';
import { mat4n } from 'wgpu-matrix';
import type { Matrix } from '../../common/geometry.ts';
import type { PartBatches } from '../writers/part-batches.ts';
import { readFloats } from './vertices.ts';

const NESTING_MAX = 1000;
/** Counted once for each primitive of a mesh. A few bytes can claim any number, and each takes memory. */
const INSTANCES_MAX = 5_000_000;

/** A mesh in one pose, and the transforms with which one node shows it. */
export interface MeshInstances {
  mesh: Mesh;
  /** A skinned mesh is placed by its joints, and its node's transform is ignored. */
  skin: Skin | null;
  /** The weights of its morph targets. */
  weights: number[];
  matrices: Iterable<Matrix>;
  namedPart?: number;
}

type Vector = number[] | Float32Array;

const compose = (translation: Vector = [0, 0, 0], rotation: Vector = [0, 0, 0, 1], scale: Vector = [1, 1, 1]): Matrix =>
  mat4n.scale(mat4n.setTranslation(mat4n.fromQuat(rotation), translation), scale);

const getInstancing = (node: Node | undefined) => node?.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
const countInstances = (node: Node | undefined): number => getInstancing(node)?.listAttributes()[0]?.getCount() ?? 1;

/** `base` times each transform of EXT_mesh_gpu_instancing, or `base` alone. */
function* instanceMatrices(node: Node | undefined, index: number, base: Matrix): Generator<Matrix> {
  const count = countInstances(node);
  const columns = Object.entries({ TRANSLATION: 3, ROTATION: 4, SCALE: 3 }).map(([name, size]) => {
    const accessor = getInstancing(node)?.getAttribute(name);
    const values = accessor ? readFloats(accessor, count, size) : undefined;
    return (instance: number) => values?.subarray(size * instance, size * (instance + 1));
  });
  for (let instance = 0; instance < count; instance++) {
    const matrix = mat4n.multiply(base, compose(...columns.map((column) => column(instance))));
    if (!matrix.every(Number.isFinite)) throw new Error(`the transform of nodes[${index}] is not finite`);
    yield matrix;
  }
}

/** JSON may have anything for a name. */
const readName = (name: unknown): string => (typeof name === 'string' ? name : '');

/**
 * The library takes kilobytes for a node, so it is given only those that it is needed for. This is their JSON, and the
 * file's index of each.
 */
export function withNeededNodes(json: GLTF.IGLTF): { json: GLTF.IGLTF; nodeIndices: number[] } {
  const { nodes = [], skins = [] } = json;
  if (skins.length > 0) return { json, nodeIndices: [...nodes.keys()] };
  const nodeIndices = [...nodes.keys()].filter((index) => nodes[index].extensions?.EXT_mesh_gpu_instancing);
  const needed = nodeIndices.map((index) => ({ ...nodes[index], children: [] }));
  return { json: { ...json, nodes: needed, scenes: [], scene: undefined, animations: [] }, nodeIndices };
}

function findRoots({ scenes = [], scene = 0, nodes = [] }: GLTF.IGLTF): number[] {
  if (scenes.length > 0) return scenes[scene].nodes ?? [];
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  return [...nodes.keys()].filter((node) => !children.has(node));
}

/** The tree is taken from the JSON, because the library mends cycles silently and drops the shear of a matrix. */
export function* findMeshInstances(
  json: GLTF.IGLTF,
  document: Document,
  nodeIndices: number[],
  names: PartBatches,
): Generator<MeshInstances> {
  const [{ nodes = [] }, root] = [json, document.getRoot()];
  const [meshes, loaded] = [root.listMeshes(), new Map(root.listNodes().map((node, at) => [nodeIndices[at], node]))];
  for (const mesh of nodes.length === 0 ? meshes : []) {
    const namedPart = readName(mesh.getName()) ? names.declare(mesh.getName()) : undefined;
    yield { mesh, skin: null, weights: mesh.getWeights(), matrices: [compose()], namedPart };
  }
  const isVisited = new Uint8Array(nodes.length);
  let instanceCount = 0;
  function* visit(index: number, parent: Matrix, depth: number, partAbove?: number): Generator<MeshInstances> {
    if (isVisited[index]++) throw new Error(`nodes[${index}] is its own ancestor, or has two parents`);
    if (depth > NESTING_MAX) throw new Error(`nodes are nested more than ${NESTING_MAX} deep`);
    const { matrix, translation, rotation, scale, weights, children = [], extensions, ...own } = nodes[index];
    if ((extensions?.KHR_node_visibility as { visible?: boolean } | undefined)?.visible === false) return;
    const world = mat4n.multiply(parent, matrix ?? compose(translation, rotation, scale));
    const [node, mesh] = [loaded.get(index), own.mesh === undefined ? undefined : meshes[own.mesh]];
    // Exporters often name only the mesh. A node with neither a name nor a mesh adds no level to the tree.
    const name = readName(own.name) || readName(mesh?.getName()) || (mesh && nodes.length > 1 ? `Node ${index}` : '');
    const namedPart = name ? names.declare(name, partAbove) : partAbove;
    if (mesh) {
      const primitives = mesh.listPrimitives();
      instanceCount += countInstances(node) * Math.max(1, primitives.length);
      if (instanceCount > INSTANCES_MAX) {
        throw new Error(`it claims ${instanceCount} instances or more, and the most is ${INSTANCES_MAX}`);
      }
      const skin = node && primitives.every((each) => each.getAttribute('WEIGHTS_0')) ? node.getSkin() : null;
      const matrices = instanceMatrices(node, index, skin ? compose() : world);
      yield { mesh, skin, weights: weights ?? mesh.getWeights(), matrices, namedPart };
    }
    for (const child of children) yield* visit(child, world, depth + 1, namedPart);
  }
  for (const top of findRoots(json)) yield* visit(top, compose(), 1);
}
