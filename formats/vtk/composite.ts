// VTK's composite XML files, which name a file for each leaf: multi-block, partitioned and AMR data sets.
import { sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { placeAmrBoxes, refinementRatio, toAmrBox, withAmrBlanking } from '../grid/amr.ts';
import type { AmrLevel, AmrPlacement } from '../grid/amr.ts';
import { isPieceName } from '../grid/dataset.ts';
import { gridReader, type SelectedPiece } from '../grid/format.ts';
import { errorAt, quote } from '../io/byte-reader.ts';
import { requireListedFile } from '../io/side-files.ts';
import { childrenNamed, countAttribute, numbersAttribute, readTree, type XmlElement } from '../io/xml-tree.ts';
import type { ReadListener } from '../sink.ts';
import { openLegacyFile } from './legacy.ts';
import { DATASET_KINDS, listXmlFiles, openXmlFile, type XmlFile } from './xml.ts';

const TREE_KINDS = [
  'vtkMultiBlockDataSet',
  'vtkMultiPieceDataSet',
  'vtkMultiGroupDataSet',
  'vtkPartitionedDataSet',
  'vtkPartitionedDataSetCollection',
  'vtkNonOverlappingAMR',
];
const AMR_KINDS = ['vtkOverlappingAMR', 'vtkHierarchicalBoxDataSet'];
/** Elements whose children are pieces of one part. */
const PIECE_LISTS = ['Piece', 'Partitions', 'vtkMultiPieceDataSet', 'vtkPartitionedDataSet', 'vtkNonOverlappingAMR'];
const AMR_LEVELS_MAX = 64;

interface Leaf {
  element: XmlElement;
  part?: string[];
  amr?: AmrPlacement;
}

type LeafFile = XmlFile & Omit<Leaf, 'element'>;

function findLeaves(parent: XmlElement, part: string[], arePieces: boolean): Leaf[] {
  return parent.children.flatMap((element, position) => {
    const { name = '', index = position } = element.attributes;
    const isLeaf = element.name === 'DataSet';
    const isPart = !arePieces && !isPieceName(name) && (name !== '' || !isLeaf);
    const path = isPart ? [...part, name || `Block ${index}`] : part;
    return isLeaf
      ? { element, part: path }
      : findLeaves(element, path, arePieces || PIECE_LISTS.includes(element.name));
  });
}

/** Version 1.1 gives each level's spacing, and 1.0 its refinement ratio. Before that, each box named its level. */
function findAmrLeaves(root: XmlElement): Leaf[] {
  const readLevel = (element: XmlElement) => countAttribute(element, element.attributes.group ? 'group' : 'level', 0);
  const count = root.children.reduce((most, element) => Math.max(most, readLevel(element) + 1), 0);
  if (count > AMR_LEVELS_MAX) throw errorAt(root.position, `it has ${count} levels, and the most is ${AMR_LEVELS_MAX}`);
  const byLevel = Array.from({ length: count }, (_, level) =>
    root.children.filter((child) => readLevel(child) === level),
  );
  const spacings = byLevel.map((elements) => {
    const block = elements.find(({ attributes }) => attributes.spacing);
    return block && numbersAttribute(block, 'spacing', [1, 1, 1]);
  });
  const leaves = byLevel.map((elements) =>
    elements
      .flatMap((element) => (element.name === 'DataSet' ? element : childrenNamed(element, 'DataSet')))
      .filter(({ attributes }) => attributes.file),
  );
  const levels = byLevel.map((elements, level): AmrLevel => {
    const [given] = elements.flatMap(({ attributes }) => attributes.refinement_ratio ?? attributes.refinement ?? []);
    const [coarse, fine] = spacings.slice(level);
    const ratio =
      coarse && fine ? refinementRatio(coarse, fine) : refinementRatio(Array(3).fill(Number(given)), [1, 1, 1]);
    const boxes = leaves[level].map((leaf) => toAmrBox(numbersAttribute(leaf, 'amr_box', Array(6).fill(NaN))));
    if (!(coarse && fine) && given === undefined && sum(leaves.slice(level + 1).map(({ length }) => length)) > 0) {
      throw errorAt(root.position, `level ${level} has neither a spacing nor a refinement ratio`);
    }
    return { boxes, ratio };
  });
  return placeAmrBoxes(levels).flatMap((boxes, level) =>
    boxes.map((amr, box) => ({ element: leaves[level][box], amr })),
  );
}

async function list(path: string, listener: ReadListener): Promise<SelectedPiece<LeafFile>[]> {
  const file = await readTree(path);
  const root = file.children.find(({ name }) => [...TREE_KINDS, ...AMR_KINDS].includes(name));
  if (root === undefined) {
    throw new InputError(`${path}: it holds ${quote(file.attributes.type ?? '')}, which is no composite data set`);
  }
  const leaves = AMR_KINDS.includes(root.name)
    ? findAmrLeaves(root)
    : findLeaves(root, [], PIECE_LISTS.includes(root.name));
  const pieces: SelectedPiece<LeafFile>[] = [];
  for (const { element, ...leaf } of leaves) {
    const name = element.attributes.file;
    if (!name) continue;
    if (/\.p?vtt$/i.test(name)) {
      listener.warn(`${path}: the block ${quote(name)} is a table, which has nothing to draw`);
      continue;
    }
    const files = await listXmlFiles(requireListedFile(path, name, 'block', listener), DATASET_KINDS, listener);
    // The sides of an AMR box that lie inside the data set are known from the boxes alone.
    for (const { select, solid, ...piece } of files) {
      pieces.push({ ...piece, solid: solid && !leaf.amr, select: { ...select, ...leaf } });
    }
  }
  return pieces;
}

export const { read, listPieces, openGrid } = gridReader<LeafFile>({
  list,
  async open(_, { part, amr, ...leaf }) {
    const pieces = await (/\.vtk$/i.test(leaf.file) ? openLegacyFile(leaf.file) : openXmlFile(leaf));
    return pieces.map((piece) => (amr ? withAmrBlanking(piece, amr) : { ...piece, part }));
  },
});
