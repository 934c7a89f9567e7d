// A DICOM series, from a folder of files or from one file of many frames. A piece is a run of slices.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError } from '../../common/errors.ts';
import { systemReason } from '../../common/files.ts';
import { add, scale, type Vec3 } from '../../common/geometry.ts';
import type { Piece } from '../pieces.ts';
import type { AssetSink, ReadListener, ReadOptions } from '../sink.ts';
import type { DataArray } from '../types.ts';
import { findArray, listArrays } from '../writers/arrays.ts';
import { gridMatrix, listStepTimes, writeVolume } from '../writers/volume-writer.ts';
import { readDicomFile } from './file.ts';
import { chooseValueType, readSliceValues, type ValueType } from './pixels.ts';
import { groupSeries, stackSlices, type GridSlice } from './series.ts';
import { listSlices, type DicomSlice } from './slices.ts';

/** A piece is a run of slices with about this many pixels. */
const PIECE_PIXELS = 1 << 23;

/** What reading some slices takes, without a look at the others. */
interface Selection {
  slices: GridSlice[];
  steps: Vec3[];
  origin: Vec3;
  type: ValueType;
  /** Several series are offered as arrays to choose from. */
  arrays: DataArray[];
}

const isFolder = (path: string): boolean => statSync(path).isDirectory();

/** Hidden files are left out, since macOS makes one for each file on foreign disks. */
function listFiles(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => !name.startsWith('.'));
    const paths = names.sort().map((name) => join(folder, name));
    return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  } catch (error) {
    throw new InputError(`${folder}: cannot be read: ${systemReason(error)}`);
  }
}

/** Slices often have no extension, so every file is looked at. Those that are not DICOM are passed over. */
async function findSlices(path: string, listener?: ReadListener): Promise<DicomSlice[]> {
  const slices: DicomSlice[][] = [];
  for (const name of isFolder(path) ? listFiles(path) : [path]) {
    const file = await readDicomFile(name, false);
    if (!file && /\.(dcm|dicom|ima)$/i.test(name))
      throw new InputError(`${name}: this is not a DICOM file, or it is cut off`);
    if (!file) continue;
    if (name !== path) listener?.dependsOn(name);
    slices.push(listSlices(file));
    await nextTurn();
  }
  if (slices.some(({ length }) => length > 0)) return slices.flat();
  const advice = isFolder(path) ? '; a folder is read as a DICOM series, without the folders inside it' : '';
  throw new InputError(`${path}: it holds no DICOM image${advice}`);
}

/** Only a lone series plays as a film, since the time steps are listed before an array is chosen. */
export async function readTimes(path: string): Promise<number[]> {
  const [series, ...others] = groupSeries(await findSlices(path));
  return others.length > 0 ? [] : listStepTimes(path, stackSlices(path, series.slices).volumes.length, (step) => step);
}

async function selectAll(path: string, listener: ReadListener, { array, step = 0 }: ReadOptions): Promise<Selection> {
  const all = groupSeries(await findSlices(path, listener));
  const choices = all.length > 1 ? all.map((series) => ({ ...series, on: 'points' as const, components: 1 })) : [];
  const chosen = findArray(path, choices, array) ?? all[0];
  // A UID may hold a date, or lead to a patient's record, so none goes into a piece.
  const slices = chosen.slices.map((slice) => ({ ...slice, instanceUid: undefined, seriesUid: '' }));
  const { steps, origin, volumes, unevenness } = stackSlices(path, slices);

  const warn = (message: string) => listener.warn(`${path}: ${message}`);
  if (all.length > 1 && array === undefined)
    warn(`of its ${all.length} series the largest, ${chosen.name}, is shown; --array chooses another`);
  if (all.length > 1 && volumes.length > 1)
    warn(`only the first of ${volumes.length} volumes is shown; a series plays in a folder of its own`);
  if (volumes[0].length === 1 && !isFolder(path)) warn('this is a single slice; give its folder to see the series');
  if (unevenness) warn(`${unevenness}, so some may be missing; the volume is interpolated between them`);
  if (step >= volumes.length) throw new InputError(`${path}: it has changed, and no longer has a step ${step}`);
  return { slices: volumes[step], steps, origin, type: chooseValueType(slices), arrays: listArrays(choices) };
}

export async function listPieces(path: string, listener: ReadListener, options: ReadOptions): Promise<Piece[]> {
  const all = await selectAll(path, listener, options);
  const { rows, columns, frameCount } = all.slices[0].slice;
  // A file of many frames is parsed whole, so sharing it out would only repeat that.
  const size = frameCount > 1 ? all.slices.length : Math.ceil(PIECE_PIXELS / Math.max(1, rows * columns));
  return Array.from({ length: Math.ceil(all.slices.length / size) }, (_, piece) => {
    const slices = all.slices.slice(piece * size, (piece + 1) * size);
    return {
      files: [...new Set(slices.flatMap(({ slice, next = slice }) => [slice.path, next.path]))],
      select: { ...all, slices, origin: add(all.origin, scale(all.steps[2], piece * size)) } satisfies Selection,
      isSubvolume: size < all.slices.length,
    };
  });
}

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const { slices, steps, origin, type, arrays } =
    (options.piece?.select as Selection | undefined) ?? (await selectAll(path, sink, options));
  // No array counts as chosen, or unrelated scans with the same series number would share a range of values.
  sink.arrays(arrays, undefined);
  sink.patientSpace('LPS');
  const dims: Vec3 = [slices[0].slice.columns, slices[0].slice.rows, slices.length];
  await writeVolume(path, sink, { dims, matrix: gridMatrix(steps, origin) }, readSliceValues(slices, type));
}
