// VTK's XML formats, and the parallel ones that name a file for each piece.
import { InputError } from '../../common/errors.ts';
import type { GridPiece } from '../grid/dataset.ts';
import { gridReader, type SelectedPiece } from '../grid/format.ts';
import { errorAt, quote } from '../io/byte-reader.ts';
import { requireListedFile } from '../io/side-files.ts';
import { childNamed, childrenNamed, readTree, type XmlElement } from '../io/xml-tree.ts';
import type { ReadListener } from '../sink.ts';
import { XmlStorage } from './xml-data.ts';
import { XmlPiece, type ParallelSummary } from './xml-pieces.ts';

const MESH_KINDS = ['PolyData', 'UnstructuredGrid', 'StructuredGrid', 'RectilinearGrid'];
export const DATASET_KINDS = [...MESH_KINDS, 'ImageData'];

/** One serial file. */
export interface XmlFile {
  file: string;
  /** The kinds of data set that it may hold. */
  kinds: string[];
  summary?: ParallelSummary;
}

const isImage = (path: string): boolean => /vti$/i.test(path);
const isParallel = (path: string): boolean => /\.pvt\w$/i.test(path);

function findDataset(root: XmlElement, kinds: string[]): XmlElement {
  const dataset = root.children.find(({ name }) => kinds.includes(name));
  if (dataset !== undefined) return dataset;
  const found = quote(root.attributes.type ?? root.children[0]?.name ?? '');
  throw errorAt(root.position, `the file's name calls for ${kinds[0]} or the like, but it holds ${found}`);
}

export async function openXmlFile({ file, kinds, summary }: XmlFile): Promise<GridPiece[]> {
  const root = await readTree(file);
  const [dataset, storage] = [findDataset(root, kinds), new XmlStorage(root)];
  return childrenNamed(dataset, 'Piece').map((piece) => new XmlPiece(root, dataset, piece, storage, summary).open());
}

const toPiece = (select: XmlFile): SelectedPiece<XmlFile> => ({
  files: [select.file],
  select,
  solid: !/\.vtp$/i.test(select.file),
});

/** The files that a parallel file names, or a serial file itself. */
export async function listXmlFiles(path: string, kinds: string[], listener: ReadListener) {
  if (!isParallel(path)) return [toPiece({ file: path, kinds })];
  const root = await readTree(path);
  const kind = kinds.find((name) => childNamed(root, `P${name}`));
  if (kind === undefined) return [toPiece({ file: path, kinds })];
  const dataset = findDataset(root, [`P${kind}`]);
  const summary: ParallelSummary = {
    dataset: dataset.attributes,
    PointData: childNamed(dataset, 'PPointData')?.attributes,
    CellData: childNamed(dataset, 'PCellData')?.attributes,
  };
  const sources = childrenNamed(dataset, 'Piece').flatMap(({ attributes }) => attributes.Source || []);
  if (sources.length === 0) throw new InputError(`${path}: it names no pieces`);
  return sources.map((name) =>
    toPiece({ file: requireListedFile(path, name, 'piece', listener), kinds: [kind], summary }),
  );
}

export const { read, listPieces, openGrid } = gridReader<XmlFile>({
  detectKind: async (path) => (isImage(path) ? 'volume' : 'model'),
  list: (path, listener) => listXmlFiles(path, isImage(path) ? ['ImageData'] : MESH_KINDS, listener),
  open: (_, file) => openXmlFile(file),
});
