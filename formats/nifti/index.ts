// NIfTI-1 and NIfTI-2, plain or gzipped: in one file (.nii), or as a header (.hdr) beside its samples (.img).
import { basename } from 'node:path';
import { InputError } from '../../common/errors.ts';
import { vec3Of } from '../../common/geometry.ts';
import { ByteReader, streamFrom, withReader } from '../io/byte-reader.ts';
import { gunzip } from '../io/gunzip.ts';
import { binaryNumbers, byteSize, type BinaryLayout, type NumberType } from '../io/numbers.ts';
import { SideFiles } from '../io/side-files.ts';
import type { Piece } from '../pieces.ts';
import type { AssetSink, ReadListener, ReadOptions } from '../sink.ts';
import { listRawVolume, selectSlices } from '../writers/raw-volume.ts';
import { interleave } from '../writers/tuples.ts';
import { countSamples, listStepTimes, rescale, writeVolume } from '../writers/volume-writer.ts';
import { readHeader, readPatientMatrix, readSpacingMatrix } from './header.ts';

/** The type and number of the values in a voxel. Complex numbers and colours have several. */
const DATATYPES: Partial<Record<number, [NumberType, number]>> = {
  2: ['uint8', 1],
  4: ['int16', 1],
  8: ['int32', 1],
  16: ['float32', 1],
  32: ['float32', 2],
  64: ['float64', 1],
  128: ['uint8', 3],
  256: ['int8', 1],
  512: ['uint16', 1],
  768: ['uint32', 1],
  1024: ['int64', 1],
  1280: ['uint64', 1],
  1792: ['float64', 2],
  2304: ['uint8', 4],
};
/** The bytes after the header that say whether extensions follow. */
const EXTENSION_FLAG_BYTES = 4;
const LABEL_INTENTS = [1002, 1003];
/** Without an intent, a fifth axis longer than this lists volumes, as AFNI writes them, and is no vector. */
const GUESSED_COMPONENTS_MAX = 9;
const COMPONENTS_MAX = 64;
const PAIR_EXTENSION = /\.(hdr|img)(\.gz)?$/i;

const openAt = (path: string, offset: number): ByteReader => new ByteReader({ path, offset, line: 0 });
const isGzipped = (path: string): Promise<boolean> =>
  withReader(openAt(path, 0), (reader) => reader.peek(2) === '\x1f\x8b');

/** The bytes of a file from an offset, or if it is gzipped, all that it expands to. */
const readChunks = (path: string, gzipped: boolean, offset = 0): AsyncGenerator<Uint8Array> =>
  streamFrom(
    () => openAt(path, gzipped ? 0 : offset),
    (reader) => (gzipped ? gunzip(reader) : reader.chunks()),
  );

async function* readNumbers(path: string, offset: number, layout: BinaryLayout) {
  const gzipped = await isGzipped(path);
  const chunks = readChunks(path, gzipped, offset);
  yield* binaryNumbers(chunks, { ...layout, skip: gzipped ? offset : 0 }, { path, offset, line: 0 });
}

/** The file with this extension of the pair that `path` belongs to. Either of the two may be gzipped. */
function findInPair(path: string, extension: 'hdr' | 'img', sideFiles: SideFiles): string {
  const [, own = extension] = PAIR_EXTENSION.exec(path) ?? [];
  if (own.toLowerCase() === extension) return path;
  const name = basename(path).replace(PAIR_EXTENSION, `.${extension}`);
  const what = extension === 'hdr' ? 'header' : 'data file';
  return sideFiles.find(name, what) ?? sideFiles.find(`${name}.gz`, what) ?? sideFiles.require(name, what);
}

async function openFile(path: string, sideFiles: SideFiles) {
  const headerPath = findInPair(path, 'hdr', sideFiles);
  const header = await readHeader(headerPath, readChunks(headerPath, await isGzipped(headerPath)));
  const isAnalyze = PAIR_EXTENSION.test(path) && !header.hasMagic;
  const [rank, ...listed] = header.field('dim', 8);
  if (rank < 2 || rank > 7) throw new InputError(`${path}: the header gives ${rank} dimensions, not from 2 to 7`);
  const sizes = listed.map((size, axis) => (axis >= rank ? 1 : axis < 3 ? size : Math.max(size, 1)));
  const [intent] = isAnalyze ? [0] : header.field('intent');
  const planeCount = intent !== 0 || sizes[4] <= GUESSED_COMPONENTS_MAX ? sizes[4] : 1;
  if (planeCount > COMPONENTS_MAX) {
    throw new InputError(`${path}: a voxel has ${planeCount} components; the limit is ${COMPONENTS_MAX}`);
  }
  const stepCount = sizes.slice(3).reduce((product, size) => product * size) / planeCount;
  return { header, isAnalyze, sizes, intent, planeCount, stepCount };
}

export async function readTimes(path: string, options: ReadOptions): Promise<number[]> {
  const { header, isAnalyze, stepCount } = await openFile(path, new SideFiles(path, undefined, options));
  const [interval, start] = [header.field('pixdim', 5)[4], isAnalyze ? 0 : header.field('timeOffset')[0]];
  const isTimed = interval > 0 && Number.isFinite(start + interval);
  return listStepTimes(path, stepCount, (step) => (isTimed ? start + step * interval : step));
}

export const listPieces = (path: string, _listener: ReadListener, options: ReadOptions): Promise<Piece[]> =>
  listRawVolume(path, options, async (sideFiles) => {
    const { sizes, stepCount } = await openFile(path, sideFiles);
    return (await isGzipped(findInPair(path, 'img', sideFiles)))
      ? undefined
      : { dims: vec3Of((k) => sizes[k]), stepCount };
  });

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const sideFiles = new SideFiles(path, sink, options);
  const { header, isAnalyze, sizes, intent, planeCount } = await openFile(path, sideFiles);
  const { field, littleEndian } = header;
  const [datatype] = field('datatype');
  const [type, components = 1] = DATATYPES[datatype] ?? [];
  if (type === undefined) throw new InputError(`${path}: the NIfTI data type ${datatype} is not read`);
  const { firstSlice, dims } = selectSlices(
    vec3Of((k) => sizes[k]),
    options,
  );
  const sliceBytes = dims[0] * dims[1] * components * byteSize(type);
  const layout = { type, littleEndian, count: countSamples(dims) * components };
  const dataPath = findInPair(path, 'img', sideFiles);
  const leastOffset = PAIR_EXTENSION.test(path) ? 0 : header.bytes + EXTENSION_FLAG_BYTES;
  const dataOffset = Math.max(Math.floor(field('dataOffset')[0]) || 0, leastOffset);

  // The fourth axis is time, and the fifth holds the components of a vector, each as a whole series of volumes.
  const [step, timeCount] = [options.step ?? 0, sizes[3]];
  const planes = Array.from({ length: planeCount }, (_, plane) => {
    const volume = (step % timeCount) + timeCount * (plane + planeCount * Math.floor(step / timeCount));
    return readNumbers(dataPath, dataOffset + (volume * sizes[2] + firstSlice) * sliceBytes, layout);
  });
  const stored = planeCount === 1 ? planes[0] : interleave(planes, countSamples(dims), components);
  const [slope, intercept] = field('scaling', 2);
  const isScaled = slope !== 0 && Number.isFinite(slope) && components <= 2;

  const patientMatrix = isAnalyze ? undefined : readPatientMatrix(header);
  if (patientMatrix) sink.patientSpace('RAS');
  else sink.zUp([0, 1, 0]);
  const matrix = patientMatrix ?? readSpacingMatrix(header);
  const grid = {
    dims,
    matrix,
    components: components * planeCount,
    labels: LABEL_INTENTS.includes(intent) || undefined,
  };
  await writeVolume(path, sink, grid, isScaled ? rescale(stored, slope, intercept || 0) : stored, options.array);
}
