// STEP (ISO 10303-21) files of CAD solids and assemblies, tessellated by Open CASCADE.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { OcctNode } from 'occt-import-js';
import { groupBy, sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { builtFile } from '../../common/package-files.ts';
import { linearToSrgb } from '../writers/colors.ts';
import { fileStart, quote, reportProgress, withReader } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';
import type { AssetSink } from '../sink.ts';
import { plainMaterial } from '../writers/mesh-writer.ts';
import { readProducts, restoreTree } from './assembly.ts';
import type { StepMesh, Tessellation } from './tessellate-thread.ts';

/** The file is held as one string. */
const FILE_BYTES_MAX = 500e6;
const CANCEL_CHECK_MS = 100;
/** What Open CASCADE calls a shape that the file gives no name. */
const UNNAMED = ['', 'SOLID', 'SHELL', 'COMPOUND'];
const EXTERNAL_FILE = /(?:DOCUMENT_FILE|APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT)\s*\(\s*'([^']*\.ste?p)'/i;

/** The file with LF line ends, and outside its strings in upper case, with no blanks or comments. Line numbers stay the same. */
function readText(reader: TextReader): string {
  const { path } = reader;
  reader.refuseUtf16();
  if (reader.size > FILE_BYTES_MAX)
    throw new InputError(`${path}: a STEP file may have at most ${FILE_BYTES_MAX / 1e6} MB`);
  const normalize = (token: string): string =>
    token[0] === "'" ? token : token[0] === '/' ? token.replaceAll(/[^\n]+/g, '') : token.trim().toUpperCase();
  const text = reader
    .take(reader.remaining)
    .toString('latin1')
    .replaceAll(/\r\n?/g, '\n')
    .replaceAll(/'[^']*'|\/\*[^]*?(?:\*\/|$)|[a-z]+|[ \t]+/g, normalize);
  if (!/^\s*ISO-10303-21\s*;/.test(text))
    throw new InputError(`${path}: this is not a STEP file: it does not start with "ISO-10303-21"`);
  const end = text.lastIndexOf('END-ISO-10303-21');
  if (end < 0) throw new InputError(`${path}: the file is cut off`);
  const external = EXTERNAL_FILE.exec(text)?.[1];
  if (external !== undefined)
    throw new InputError(
      `${path}: it keeps parts in other files, such as ${quote(external)}; export the assembly as one file`,
    );
  return `${text.slice(0, end)}END-ISO-10303-21;\n`;
}

async function tessellate(path: string, text: string, sink: AssetSink): Promise<Tessellation> {
  const workerData = Buffer.from(text, 'latin1');
  const thread = new Worker(builtFile('formats/step/tessellate-thread.js'), { workerData, execArgv: [] });
  try {
    const reply = once(thread, 'message');
    for (;;) {
      const messages = await Promise.race([reply, sleep(CANCEL_CHECK_MS)]);
      if (messages) return messages[0];
      sink.progress(0);
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new InputError(`${path}: STEP needs the optional package occt-import-js; install sortlast with it`);
  } finally {
    await thread.terminate();
  }
}

/** One part for each colour. A face's own colour wins over its solid's. */
function writeMesh(sink: AssetSink, { positions, normals, indices, faces, color }: StepMesh, namedPart?: number): void {
  const pool = sink.pool();
  pool.append(positions, { normals });
  const drawn = faces.filter(({ first, last }) => last >= first);
  for (const group of groupBy(drawn, (face) => (face.color ?? color)?.join()).values()) {
    const material = plainMaterial();
    const [red, green, blue] = (group[0].color ?? color)?.map(linearToSrgb) ?? [];
    if (red !== undefined) material.color = [red, green, blue, 1];
    const part = sink.part({ pool, primitive: 'triangles', material, coords: 'none' });
    for (const { first, last } of group) part.append(indices.subarray(3 * first, 3 * (last + 1)));
    part.place(undefined, namedPart);
  }
}

export async function read(path: string, sink: AssetSink): Promise<void> {
  const text = await withReader(new TextReader(fileStart(path)), readText);
  sink.progress(0);
  const { model, error } = await tessellate(path, text, sink);
  if (!model || error) throw new InputError(`${path}: the file is damaged${error ? ` (${error})` : ', or too large'}`);
  const { root, meshes } = model;
  if (!meshes.some(({ indices }) => indices.length > 0))
    throw new InputError(`${path}: it holds no solid or surface that can be tessellated`);
  const failed = sum(meshes.map(({ faces }) => faces.filter(({ first, last }) => last < first).length));
  if (failed > 0) sink.warn(`${path}: ${failed} of its faces could not be tessellated, and are left out`);

  sink.zUp([0, -1, 0]);
  let written = 0;
  async function writeNode({ name, meshes: own, children }: OcctNode, parent?: number): Promise<void> {
    const namedPart = UNNAMED.includes(name) ? parent : sink.namedPart(name, parent);
    for (const mesh of own.map((index) => meshes[index])) {
      const isNamedSolid = !UNNAMED.includes(mesh.name) && mesh.name !== name;
      writeMesh(sink, mesh, isNamedSolid ? sink.namedPart(mesh.name, namedPart) : namedPart);
      await reportProgress(sink, ++written / meshes.length);
    }
    for (const child of children) await writeNode(child, namedPart);
  }
  const meshNames = meshes.map(({ name }) => name);
  await writeNode(restoreTree(root, readProducts(text), meshNames));
}
