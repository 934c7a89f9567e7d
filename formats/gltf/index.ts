// glTF 2.0 and GLB, through glTF-Transform. A model is shown in the pose that its nodes have: animations are not played.
import { Logger, NodeIO, type GLTF } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { InputError, messageOf, SortlastError } from '../../common/errors.ts';
import type { AssetSink } from '../sink.ts';
import { reportProgress } from '../io/byte-reader.ts';
import { checkDocument } from './check.ts';
import { readContainer } from './container.ts';
import { GltfMeshes } from './meshes.ts';
import { findMeshInstances } from './nodes.ts';

async function decodersFor({ extensionsUsed = [] }: GLTF.IGLTF): Promise<Record<string, unknown>> {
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

/** JSON of the wrong shape can fail anywhere in the library, with any error, so every error but ours is the file's. */
async function blaming<T>(place: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof SortlastError) throw error;
    const cause = messageOf(error).replace(/\p{Cc}/gu, ' ');
    throw new InputError(`${place}: ${error instanceof TypeError ? `it is not valid glTF (${cause})` : cause}`);
  }
}

async function load(path: string, sink: AssetSink) {
  const container = await readContainer(path, sink);
  checkDocument(container);
  const document = await new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.SILENT))
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies(await decodersFor(container.json))
    .readJSON(container);
  return { document, uses: findMeshInstances(container.json, document) };
}

export async function read(path: string, sink: AssetSink): Promise<void> {
  const { document, uses } = await blaming(path, () => load(path, sink));
  const meshes = new GltfMeshes(path, sink, document);
  const numbers = new Map(
    document
      .getRoot()
      .listMeshes()
      .map((mesh, number) => [mesh, number]),
  );
  for (const [done, { mesh, skin, matrices }] of uses.entries()) {
    const parts = await blaming(`${path}: meshes[${numbers.get(mesh)}]`, () => meshes.convert(mesh, skin));
    for (const matrix of matrices) for (const part of parts) part.place(matrix);
    await reportProgress(sink, done / uses.length);
  }
}
