// XDMF 2 and 3: an XML file that describes grids whose numbers are usually in HDF5 files.
import { statSync } from 'node:fs';
import { groupBy, sum } from '../../common/collections.ts';
import { splitCells, type CellRange } from '../grid/array-pieces.ts';
import { gridReader, type SelectedPiece } from '../grid/format.ts';
import type { FileKind } from '../index.ts';
import { SideFiles } from '../io/side-files.ts';
import type { ReadListener, ReadOptions } from '../sink.ts';
import { listItemFiles } from './data-items.ts';
import { XdmfDocument } from './document.ts';
import { describeGrid, findLeaves, listTimes, selectStep, type XdmfGrid } from './grids.ts';
import { isImageGrid, XdmfGridReader } from './pieces.ts';

interface Selection {
  grid: XdmfGrid;
  range?: CellRange;
}

/**
 * Writers such as meshio and FEniCS store a mesh as one grid, and each series of values as further grids that borrow
 * its topology and geometry. Those are one grid here.
 */
function mergeGrids(grids: XdmfGrid[]): XdmfGrid[] {
  const merged = [...groupBy(grids, ({ topology, geometry }) => JSON.stringify([topology, geometry])).values()].map(
    (copies) => ({ ...copies[0], attributes: copies.flatMap(({ attributes }) => attributes) }),
  );
  const hasParts = merged.some(({ part }) => part.join('/') !== merged[0].part.join('/'));
  return hasParts ? merged : merged.map((grid) => ({ ...grid, part: [] }));
}

async function describeStep(
  path: string,
  listener: ReadListener | undefined,
  options: ReadOptions,
): Promise<XdmfGrid[]> {
  const document = new XdmfDocument(new SideFiles(path, listener, options));
  const grids: XdmfGrid[] = [];
  for (const leaf of selectStep(await findLeaves(document, path), options.step ?? 0)) {
    grids.push(await describeGrid(document, leaf, listener));
  }
  return mergeGrids(grids);
}

async function list(path: string, listener: ReadListener, options: ReadOptions): Promise<SelectedPiece<Selection>[]> {
  const sideFiles = new SideFiles(path, listener, options);
  const selections: Selection[] = [];
  for (const grid of await describeStep(path, listener, options)) {
    const ranges = splitCells((await new XdmfGridReader(path, grid, sideFiles).countDivisibleCells()) ?? 0);
    selections.push(...(ranges.length > 1 ? ranges.map((range) => ({ grid, range })) : [{ grid }]));
  }
  const files = selections.map(({ grid: { topology, geometry, attributes } }) => {
    const items = [...topology.items, ...geometry.items, ...attributes.map(({ item }) => item)];
    return [...new Set(items.flatMap(listItemFiles))];
  });
  const bytes = Math.ceil(sum([...new Set(files.flat())].map((file) => statSync(file).size)) / selections.length);
  return selections.map((select, index) => ({ files: files[index], bytes, select, solid: selections.length > 1 }));
}

/** Decided by the first step, so that a film is all of one kind. */
export async function detectKind(path: string, options: ReadOptions): Promise<FileKind> {
  const grids = await describeStep(path, undefined, { ...options, step: 0 });
  const [grid] = grids;
  const isVolume = grids.length === 1 && isImageGrid(grid) && grid.geometry.type.startsWith('origin');
  return isVolume && grid.attributes.length > 0 ? 'volume' : 'model';
}

export async function readTimes(path: string, options: ReadOptions): Promise<number[]> {
  return listTimes(await findLeaves(new XdmfDocument(new SideFiles(path, undefined, options)), path));
}

export const { read, listPieces, openGrid } = gridReader<Selection>({
  detectKind,
  list,
  open: async (path, { grid, range }, listener, options) => [
    await new XdmfGridReader(path, grid, new SideFiles(path, listener, options)).open(range),
  ],
});
