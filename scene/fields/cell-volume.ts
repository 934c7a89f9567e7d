// Which jobs make a volume of a grid's own cells. This runs on the coordinator.
import { mat4n } from 'wgpu-matrix';
import { sum } from '../../common/collections.ts';
import { centreOf, radiusOf, subtract, transformBox, uniteBoxes, vec3Of } from '../../common/geometry.ts';
import { quote } from '../../formats/io/byte-reader.ts';
import type { CellVolume } from '../asset.ts';
import { digestOf } from '../cache/identity.ts';
import type { JobRunner } from '../jobs/job.ts';
import { chooseEncoding } from '../sample-encoding.ts';
import { describeFillValues } from '../value-range.ts';
import type { Derivation } from './derivation.ts';
import type { GridFile } from './grid-file.ts';
import { passingCells, shareOut } from './select.ts';
import { arrayIndex, isLattice, type StoredBlock } from './stored-grid.ts';

const countCells = ({ shape }: StoredBlock): number =>
  isLattice(shape) ? shape.dims.reduce((product, side) => product * Math.max(side - 1, 1), 1) : shape.count;

/** Floats are finest near 0, so a grid keeps its own origin on each axis unless that lies far outside it. */
function chooseCoordinates({ bounds, grids }: GridFile) {
  const [centre, size] = [centreOf(bounds), subtract(bounds.max, bounds.min)];
  const origin = vec3Of((k) => (Math.abs(centre[k]) > size[k] ? centre[k] : 0));
  const cellCount = sum(grids.flatMap(({ blocks }) => blocks.map(countCells)));
  const meanCell = size.reduce((product, side) => product * Math.cbrt(side), 1 / Math.cbrt(cellCount));
  // A power of two loses no bits.
  return { origin, unit: 2 ** Math.round(Math.log2(meanCell || radiusOf(bounds) || 1)) };
}

/** Undefined if no cell is left to show. */
export async function buildCellVolume(
  runner: JobRunner,
  file: GridFile,
  derivation: Derivation,
  name: string | undefined,
): Promise<CellVolume | undefined> {
  const [array, given] = [file.requireArray(name, 'volume'), file.resolveFilter(derivation, name)];
  // Labels must not be interpolated, so each sample of a segmentation becomes a cell.
  const voxels = file.grids[0].bricks?.labels !== undefined && !given.displace && derivation.interpolation !== 'linear';
  const filter = { ...given, voxels };
  const { range, coreRange = range!, fillValues } = file.measure(array);
  if (fillValues.length > 0) runner.warn(`${file.path}: ${describeFillValues(fillValues)}`);
  const { origin, unit } = chooseCoordinates(file);
  const shared = range && {
    filter,
    array: array.name,
    origin,
    unit,
    range,
    coreRange,
    encoding: chooseEncoding(range, coreRange),
  };
  const shares = file.grids
    .filter((grid) => grid.hasSolids && grid.arrays[arrayIndex(grid, array.name)]?.on === array.on)
    .flatMap((grid) => shareOut(grid, (block) => passingCells(grid, block, filter) !== 'none'));
  const inputs = shared ? shares.map((grid) => ({ grid, ...shared })) : [];
  const results = await Promise.all(inputs.map((input) => runner.run({ kind: 'tetrahedronChunks', input })));
  const chunks = results.flatMap((result) => result.chunks);
  if (!shared || chunks.length === 0) {
    const cause = filter.threshold ? 'passes the threshold' : `has values of ${quote(array.name)}`;
    runner.warn(`${file.path}: no cell ${cause}`);
    return undefined;
  }
  const box = chunks.map((chunk) => chunk.box).reduce(uniteBoxes);
  const matrix = mat4n.uniformScale(mat4n.translation(origin), unit);
  const histogram = results[0].histogram.map((_, bin) => sum(results.map((result) => result.histogram[bin])));
  return {
    kind: 'volume',
    id: digestOf(matrix, chunks),
    bounds: filter.threshold || filter.displace ? transformBox(matrix, box) : file.bounds,
    arrays: file.arrays,
    array: array.name || undefined,
    ...file.orientation,
    matrix,
    cellValues: array.on === 'cells' || voxels || undefined,
    encoding: shared.encoding,
    range: shared.range,
    distribution: { range: coreRange, histogram },
    box,
    chunks,
  };
}
