// The job that reads a piece of a file into the cache, once and with all of its arrays.
import type { GridPiece } from '../../formats/grid/dataset.ts';
import { latticeDims } from '../../formats/grid/lattice.ts';
import { holdsColors } from '../../formats/grid/surface-values.ts';
import { openGridFile, refusingHugeArrays } from '../../formats/index.ts';
import type { ReadOptions } from '../../formats/sink.ts';
import { withProgressRange, withStoredPieces, type BuildContext } from '../pages/context.ts';
import { ValueRangeFinder } from '../value-range.ts';
import { storeLattice } from './store-lattice.ts';
import { storeUnstructured } from './store-unstructured.ts';
import type { StoredGrid } from './stored-grid.ts';

async function storeGrid(given: GridPiece, context: BuildContext): Promise<StoredGrid> {
  const fields = ['points', 'cells'].flatMap((on) => given.fields.filter((field) => field.on === on));
  const [piece, dims] = [{ ...given, fields }, latticeDims(given)];
  const finders = fields.map(() => new ValueRangeFinder());
  const stored =
    dims || 'extent' in piece
      ? await storeLattice(piece, dims!, finders, context)
      : await storeUnstructured(piece, finders, context);
  const arrays = fields.map((field, index) => {
    const { name, on, components, role } = field;
    const { extremes } = finders[index];
    return { name, on, components, holdsColors: holdsColors(field), isActive: role === 'scalars', extremes };
  });
  const { path, part, innerSides } = piece;
  return { path, part, innerSides, isImage: 'extent' in piece, arrays, ...stored };
}

/** Empty grids are left out. */
export async function storePiece(
  { path, options }: { path: string; options: ReadOptions },
  context: BuildContext,
): Promise<StoredGrid[]> {
  const pieces =
    (await refusingHugeArrays(path, openGridFile(path, context, withStoredPieces(options, context)))) ?? [];
  const grids: StoredGrid[] = [];
  for (const [index, piece] of pieces.entries()) {
    if (latticeDims(piece)?.includes(0)) continue;
    const own = withProgressRange(context, index / pieces.length, (index + 1) / pieces.length);
    grids.push(await refusingHugeArrays(piece.path, storeGrid(piece, own)));
  }
  return grids.filter(({ blocks }) => blocks.length > 0);
}
