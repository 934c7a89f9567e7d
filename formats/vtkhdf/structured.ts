// VTKHDF's images, structured and rectilinear grids, and overlapping AMR. Arrays are shaped [step,] z, y, x [, component].
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import { placeAmrBoxes, refinementRatio, toAmrBox, withAmrBlanking, type AmrPlacement } from '../grid/amr.ts';
import { toStoredField } from '../grid/array-pieces.ts';
import { AXIS_ALIGNED, type GridPiece, type IndexExtent } from '../grid/dataset.ts';
import { countExtentPoints, curvilinearGeometry, latticeCellDims, rectilinearGeometry } from '../grid/lattice.ts';
import { product, readWhole, sliceArray, type FileArray, type ShapedArray } from '../io/file-array.ts';
import { SECTIONS, type VtkHdfGroup } from './group.ts';

export const STRUCTURED_TYPES = ['ImageData', 'StructuredGrid', 'RectilinearGrid'];

const countTuples = (dims: Vec3) => ({ points: product(dims), cells: product(latticeCellDims(dims)) });

/** An array has a first axis for time if its other axes hold the tuples. Otherwise it is the same at every step. */
function selectStep(group: VtkHdfGroup, array: ShapedArray, tuples: number, offset = group.step): FileArray {
  const [steps, ...rest] = array.shape;
  if (group.times.length === 0 || ![product(rest), product(rest.slice(0, -1))].includes(tuples)) return array;
  const index = steps === 1 ? 0 : offset < steps ? offset : group.step;
  return sliceArray(array, index * product(rest), product(rest));
}

function readExtent(group: VtkHdfGroup): IndexExtent {
  const hasExtent = group.file.attribute(group.name, 'WholeExtent').length > 0;
  const bounds = hasExtent
    ? group.numbers('WholeExtent', 6)
    : group.numbers('Dimensions', 3).flatMap((side) => [0, side - 1]);
  if (!bounds.every(Number.isSafeInteger)) throw group.error('its extent should be whole numbers');
  return { first: vec3Of((k) => bounds[2 * k]), last: vec3Of((k) => bounds[2 * k + 1]) };
}

export function openStructured(group: VtkHdfGroup): GridPiece {
  const extent = readExtent(group);
  const dims = countExtentPoints(extent);
  const tuples = countTuples(dims);
  const fields = group.fields().map(({ array, ...field }) => {
    const offset = group.stepEntry(`${SECTIONS[field.on]}Offsets/${field.name}`);
    const values = selectStep(group, array, tuples[field.on], offset);
    const components = values.length / tuples[field.on];
    return toStoredField({ ...field, values, components: Number.isInteger(components) ? components || 1 : 1 });
  });
  const common = { path: group.file.path, fields };
  if (group.type === 'StructuredGrid') {
    const points = sliceArray(selectStep(group, group.array('Points'), tuples.points), 0, 3 * tuples.points);
    return { ...common, ...curvilinearGeometry(dims, async () => readWhole(points)) };
  }
  if (group.type === 'RectilinearGrid') {
    const axes = ['X', 'Y', 'Z'].map((axis, k) =>
      sliceArray(group.array(`${axis}Coordinates`), group.stepEntry(`${axis}CoordinatesOffsets`) ?? 0, dims[k]),
    );
    return { ...common, ...rectilinearGeometry(dims, async () => axes.map(readWhole)) };
  }
  const [origin, spacing] = [group.numbers('Origin', 3, [0, 0, 0]) as Vec3, group.numbers('Spacing', 3, [1, 1, 1])];
  return { ...common, extent, origin, spacing, direction: group.numbers('Direction', 9, AXIS_ALIGNED) };
}

export interface BoxSelection {
  level: number;
  placement: AmrPlacement;
  /** The box's points, in its level's indices. */
  extent: IndexExtent;
  /** How many tuples the level's earlier boxes have. */
  before: Record<'points' | 'cells', number>;
}

const levelSpacing = (group: VtkHdfGroup, level: number) => group.numbers('Spacing', 3, undefined, `/Level${level}`);

export function listAmrBoxes(group: VtkHdfGroup): BoxSelection[] {
  const bounds: ArrayLike<number>[][] = [];
  for (let level = 'Level0'; group.file.isGroup(`${group.name}/${level}`); level = `Level${bounds.length}`) {
    const table = group.array(`${level}/AMRBox`);
    // Version 2.3 made the names of these tables plural.
    const first = group.stepEntry([`${level}/AMRBoxOffsets`, `${level}/AMRBoxOffset`]) ?? 0;
    const count = group.stepEntry([`${level}/NumberOfAMRBoxes`, `${level}/NumberOfAMRBox`]) ?? table.length / 6;
    const numbers = readWhole(sliceArray(table, 6 * first, 6 * count));
    bounds.push(Array.from({ length: count }, (_, box) => numbers.subarray(6 * box, 6 * box + 6)));
  }
  const spacings = bounds.map((_, level) => levelSpacing(group, level));
  const levels = bounds.map((boxes, level) => ({
    boxes: boxes.map(toAmrBox),
    ratio: refinementRatio(spacings[level], spacings[level + 1]),
  }));
  return placeAmrBoxes(levels).flatMap((placements, level) => {
    const next = { points: 0, cells: 0 };
    return placements.map((placement, box) => {
      const extent = { first: placement.box.first, last: vec3Of((k) => bounds[level][box][2 * k + 1] + 1) };
      const [before, tuples] = [{ ...next }, countTuples(countExtentPoints(extent))];
      next.points += tuples.points;
      next.cells += tuples.cells;
      return { level, placement, extent, before };
    });
  });
}

export function openAmrBox(group: VtkHdfGroup, { level, placement, extent, before }: BoxSelection): GridPiece {
  const tuples = countTuples(countExtentPoints(extent));
  const fields = group.fields(`/Level${level}`).map(({ array, ...field }) => {
    const tables = ['Offsets', 'Offset'].map((ending) => `Level${level}/${SECTIONS[field.on]}${ending}/${field.name}`);
    const [first, components] = [(group.stepEntry(tables) ?? 0) + before[field.on], product(array.shape.slice(1)) || 1];
    const values = sliceArray(array, first * components, tuples[field.on] * components);
    return toStoredField({ ...field, components, values });
  });
  const [origin, spacing] = [group.numbers('Origin', 3, [0, 0, 0]) as Vec3, levelSpacing(group, level)];
  return withAmrBlanking(
    { path: group.file.path, fields, extent, origin, spacing, direction: AXIS_ALIGNED },
    placement,
  );
}
