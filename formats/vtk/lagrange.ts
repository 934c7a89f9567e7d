// What VTK's files say about Lagrange cells besides their points.
import { CellType } from '../grid/cell-shapes.ts';
import { cellDegrees, cellType, listAt, type CellBlock } from '../grid/cells.ts';
import { fieldIn, readAll, type StoredField } from '../grid/dataset.ts';
import { findDegrees } from '../grid/higher-order.ts';

/** Before VTK 9, the last two upright edges of a Lagrange hexahedron came in the other order. */
function swapLastEdges(block: CellBlock): void {
  if (typeof block.types !== 'number' && !block.types.includes(CellType.lagrangeHexahedron)) return;
  for (let cell = 0; cell < block.ends.length; cell++) {
    if (cellType(block, cell) !== CellType.lagrangeHexahedron) continue;
    const nodes = listAt(block, cell);
    const [p, q, r] = findDegrees('hexahedron', nodes.length, cellDegrees(block, cell)) ?? [1, 1, 1];
    const first = 8 + 4 * (p - 1) + 4 * (q - 1) + 2 * (r - 1);
    for (let at = first; at < first + r - 1; at++) [nodes[at], nodes[at + r - 1]] = [nodes[at + r - 1], nodes[at]];
  }
}

/** Adds the cells' degrees, if an array gives them, and puts the nodes of an older file into today's order. */
export async function withLagrangeLayout(
  cells: CellBlock,
  fields: StoredField[],
  isBeforeVtk9 = false,
): Promise<CellBlock> {
  const field = fieldIn({ fields }, { name: 'HigherOrderDegrees', on: 'cells', components: 3 });
  const block = { ...cells, degrees: field && (await readAll(field, 3 * cells.ends.length)) };
  if (isBeforeVtk9) swapLastEdges(block);
  return block;
}
