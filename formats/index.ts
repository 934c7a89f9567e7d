// The way in to every file reader. A format's code and libraries are loaded only when a file needs them.
import { statSync } from 'node:fs';
import { InputError } from '../common/errors.ts';
import { findArray } from './writers/arrays.ts';
import { parseComponentName } from './writers/components.ts';
import { EXODUS_EXTENSIONS, EXODUS_NAME, parseDecomposedName } from './exodus/names.ts';
import type { GridPiece } from './grid/dataset.ts';
import type { Piece } from './pieces.ts';
import type { AssetSink, ReadListener, ReadOptions } from './sink.ts';
import { withReader, ByteReader, fileStart } from './io/byte-reader.ts';
import { isStepPath, STEP_PATHS } from './stream/names.ts';
import type { CloudSummary } from './types.ts';
import type { CollectionStep } from './vtk/collection.ts';

export type FileKind = 'model' | 'volume';
export type { CollectionStep };

type GridListener = ReadListener & Pick<AssetSink, 'progress'>;

interface Format {
  extensions: string[];
  /** Matches its other file names. */
  pattern?: RegExp;
  /** `either` if that depends on the file. Its module then has `detectKind`. */
  kind: FileKind | 'either';
  /** Whether its files can hold named arrays. */
  hasArrays?: boolean;
  /** Whether its module has `openGrid`. */
  hasCells?: boolean;
  /** Whether its module has `listPieces`. */
  hasPieces?: boolean;
  /** Whether one file can hold several time steps. Its module then has `readTimes`. */
  hasSteps?: boolean;
  /** Whether its module has `summarize`. */
  hasSummary?: boolean;
  load: () => Promise<{
    read: (path: string, sink: AssetSink, options: ReadOptions) => Promise<void>;
    detectKind?: (path: string, options: ReadOptions) => Promise<FileKind>;
    listPieces?: (path: string, listener: ReadListener, options: ReadOptions) => Promise<Piece[]>;
    openGrid?: (path: string, listener: GridListener, options: ReadOptions) => Promise<GridPiece[]>;
    readTimes?: (path: string, options: ReadOptions) => Promise<number[]>;
    summarize?: (path: string) => Promise<CloudSummary | undefined>;
  }>;
}

const GRID = { hasCells: true, hasArrays: true, hasPieces: true };
const GRID_SERIES = { ...GRID, hasSteps: true };
const SCAN = { hasSteps: true, hasPieces: true };
const loadVtkXml = () => import('./vtk/xml.ts');

/** It is also the format of any folder. Its arrays are the series in that folder. */
const DICOM: Format = {
  extensions: ['.dcm', '.dicom', '.ima'],
  kind: 'volume',
  hasArrays: true,
  ...SCAN,
  load: () => import('./dicom/index.ts'),
};

const STREAM = { extensions: [], hasCells: true, hasArrays: true, load: () => import('./stream/index.ts') };

const FORMATS: Format[] = [
  { ...STREAM, pattern: STEP_PATHS.image, kind: 'volume' },
  { ...STREAM, pattern: STEP_PATHS.mesh, kind: 'model' },
  { extensions: ['.ply'], kind: 'model', hasArrays: true, load: () => import('./ply/index.ts') },
  { extensions: ['.obj'], kind: 'model', load: () => import('./obj/index.ts') },
  { extensions: ['.stl'], kind: 'model', load: () => import('./stl/index.ts') },
  { extensions: ['.gltf', '.glb'], kind: 'model', load: () => import('./gltf/index.ts') },
  { extensions: ['.step', '.stp'], kind: 'model', load: () => import('./step/index.ts') },
  {
    extensions: ['.las', '.laz'],
    kind: 'model',
    hasArrays: true,
    hasPieces: true,
    hasSummary: true,
    load: () => import('./las/index.ts'),
  },
  { extensions: ['.vtp', '.pvtp', '.vtu', '.pvtu'], kind: 'model', ...GRID, load: loadVtkXml },
  { extensions: ['.vts', '.pvts', '.vtr', '.pvtr'], kind: 'model', ...GRID, load: loadVtkXml },
  { extensions: ['.vtk'], kind: 'either', ...GRID, load: () => import('./vtk/legacy.ts') },
  { extensions: ['.vti', '.pvti'], kind: 'volume', ...GRID, load: loadVtkXml },
  {
    extensions: ['.vtm', '.vtmb', '.vtpd', '.vtpc', '.vthb', '.vth'],
    kind: 'model',
    ...GRID,
    load: () => import('./vtk/composite.ts'),
  },
  {
    extensions: ['.vtkhdf', '.hdf', '.h5', '.hdf5'],
    kind: 'either',
    ...GRID_SERIES,
    load: () => import('./vtkhdf/index.ts'),
  },
  {
    extensions: EXODUS_EXTENSIONS,
    pattern: EXODUS_NAME,
    kind: 'model',
    ...GRID_SERIES,
    load: () => import('./exodus/index.ts'),
  },
  {
    extensions: ['.xdmf', '.xmf', '.xdmf3', '.xmf3', '.xdmf2', '.xmf2'],
    kind: 'either',
    ...GRID_SERIES,
    load: () => import('./xdmf/index.ts'),
  },
  { extensions: ['.case', '.encas'], kind: 'model', ...GRID_SERIES, load: () => import('./ensight/index.ts') },
  { extensions: ['.nrrd', '.nhdr'], kind: 'volume', ...SCAN, load: () => import('./nrrd/index.ts') },
  {
    extensions: ['.nii', '.nii.gz', '.hdr', '.hdr.gz', '.img', '.img.gz'],
    kind: 'volume',
    ...SCAN,
    load: () => import('./nifti/index.ts'),
  },
  { extensions: ['.mha', '.mhd'], kind: 'volume', ...SCAN, load: () => import('./metaimage/index.ts') },
  DICOM,
  { extensions: ['.raw'], kind: 'volume', hasPieces: true, load: () => import('./equalizer/index.ts') },
];

/** What to do about formats that people often try. */
const ADVICE: [RegExp, string][] = [
  [
    /\.(iges|igs|brep|sldprt|sldasm|ipt|iam|catpart|catproduct|prt|x_[tb]|sat|jt|3dm|dwg|dxf|f3d|fcstd|ifc)$/,
    'it is a CAD file, so export it as STEP, or a mesh from it as STL, OBJ or glTF',
  ],
  [/\.(fbx|blend|dae|3ds|max|m[ab]|usd[acz]?|abc|3mf|wrl|x3d|skp|off)$/, 'export it as glTF, OBJ or PLY'],
  [/\.(e57|pcd|pts|xyz)$/, 'save the point cloud as PLY or LAS'],
  [/\.tiff?$/, 'save the volume as NRRD or NIfTI'],
  [/\.(cgns|foam|msh|nc|plt|silo|htg)$/, 'open it in ParaView and save it as .vtu, .vtm or .vtkhdf'],
  [/\.(gz|bz2|xz|zst|zip|7z|tar|tgz)$/, 'unpack it first'],
  [/\.jsonc?$/, 'a scene file cannot be part of another, so give both to the command'],
  [/\.(mtl|vhf|bin)$/, 'it is a side file, so open the model or volume that it belongs to'],
];

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

const findFormat = (path: string): Format | undefined =>
  isFolder(path)
    ? DICOM
    : FORMATS.find(
        ({ extensions, pattern }) =>
          extensions.some((ending) => path.toLowerCase().endsWith(ending)) || pattern?.test(path),
      );

export const mayHoldArrays = (path: string): boolean => findFormat(path)?.hasArrays ?? false;

async function requireFormat(path: string): Promise<Format> {
  if (isFolder(path) || isStepPath(path)) return findFormat(path)!;
  const size = await withReader(new ByteReader(fileStart(path)), (source) => source.size);
  const format = findFormat(path);
  if (format === undefined) {
    const advice = ADVICE.find(([pattern]) => pattern.test(path.toLowerCase()))?.[1];
    const known = FORMATS.flatMap(({ extensions }) => extensions).join(' ');
    throw new InputError(`${path}: this format is not read${advice ? `; ${advice}` : ''}. These are: ${known}`);
  }
  if (size === 0) throw new InputError(`${path}: the file is empty`);
  return format;
}

/** Reads a model or volume file into a sink. Whatever is wrong with the file is an `InputError`. */
export async function readModelFile(path: string, sink: AssetSink, options: ReadOptions = {}): Promise<void> {
  const { hasArrays, kind, load } = await requireFormat(path);
  // A scan's samples have no name, but may have components.
  if (!hasArrays && !(kind === 'volume' && parseComponentName(options.array)?.array === ''))
    findArray(path, [], options.array);
  const { read } = await load();
  await refusingHugeArrays(path, read(path, sink, options));
  sink.progress(1);
}

/** Turns a failure to allocate an array, while a file is read, into a refusal of that file. */
export const refusingHugeArrays = <Value>(path: string, reading: Promise<Value>): Promise<Value> =>
  reading.catch((error: unknown) => {
    const isTooLarge = error instanceof RangeError && /allocation failed|array length/.test(error.message);
    throw isTooLarge ? new InputError(`${path}: it claims more data than can be held in memory at once`) : error;
  });

/** The shares of a file that can be read apart, in the order of the scene. Only headers are read. */
export async function listPieces(path: string, listener: ReadListener, options: ReadOptions = {}): Promise<Piece[]> {
  const format = await requireFormat(path);
  const loaded = format.hasPieces ? await format.load() : undefined;
  return (await loaded?.listPieces?.(path, listener, options)) ?? [{ files: [path] }];
}

export const holdsGrids = (path: string): boolean => findFormat(path)?.hasCells ?? false;

/** Whether a model file's format has solid cells, by its name alone. */
export const mayHoldSolids = (path: string): boolean => holdsGrids(path) && !/vtp$/i.test(path);

/** The grids of a file, or of `options.piece`. Undefined if its format holds no grids. */
export async function openGridFile(
  path: string,
  listener: GridListener,
  options: ReadOptions = {},
): Promise<GridPiece[] | undefined> {
  return (await (await requireFormat(path)).load()).openGrid?.(path, listener, options);
}

/** Says what a file holds, from its name and at most its header. */
export async function kindOfFile(path: string, options: ReadOptions = {}): Promise<FileKind> {
  const { kind, load } = await requireFormat(path);
  return kind === 'either' ? ((await (await load()).detectKind?.(path, options)) ?? 'model') : kind;
}

/** Any file of a decomposed set opens the whole set, so only the first is kept of those that a shell's `*` gives. */
export function dropRepeatedSets(paths: readonly string[]): string[] {
  const sets = paths.map((path) => parseDecomposedName(path)?.stem);
  return paths.filter((_, index) => sets[index] === undefined || sets.indexOf(sets[index]) === index);
}

/** The time of each step that a file holds, from its header. It is empty for a format without steps. */
export async function readFileTimes(path: string, options: ReadOptions = {}): Promise<number[]> {
  const format = findFormat(path);
  return (format?.hasSteps && (await (await format.load()).readTimes?.(path, options))) || [];
}

/** What files hold, from their headers. Undefined unless each is a point cloud whose header says all that. */
export async function summarizeClouds(paths: readonly string[]): Promise<CloudSummary[] | undefined> {
  if (!paths.every((path) => findFormat(path)?.hasSummary)) return undefined;
  const summaries: CloudSummary[] = [];
  for (const path of paths) {
    const summary = await (await (await requireFormat(path)).load()).summarize?.(path);
    if (!summary) return undefined;
    summaries.push(summary);
  }
  return summaries;
}

/** The steps of a ParaView collection (.pvd), in order of time. */
export async function readCollection(path: string): Promise<CollectionStep[]> {
  return (await import('./vtk/collection.ts')).readSteps(path);
}
