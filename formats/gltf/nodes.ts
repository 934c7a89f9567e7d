// Walks a glTF scene, and says where each mesh is shown.
import type { Document, GLTF, Mesh, Node, Skin } from '@gltf-transform/core';
import type { InstancedMesh } from '@gltf-transform/extensions';
import { mat4n } from 'wgpu-matrix';
import type { Matrix } from '../../common/geometry.ts';
import type { AssetSink } from '../sink.ts';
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

const getInstancing = (node: Node) => node.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
const countInstances = (node: Node): number => getInstancing(node)?.listAttributes()[0]?.getCount() ?? 1;

/** `base` times each transform of EXT_mesh_gpu_instancing, or `base` alone. */
function* instanceMatrices(node: Node, index: number, base: Matrix): Generator<Matrix> {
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

/** The library passes on whatever the JSON has for a name. */
const readName = (named: Node | Mesh | null): string => (typeof named?.getName() === 'string' ? named.getName() : '');

function findRoots({ scenes = [], scene = 0, nodes = [] }: GLTF.IGLTF): number[] {
  if (scenes.length > 0) return scenes[scene].nodes ?? [];
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  return [...nodes.keys()].filter((node) => !children.has(node));
}

/** The tree is taken from the JSON, because the library mends cycles silently and drops the shear of a matrix. */
export function findMeshInstances(json: GLTF.IGLTF, document: Document, sink: AssetSink): MeshInstances[] {
  const [nodes, meshes] = [document.getRoot().listNodes(), document.getRoot().listMeshes()];
  if (nodes.length === 0) {
    return meshes.map((mesh) => {
      const namedPart = readName(mesh) ? sink.namedPart(readName(mesh)) : undefined;
      return { mesh, skin: null, weights: mesh.getWeights(), matrices: [compose()], namedPart };
    });
  }
  const found: MeshInstances[] = [];
  const visited = new Set<number>();
  let instanceCount = 0;
  const visit = (index: number, parent: Matrix, depth: number, partAbove?: number): void => {
    if (visited.has(index)) throw new Error(`nodes[${index}] is its own ancestor, or has two parents`);
    if (depth > NESTING_MAX) throw new Error(`nodes are nested more than ${NESTING_MAX} deep`);
    visited.add(index);
    const { matrix, translation, rotation, scale, weights, children = [], extensions } = json.nodes?.[index] ?? {};
    if ((extensions?.KHR_node_visibility as { visible?: boolean } | undefined)?.visible === false) return;
    const world = mat4n.multiply(parent, matrix ?? compose(translation, rotation, scale));
    const node = nodes[index];
    const mesh = node.getMesh();
    // Exporters often name only the mesh. A node with neither a name nor a mesh adds no level to the tree.
    const name = readName(node) || readName(mesh) || (mesh && nodes.length > 1 ? `Node ${index}` : '');
    const namedPart = name ? sink.namedPart(name, partAbove) : partAbove;
    if (mesh) {
      const primitives = mesh.listPrimitives();
      instanceCount += countInstances(node) * Math.max(1, primitives.length);
      if (instanceCount > INSTANCES_MAX) {
        throw new Error(`it claims ${instanceCount} instances or more, and the most is ${INSTANCES_MAX}`);
      }
      const skin = primitives.every((each) => each.getAttribute('WEIGHTS_0')) ? node.getSkin() : null;
      const matrices = instanceMatrices(node, index, skin ? compose() : world);
      found.push({ mesh, skin, weights: weights ?? mesh.getWeights(), matrices, namedPart });
    }
    for (const child of children) visit(child, world, depth + 1, namedPart);
  };
  for (const root of findRoots(json)) visit(root, compose(), 1);
  return found;
}
