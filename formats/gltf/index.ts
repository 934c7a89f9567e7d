// glTF 2.0 and GLB, through glTF-Transform. A model is shown in the pose that its nodes have: animations are not played.
import { Logger, NodeIO, type GLTF } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { InputError, messageOf, SortlastError } from '../../common/errors.ts';
import { SideFiles } from '../io/side-files.ts';
import type { AssetSink, ReadOptions } from '../sink.ts';
import { reportProgress } from '../io/byte-reader.ts';
import { PartBatches } from '../writers/part-batches.ts';
import { checkDocument } from './check.ts';
import { readContainer } from './container.ts';
import { GltfMaterials } from './materials.ts';
import { GltfMeshes } from './meshes.ts';
import { findMeshInstances, withNeededNodes } from './nodes.ts';

async function loadDecoders({ extensionsUsed = [] }: GLTF.IGLTF): Promise<Record<string, unknown>> {
  const decoders: Record<string, unknown> = {};
  if (extensionsUsed.includes('KHR_draco_mesh_compression')) {
    decoders['draco3d.decoder'] = await (await import('draco3dgltf')).default.createDecoderModule();
  }
  if (extensionsUsed.some((name) => name.endsWith('_meshopt_compression'))) {
    const { MeshoptDecoder } = await import('meshoptimizer');
    await MeshoptDecoder.ready;
    decoders['meshopt.decoder'] = MeshoptDecoder;
  }
  return decoders;
}

/** JSON of the wrong shape can fail anywhere in the library, with any error, so each is blamed on the file. */
async function asInputError<T>(place: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof SortlastError) throw error;
    const cause = messageOf(error).replace(/\p{Cc}/gu, ' ');
    throw new InputError(`${place}: ${error instanceof TypeError ? `it is not valid glTF (${cause})` : cause}`);
  }
}

async function load(path: string, sideFiles: SideFiles, names: PartBatches) {
  const container = await readContainer(path, sideFiles);
  checkDocument(container);
  const { json, nodeIndices } = withNeededNodes(container.json);
  const document = await new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.SILENT))
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies(await loadDecoders(container.json))
    .readJSON({ ...container, json });
  const { nodes = [], meshes = [] } = container.json;
  const shown = findMeshInstances(container.json, document, nodeIndices, names);
  return { document, shown, shownMax: nodes.length || meshes.length };
}

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const sideFiles = new SideFiles(path, sink, options);
  const names = new PartBatches(sink, options);
  const { document, shown, shownMax } = await asInputError(path, () => load(path, sideFiles, names));
  const root = document.getRoot();
  const meshes = new GltfMeshes(sink, document, new GltfMaterials(path, sink, sideFiles, root.listTextures()));
  const numbers = new Map(root.listMeshes().map((mesh, number) => [mesh, number]));
  for (let done = 0; ; done++) {
    const next = await asInputError(path, () => shown.next());
    if (next.done) return;
    const instances = next.value;
    const batch = names.findBatch(instances.namedPart);
    const [namedPart, member] = batch === undefined ? [instances.namedPart] : [batch, instances.namedPart];
    await asInputError(`${path}: meshes[${numbers.get(instances.mesh)}]`, async () => {
      const parts = await meshes.convert(instances);
      for (const matrix of instances.matrices) for (const part of parts) part.place(matrix, namedPart, member);
    });
    await reportProgress(sink, done / shownMax);
  }
}
