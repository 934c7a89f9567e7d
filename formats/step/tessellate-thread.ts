// A thread that tessellates one STEP file with Open CASCADE. That is one long call, which only ending a thread can stop.
import { parentPort, workerData } from 'node:worker_threads';
import loadOcct, { type OcctMesh, type OcctNode } from 'occt-import-js';

export interface StepMesh extends Pick<OcctMesh, 'name' | 'color'> {
  faces: OcctMesh['brep_faces'];
  /** In millimetres, and already placed in the assembly. */
  positions: Float64Array;
  normals?: Float32Array;
  indices: Uint32Array;
}

export interface Tessellation {
  /** The first error that the parser printed. */
  error?: string;
  /** Absent if it failed. */
  model?: { root: OcctNode; meshes: StepMesh[] };
}

/** A chord may leave the true surface by this share of the model's size, and span this angle in radians. */
const QUALITY = { linearDeflectionType: 'bounding_box_ratio', linearDeflection: 0.0005, angularDeflection: 0.3 };

const toTypedArrays = ({ name, color, brep_faces, attributes, index }: OcctMesh): StepMesh => ({
  name,
  color,
  faces: brep_faces,
  positions: new Float64Array(attributes.position.array),
  normals: attributes.normal && new Float32Array(attributes.normal.array),
  indices: new Uint32Array(index.array),
});

const result: Tessellation = {};

function noteError(line: string): void {
  result.error ??= /(Line \d+: )?Incorrect syntax|Unresolved reference/i.exec(line)?.[0].toLowerCase();
}

const occt = await loadOcct({ print: noteError, printErr: noteError });
try {
  const { success, root, meshes } = occt.ReadStepFile(workerData, { linearUnit: 'millimeter', ...QUALITY });
  if (success) result.model = { root, meshes: meshes.map(toTypedArrays) };
} catch {
  // A damaged file can crash the library. The missing model says so.
}
parentPort?.postMessage(result);
