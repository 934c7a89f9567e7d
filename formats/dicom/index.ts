// A DICOM series, from a folder of files or from one file of many frames.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError } from '../../common/errors.ts';
import { systemReason } from '../../common/files.ts';
import type { AssetSink, ReadOptions } from '../sink.ts';
import { findArray, listArrays } from '../writers/arrays.ts';
import { listStepTimes, writeVolume } from '../writers/volume-writer.ts';
import { readDicomFile } from './file.ts';
import { readSliceValues } from './pixels.ts';
import { groupSeries, stackSlices } from './series.ts';
import { listSlices, type DicomSlice } from './slices.ts';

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
async function findSlices(path: string, sink?: AssetSink): Promise<DicomSlice[]> {
  const slices: DicomSlice[][] = [];
  for (const name of isFolder(path) ? listFiles(path) : [path]) {
    const file = await readDicomFile(name, false);
    if (!file && /\.(dcm|dicom|ima)$/i.test(name))
      throw new InputError(`${name}: this is not a DICOM file, or it is cut off`);
    if (!file) continue;
    if (name !== path) sink?.dependsOn(name);
    slices.push(listSlices(file));
    await nextTurn();
    sink?.progress(0);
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

export async function read(path: string, sink: AssetSink, { array, step = 0 }: ReadOptions): Promise<void> {
  const all = groupSeries(await findSlices(path, sink));
  // Several series are offered as arrays to choose from.
  const choices = all.length > 1 ? all.map((series) => ({ ...series, on: 'points' as const, components: 1 })) : [];
  const chosen = findArray(path, choices, array) ?? all[0];
  // No array counts as chosen, or unrelated scans with the same series number would share a range of values.
  sink.arrays(listArrays(choices), undefined);
  const { dims, matrix, volumes } = stackSlices(path, chosen.slices);

  if (all.length > 1 && array === undefined)
    sink.warn(`${path}: of its ${all.length} series the largest, ${chosen.name}, is shown; --array chooses another`);
  if (all.length > 1 && volumes.length > 1)
    sink.warn(`${path}: only the first of ${volumes.length} volumes is shown; a series plays in a folder of its own`);
  if (dims[2] === 1 && !isFolder(path)) sink.warn(`${path}: this is a single slice; give its folder to see the series`);
  if (step >= volumes.length) throw new InputError(`${path}: it has changed, and no longer has a step ${step}`);
  sink.patientSpace('LPS');
  await writeVolume(path, sink, { dims, matrix }, readSliceValues(volumes[step]));
}
