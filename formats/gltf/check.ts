// The library trusts a file's indices and sizes, and would drop geometry or run out of memory where they are wrong.
import { Accessor, GLB_BUFFER, type GLTF, type JSONDocument } from '@gltf-transform/core';
import { isIndex, outOfRange } from '../writers/mesh-writer.ts';

/** A Draco accessor has no bytes of its own, so the file's size cannot bound its elements. */
const DRACO_ELEMENTS_MAX = 1 << 28;
/** Any other accessor with no buffer view starts as zeros. It may be as long as this, or as the longest one with data. */
const ZERO_ELEMENTS_MAX = 1 << 20;
const MESHOPT_RATIO_MAX = 1024;

type Collection = 'accessors' | 'bufferViews' | 'buffers' | 'materials' | 'meshes' | 'nodes' | 'scenes' | 'textures';

function checkReference(json: GLTF.IGLTF, place: string, index: number | undefined, collection: Collection): void {
  const count = json[collection]?.length ?? 0;
  if (index !== undefined && !isIndex(index, count))
    throw new Error(`${place}: ${outOfRange(index, count, collection)}`);
}

function checkViews({ json, resources }: JSONDocument): void {
  for (const [index, view] of (json.bufferViews ?? []).entries()) {
    const place = `bufferViews[${index}]`;
    const packed = (view.extensions?.EXT_meshopt_compression ?? view.extensions?.KHR_meshopt_compression) as
      (GLTF.IBufferView & { count: number; byteStride: number }) | undefined;
    const { buffer, byteOffset = 0, byteLength } = packed ?? view;
    checkReference(json, place, buffer ?? -1, 'buffers');
    const { length } = resources[json.buffers?.[buffer].uri || GLB_BUFFER];
    if (!(byteOffset >= 0 && byteLength >= 0 && byteOffset + byteLength <= length)) {
      throw new Error(`${place} ends at byte ${byteOffset + byteLength}, but its buffer is cut off at ${length}`);
    }
    if (packed && !(Math.max(view.byteLength, packed.count * packed.byteStride) <= byteLength * MESHOPT_RATIO_MAX)) {
      throw new Error(`${place} claims more than its ${byteLength} compressed bytes can hold`);
    }
  }
}

function findDracoAccessors({ meshes = [] }: GLTF.IGLTF): Set<number | undefined> {
  const primitives = meshes.flatMap((mesh) => mesh.primitives ?? []);
  const compressed = primitives.filter(({ extensions }) => extensions?.KHR_draco_mesh_compression);
  return new Set(compressed.flatMap(({ attributes, indices }) => [indices, ...Object.values(attributes)]));
}

function checkAccessors(json: GLTF.IGLTF): void {
  const { accessors = [] } = json;
  const draco = findDracoAccessors(json);
  const withData = accessors.filter(({ bufferView }, index) => bufferView !== undefined || draco.has(index));
  const zerosMax = withData.reduce((most, { count }) => Math.max(most, count), ZERO_ELEMENTS_MAX);
  for (const [index, accessor] of accessors.entries()) {
    const { bufferView, byteOffset = 0, count, type, componentType, sparse } = accessor;
    const place = `accessors[${index}]`;
    for (const used of [bufferView, sparse?.indices.bufferView, sparse?.values.bufferView]) {
      checkReference(json, place, used, 'bufferViews');
    }
    const view = bufferView === undefined ? undefined : json.bufferViews?.[bufferView];
    const bytes = Accessor.getElementSize(type) * Accessor.getComponentSize(componentType);
    const end = byteOffset + (count - 1) * Math.max(view?.byteStride ?? 0, bytes) + bytes;
    const countMax = draco.has(index) ? DRACO_ELEMENTS_MAX : zerosMax;
    const fits = view ? byteOffset >= 0 && end <= view.byteLength : count <= countMax;
    if (!fits || !isIndex(count, Infinity) || !isIndex(sparse?.count ?? 0, count + 1)) {
      throw new Error(`${place} claims ${count} elements, which its data does not hold`);
    }
  }
}

function checkMeshes(json: GLTF.IGLTF): void {
  for (const [index, { primitives = [] }] of (json.meshes ?? []).entries()) {
    for (const { attributes = {}, indices, material } of primitives) {
      for (const used of [indices, ...Object.values(attributes)])
        checkReference(json, `meshes[${index}]`, used, 'accessors');
      checkReference(json, `meshes[${index}]`, material, 'materials');
    }
  }
  for (const [index, { pbrMetallicRoughness }] of (json.materials ?? []).entries()) {
    checkReference(json, `materials[${index}]`, pbrMetallicRoughness?.baseColorTexture?.index, 'textures');
  }
}

function checkNodes(json: GLTF.IGLTF): void {
  checkReference(json, 'scene', json.scene, 'scenes');
  for (const [index, { nodes = [] }] of (json.scenes ?? []).entries()) {
    for (const node of nodes) checkReference(json, `scenes[${index}]`, node, 'nodes');
  }
  for (const [index, { mesh, children = [] }] of (json.nodes ?? []).entries()) {
    checkReference(json, `nodes[${index}]`, mesh, 'meshes');
    for (const child of children) checkReference(json, `nodes[${index}]`, child, 'nodes');
  }
}

export function checkDocument(document: JSONDocument): void {
  checkViews(document);
  checkAccessors(document.json);
  checkMeshes(document.json);
  checkNodes(document.json);
}
