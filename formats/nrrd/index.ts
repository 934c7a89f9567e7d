// NRRD, with the data attached (.nrrd) or in other files (.nhdr).
import { fileStart, withReader } from '../io/byte-reader.ts';
import { allocateLike, type Batches, type NumberArray } from '../io/numbers.ts';
import { SideFiles } from '../io/side-files.ts';
import { TextReader } from '../io/text-reader.ts';
import type { Piece } from '../pieces.ts';
import type { AssetSink, ReadListener, ReadOptions } from '../sink.ts';
import { listRawVolume, selectSlices } from '../writers/raw-volume.ts';
import { interleave } from '../writers/tuples.ts';
import { countSamples, listStepTimes, writeVolume } from '../writers/volume-writer.ts';
import { openData, type ValueReader } from './data.ts';
import { readAxes, readGrid, readPatientSpace, stepTime, type NrrdAxis } from './grid.ts';
import { NrrdHeader } from './header.ts';

/** Components that do not lie together are each read by themselves, so their count is limited. */
const PLANES_MAX = 64;

/** An index on some of the axes. */
type Selection = (number | undefined)[];

const countValues = (axes: NrrdAxis[]): number => axes.reduce((count, { size }) => count * size, 1);

/** Selects the combination with this number, first axis fastest, of the indices on some axes. */
function select(axes: NrrdAxis[], chosen: NrrdAxis[], number: number, selection: Selection = []): Selection {
  return axes.map((axis, at) => {
    const place = chosen.indexOf(axis);
    return place < 0 ? selection[at] : Math.floor(number / countValues(chosen.slice(0, place))) % axis.size;
  });
}

/** Keeps one index of an axis of `size`, along which neighbours are `stride` values apart. */
async function* pick(batches: Batches<NumberArray>, stride: number, size: number, index: number) {
  let position = 0;
  for await (const batch of batches) {
    const kept = allocateLike(batch, batch.length);
    let count = 0;
    for (let at = 0; at < batch.length; at++) {
      if (position >= index * stride && position < (index + 1) * stride) kept[count++] = batch[at];
      if (++position === stride * size) position = 0;
    }
    if (count > 0) yield kept.subarray(0, count);
  }
}

/** The values with the selected indices. Those of the last axes lie together, so only they are read. */
function readSelection(readValues: ValueReader, axes: NrrdAxis[], selection: Selection): Batches<NumberArray> {
  const strides = axes.map((_, axis) => countValues(axes.slice(0, axis)));
  const inner = selection.lastIndexOf(undefined) + 1;
  const first = strides.reduce((offset, stride, axis) => offset + (axis < inner ? 0 : stride * selection[axis]!), 0);
  let batches: Batches<NumberArray> = readValues(first, countValues(axes.slice(0, inner)));
  for (let axis = inner - 1; axis >= 0; axis--) {
    const index = selection[axis];
    if (index !== undefined) batches = pick(batches, strides[axis], axes[axis].size, index);
  }
  return batches;
}

/**
 * Flattens the layers of a segmentation, the later over the earlier. Segments keep their labels, unless two layers use
 * the same one: then all are numbered from 1.
 */
async function* mergeLayers(batches: Batches<NumberArray>, layers: number, header: NrrdHeader) {
  const segments = [...header.segments.values()];
  const isAmbiguous = new Set(segments.map(({ label }) => label)).size < segments.length;
  const numbers = new Map(
    isAmbiguous ? segments.map(({ layer, label }, index) => [label * layers + layer, index + 1]) : [],
  );
  for await (const batch of batches) {
    const count = batch.length / layers;
    const merged = isAmbiguous && segments.length > 127 ? new Uint16Array(count) : allocateLike(batch, count);
    for (let at = 0; at < batch.length; at++) {
      if (batch[at] !== 0)
        merged[Math.floor(at / layers)] = numbers.get(batch[at] * layers + (at % layers)) ?? batch[at];
    }
    yield merged;
  }
}

/** The list axis of a segmentation holds layers, which are parts of one sample, and not steps. */
async function openFile(path: string) {
  const header = await withReader(new TextReader(fileStart(path)), (reader) => new NrrdHeader(reader));
  const labels = header.segments.size > 0 || /\.seg\.n(rrd|hdr)$/i.test(path) || undefined;
  const axes = readAxes(header);
  if (labels && axes[0].role === 'step') axes[0].role = 'component';
  return { header, labels, axes, stepAxes: axes.filter(({ role }) => role === 'step') };
}

export async function readTimes(path: string): Promise<number[]> {
  const { header, axes, stepAxes } = await openFile(path);
  return listStepTimes(path, countValues(stepAxes), (step) => stepTime(header, axes, step));
}

export const listPieces = (path: string, _listener: ReadListener, options: ReadOptions): Promise<Piece[]> =>
  listRawVolume(path, options, async (sideFiles) => {
    const { header, axes, stepAxes } = await openFile(path);
    const { dims } = readGrid(header, axes);
    if (header.text('encoding')?.toLowerCase() !== 'raw') return undefined;
    openData(header, countValues(axes), sideFiles);
    return { dims, stepCount: countValues(stepAxes) };
  });

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const { header, labels, axes, stepAxes } = await openFile(path);
  const whole = readGrid(header, axes);
  const { firstSlice, dims } = selectSlices(whole.dims, options);
  const grid = { ...whole, dims };
  const space = readPatientSpace(header);
  if (space) sink.patientSpace(space);
  const readFile = openData(header, countValues(axes), new SideFiles(path, sink, options));
  // Each read is of a whole volume, whose slowest axis is z.
  const readValues: ValueReader = (first, count) =>
    readFile(first + firstSlice * (count / whole.dims[2]), dims[2] * (count / whole.dims[2]));

  const componentAxes = axes.filter(({ role }) => role === 'component');
  const planeAxes = axes
    .slice(axes.findIndex(({ role }) => role === 'space'))
    .filter(({ role }) => role === 'component');
  const [components, planeCount] = [countValues(componentAxes), countValues(planeAxes)];
  if (planeCount > PLANES_MAX)
    throw header.error('sizes', `at most ${PLANES_MAX} components can follow a spatial axis`);
  const step = select(axes, stepAxes, options.step ?? 0);
  const planes = Array.from({ length: planeCount }, (_, plane) =>
    readSelection(readValues, axes, select(axes, planeAxes, plane, step)),
  );
  const tuples = components === 1 ? planes[0] : interleave(planes, countSamples(grid.dims), components / planeCount);
  if (labels) await writeVolume(path, sink, { ...grid, labels }, mergeLayers(tuples, components, header));
  else await writeVolume(path, sink, { ...grid, components }, tuples, options.array);
}
