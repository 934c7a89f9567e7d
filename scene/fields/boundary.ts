// The outer faces of the cells that show. Each block goes the way of a file's piece, which also removes the walls.
import { groupBy } from '../../common/collections.ts';
import { GhostType, isGap } from '../../formats/grid/cell-flags.ts';
import { GHOST_ARRAY, type MeshPiece, type StoredField } from '../../formats/grid/dataset.ts';
import { writeMesh } from '../../formats/grid/mesh.ts';
import type { AssetSink } from '../../formats/sink.ts';
import type { BuildContext } from '../pages/context.ts';
import { recordSurfaces, type Recording } from '../pieces/recording.ts';
import { removeWalls } from '../pieces/walls.ts';
import { loadBlock, type Block, type BlockValues } from './block.ts';
import type { CellFilter } from './derivation.ts';
import { declarePaint, readPaint, type Paint } from './paint.ts';
import type { StoredGrid } from './stored-grid.ts';

export interface BoundaryInput {
  /** With only the blocks of this job. */
  grid: StoredGrid;
  /** For each block of a structured grid, the sides on which no face can show. */
  innerSides?: boolean[][];
  filter: CellFilter;
  paint: Paint;
}

const asField = (name: string, { numbers, on, components, holdsColors }: BlockValues): StoredField => ({
  name,
  on,
  components,
  type: holdsColors ? 'uint8' : 'float64',
  read: () => [numbers],
});

/** A ghost cell is marked as a refined one, which likewise hides its neighbours' faces and is not drawn. */
function ghostFields({ flags }: Block): StoredField[] {
  const numbers = flags?.map((flag) => flag && (isGap(flag) ? GhostType.hiddenCell : GhostType.refinedCell));
  return numbers ? [asField(GHOST_ARRAY, { numbers, on: 'cells', components: 1, holdsColors: false })] : [];
}

async function writeBlocks(input: BoundaryInput, sink: AssetSink, context: BuildContext): Promise<void> {
  const { grid, filter, paint } = input;
  for (const [index, stored] of grid.blocks.entries()) {
    const block = await loadBlock(grid, stored, filter, context);
    const values = await readPaint(block, paint);
    const piece: MeshPiece = {
      path: grid.path,
      part: grid.part,
      innerSides: input.innerSides?.[index],
      lattice: block.dims && { dims: block.dims },
      fields: [...ghostFields(block), ...(values ? [asField(paint.array!, values)] : [])],
      points: async () => block.points,
      cells: async () => [block.cells],
    };
    await writeMesh(grid.path, [piece], sink, { array: values && paint.array });
  }
}

/** One pool for all the blocks, and one part for each kind of primitive, so that shading is smooth across blocks. */
function writeJoined({ pools, parts, placements }: Recording, sink: AssetSink): void {
  const [pool, firstVertices] = [sink.pool(), [0]];
  for (const [[positions, attributes]] of pools) {
    pool.append(positions, attributes);
    firstVertices.push(firstVertices.at(-1)! + positions.length / 3);
  }
  for (const members of groupBy(placements, ({ part }) => parts[part].header.primitive).values()) {
    const joined = sink.part({ ...parts[members[0].part].header, pool });
    for (const { batches, pool: own } of members.map(({ part }) => parts[part])) {
      for (const [indices, corners, keys] of batches) {
        joined.append(
          indices.map((index) => index + firstVertices[own]),
          corners,
          keys,
        );
      }
    }
    joined.place(...members[0].arguments);
  }
}

export async function fillBoundary(input: BoundaryInput, sink: AssetSink, context: BuildContext): Promise<void> {
  const recording = await recordSurfaces(sink, (recorder) => writeBlocks(input, recorder, context));
  await removeWalls(recording, [], context);
  writeJoined(recording, sink);
  declarePaint(sink, input.paint);
}
