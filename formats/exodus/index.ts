// Exodus II: the element blocks and result variables of one file, or of a set that has a file for each rank.
import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { partialPiece, splitCells, wholePiece, type CellRange } from '../grid/array-pieces.ts';
import type { GridPiece } from '../grid/dataset.ts';
import { gridReader, type SelectedPiece } from '../grid/format.ts';
import { quote } from '../io/byte-reader.ts';
import { interleave, readWhole } from '../io/file-array.ts';
import { SideFiles } from '../io/side-files.ts';
import type { ReadListener, ReadOptions } from '../sink.ts';
import { listElementBlocks } from './elements.ts';
import { parseDecomposedName } from './names.ts';
import { openNetCdf, type NetCdfFile } from './netcdf.ts';
import { openCoordinates, openElementVariables, openNodeVariables } from './variables.ts';

interface Selection {
  file: string;
  /** Elements are counted through all the blocks. Without a range, the whole file is meant. */
  range?: CellRange;
}

async function openFile(path: string, listener: ReadListener | undefined, options: ReadOptions): Promise<NetCdfFile> {
  const file = await openNetCdf(path, new SideFiles(path, listener, options));
  if (['coord', 'coordx', 'eb_prop1', 'time_whole'].some((name) => file.array(name))) return file;
  throw new InputError(`${path}: this netCDF file is not Exodus II: it has no coordinates and no element blocks`);
}

/** Ranks are usually padded with zeros to the width of their count. */
function listRankFiles(path: string, stem: string, ranks: number, listener: ReadListener): string[] {
  const files: string[] = [];
  for (let rank = 0; rank < ranks; rank++) {
    const widths = [path.length - stem.length, `${ranks}`.length, 1];
    const names = widths.map((width) => stem + `${rank}`.padStart(width, '0'));
    const found = names.find((name) => existsSync(name));
    listener.dependsOn(found ?? names[0]);
    if (!found)
      throw new InputError(`${path}: it is one of ${ranks} files, but ${quote(basename(names[0]))} is missing`);
    files.push(found);
  }
  return files;
}

async function list(path: string, listener: ReadListener, options: ReadOptions): Promise<SelectedPiece<Selection>[]> {
  const set = parseDecomposedName(path);
  if (set && set.ranks > 1) {
    return listRankFiles(path, set.stem, set.ranks, listener).map((file) => ({
      files: [file],
      select: { file },
      solid: true,
    }));
  }
  const file = await openFile(path, listener, options);
  const ranges = splitCells(sum(listElementBlocks(file, openCoordinates(file).length < 3).map(({ count }) => count)));
  const bytes = Math.ceil(statSync(path).size / ranges.length);
  return ranges.map((range) => ({ files: [path], bytes, select: { file: path, range }, solid: ranges.length > 1 }));
}

async function open(_: string, select: Selection, listener: ReadListener, options: ReadOptions): Promise<GridPiece[]> {
  const { file: path, range: { first, count } = { first: 0, count: Infinity } } = select;
  const [file, step] = [await openFile(path, listener, options), options.step ?? 0];
  const axes = openCoordinates(file);
  if (axes.length === 0) return [];
  const [points, nodeFields] = [interleave(axes, 3), openNodeVariables(file, step, axes[0].length)];
  const blocks = listElementBlocks(file, axes.length < 3);
  if (blocks.length === 0) return [wholePiece({ path, points, cells: () => [], fields: nodeFields })];
  let blockStart = 0;
  return blocks.flatMap((block) => {
    const [from, to] = [first - blockStart, first + count - blockStart];
    blockStart += block.count;
    // A ragged block belongs to the piece in which it starts.
    const [start, end] = block.isRagged
      ? [0, from <= 0 && to > 0 ? block.count : 0]
      : [Math.max(0, from), Math.min(block.count, to)];
    if (start >= end) return [];
    const range = { first: start, count: end - start };
    const fields = [...nodeFields, ...openElementVariables(file, step, block, range)];
    const grid = { path, part: [block.name], points, cells: () => [block.readCells(range)], fields };
    return block.isRagged ? wholePiece(grid) : partialPiece(grid);
  });
}

export async function readTimes(path: string, options: ReadOptions): Promise<number[]> {
  const times = (await openFile(path, undefined, options)).array('time_whole');
  return times ? [...readWhole(times)] : [];
}

export const { read, listPieces, openGrid } = gridReader({ list, open });
