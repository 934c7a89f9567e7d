// VTKHDF: VTK's data sets in one HDF5 file, with their parts, blocks and time steps.
import { statSync } from 'node:fs';
import { InputError } from '../../common/errors.ts';
import { isPieceName, type GridPiece } from '../grid/dataset.ts';
import { gridReader, type SelectedPiece } from '../grid/format.ts';
import type { FileKind } from '../index.ts';
import { quote } from '../io/byte-reader.ts';
import { Hdf5File } from '../io/hdf5.ts';
import { SideFiles } from '../io/side-files.ts';
import type { ReadListener, ReadOptions } from '../sink.ts';
import { ROOT_GROUP, VtkHdfGroup } from './group.ts';
import { listAmrBoxes, openAmrBox, openStructured, STRUCTURED_TYPES, type BoxSelection } from './structured.ts';
import { listParts, openPart, type PartSelection } from './unstructured.ts';

const NESTING_MAX = 32;

interface Block {
  group: string;
  part: string[];
}

type Selection = Block & { cells?: PartSelection; box?: BoxSelection };

function openFile(path: string, listener: ReadListener | undefined, options: ReadOptions): Hdf5File {
  const file = new Hdf5File(path, new SideFiles(path, listener, options));
  if (file.isGroup(ROOT_GROUP)) return file;
  throw new InputError(`${path}: this HDF5 file has no VTKHDF group; if an XDMF file describes it, open that`);
}

/** The leaves of `Assembly` are links to the blocks. Empty blocks have no type. */
function findBlocks(file: Hdf5File): Block[] {
  const { type } = new VtkHdfGroup(file, ROOT_GROUP);
  const isCollection = type === 'PartitionedDataSetCollection';
  if (!isCollection && type !== 'MultiBlockDataSet') return [{ group: ROOT_GROUP, part: [] }];
  const walk = (parent: string, above: string[], depth: number): Block[] => {
    if (depth > NESTING_MAX) throw new InputError(`${file.path}: blocks are nested more than ${NESTING_MAX} deep`);
    return file.children(parent).flatMap((name) => {
      const group = `${parent}/${name}`;
      if (!file.isGroup(group) || group === `${ROOT_GROUP}/Assembly`) return [];
      const part = isPieceName(name) ? above : [...above, name];
      if (file.attribute(group, 'Type').length > 0) return { group, part };
      return depth === 0 ? [] : walk(group, part, depth + 1);
    });
  };
  const assembled = walk(`${ROOT_GROUP}/Assembly`, [], 1);
  if (!isCollection) return assembled.length > 0 ? assembled : walk(ROOT_GROUP, [], 0);
  // A collection's assembly may leave a block out, or link to it twice. It only supplies the names.
  const index = ({ group }: Block) => file.attribute(group, 'Index')[0] ?? group;
  const names = new Map(assembled.toReversed().map((block) => [index(block), block.part]));
  return walk(ROOT_GROUP, [], 0).map((block) => {
    const part = names.get(index(block)) ?? block.part;
    return { group: block.group, part: part.filter((name, depth) => name !== part[depth - 1]) };
  });
}

function listBlock(file: Hdf5File, block: Block, step: number | undefined): Selection[] {
  const group = new VtkHdfGroup(file, block.group, step);
  if (STRUCTURED_TYPES.includes(group.type)) return [block];
  if (group.type === 'OverlappingAMR') return listAmrBoxes(group).map((box) => ({ ...block, box }));
  if (['UnstructuredGrid', 'PolyData'].includes(group.type))
    return listParts(group).map((cells) => ({ ...block, cells }));
  throw group.error(`the VTKHDF type ${quote(group.type)} is not read`);
}

async function list(path: string, listener: ReadListener, options: ReadOptions): Promise<SelectedPiece<Selection>[]> {
  const file = openFile(path, listener, options);
  const selections = findBlocks(file).flatMap((block) => listBlock(file, block, options.step));
  const bytes = Math.ceil(statSync(path).size / selections.length);
  return selections.map((select) => ({ files: [path], bytes, select, solid: selections.length > 1 && !select.box }));
}

async function open(
  path: string,
  select: Selection,
  listener: ReadListener,
  options: ReadOptions,
): Promise<GridPiece[]> {
  const { part, cells, box } = select;
  const group = new VtkHdfGroup(openFile(path, listener, options), select.group, options.step);
  return [{ ...(cells ? openPart(group, cells) : box ? openAmrBox(group, box) : openStructured(group)), part }];
}

export async function detectKind(path: string, options: ReadOptions): Promise<FileKind> {
  return new VtkHdfGroup(openFile(path, undefined, options), ROOT_GROUP).type === 'ImageData' ? 'volume' : 'model';
}

/** Those of the block that has most. */
export async function readTimes(path: string, options: ReadOptions): Promise<number[]> {
  const file = openFile(path, undefined, options);
  const times = findBlocks(file).map(({ group }) => new VtkHdfGroup(file, group).times);
  return times.reduce((longest, each) => (each.length > longest.length ? each : longest), []);
}

export const { read, listPieces, openGrid } = gridReader({ detectKind, list, open });
