// VTKHDF's unstructured grids and polygonal data. The parts of all steps lie end to end in each array.
import { sum } from '../../common/collections.ts';
import { partialPiece, rebase, splitCells, wholePiece, type ArrayField, type CellRange } from '../grid/array-pieces.ts';
import { CellType } from '../grid/cell-shapes.ts';
import { listAt, type CellBlock, type PackedLists } from '../grid/cells.ts';
import type { MeshPiece } from '../grid/dataset.ts';
import { product, readWhole, sliceArray } from '../io/file-array.ts';
import { withLagrangeLayout } from '../vtk/lagrange.ts';
import { SECTIONS, type VtkHdfGroup } from './group.ts';

/** In the order that cell arrays count them. */
const POLY_TOPOLOGIES = {
  'Vertices/': CellType.polyVertex,
  'Lines/': CellType.polyLine,
  'Polygons/': CellType.polygon,
  'Strips/': CellType.triangleStrip,
};

/** One part's share of an array: `start` is where its step begins, and `first` counts from there. */
interface Span extends CellRange {
  start: number;
}

export interface PartSelection {
  /** The part's number among those of all steps. Each part before it has one more offset than it has cells. */
  number: number;
  points: Span;
  /** For each topology. */
  cells: Span[];
  connectivity: Span[];
  polyhedra?: { faces: Span; facePoints: Span; cellFaces: Span };
  /** Which of its cells to read, if not all. */
  range?: CellRange;
}

const listTopologies = ({ type }: VtkHdfGroup): string[] => (type === 'PolyData' ? Object.keys(POLY_TOPOLOGIES) : ['']);

export function listParts(group: VtkHdfGroup): PartSelection[] {
  const allParts = group.array('NumberOfPoints').length;
  const partCount = group.stepEntry('NumberOfParts') ?? Math.floor(allParts / Math.max(1, group.times.length));
  const firstPart = group.stepEntry('PartOffsets') ?? 0;
  const readSpans = (counts: string, starts: string, column = 0, isOptional = false): Span[] => {
    const start = group.stepEntry(starts, column) ?? 0;
    const table = isOptional && !group.has(counts) ? undefined : group.array(counts);
    const sizes = table ? readWhole(sliceArray(table, firstPart, partCount)) : new Uint8Array(partCount);
    let next = 0;
    return Array.from(sizes, (count) => ({ start, first: (next += count) - count, count }));
  };

  const points = readSpans('NumberOfPoints', 'PointOffsets');
  const perTopology = (counts: string, starts: string) =>
    listTopologies(group).map((topology, column) => readSpans(topology + counts, starts, column, topology !== ''));
  const cells = perTopology('NumberOfCells', 'CellOffsets');
  const connectivity = perTopology('NumberOfConnectivityIds', 'ConnectivityIdOffsets');
  const polyhedra = group.has('NumberOfFaces') && [
    readSpans('NumberOfFaces', 'FaceOffsetsOffsets'),
    readSpans('NumberOfFaceConnectivityIds', 'FaceConnectivityOffsets'),
    readSpans('NumberOfPolyhedronToFaceIds', 'PolyhedronToFaceIdOffsets'),
  ];

  return points.flatMap((span, part): PartSelection[] => {
    const pick = (tables: Span[][]) => tables.map((table) => table[part]);
    const whole = { number: firstPart + part, points: span, cells: pick(cells), connectivity: pick(connectivity) };
    const [faces, facePoints, cellFaces] = pick(polyhedra || []);
    if (faces?.count > 0) return [{ ...whole, polyhedra: { faces, facePoints, cellFaces } }];
    if (group.type === 'PolyData') return [whole];
    const [{ start, first, count }] = whole.cells;
    const ranges = splitCells(sliceArray(group.array('Types'), start + first, count).length);
    return ranges.length === 1 ? [whole] : ranges.map((range) => ({ ...whole, range }));
  });
}

export function openPart(group: VtkHdfGroup, selection: PartSelection): MeshPiece {
  const { number, points, cells, connectivity, polyhedra, range } = selection;
  const slice = (name: string, { start, first, count }: Span, width = 1) =>
    sliceArray(group.array(name), (start + first) * width, count * width);

  const readLists = (
    offsetsName: string,
    lists: Span,
    itemsName: string,
    items: Span,
    only?: CellRange,
  ): PackedLists => {
    const { first = 0, count = lists.count } = only ?? {};
    if (count === 0) return { items: new Uint32Array(), ends: new Uint32Array() };
    const offsets = readWhole(slice(offsetsName, { ...lists, first: lists.first + number + first, count: count + 1 }));
    const values = readWhole(sliceArray(slice(itemsName, items), offsets[0], offsets[count] - offsets[0]));
    return { items: values, ends: rebase(offsets, offsets[0]).subarray(1) };
  };
  const readFaces = ({
    faces,
    facePoints,
    cellFaces,
  }: NonNullable<PartSelection['polyhedra']>): CellBlock['facesOf'] => {
    const owned = readLists('PolyhedronOffsets', cells[0], 'PolyhedronToFaces', cellFaces);
    const all = readLists('FaceOffsets', faces, 'FaceConnectivity', facePoints);
    return (cell) => Array.from(listAt(owned, cell), (face) => listAt(all, face));
  };
  const readCells = (): CellBlock[] => {
    if (group.type === 'PolyData') {
      return Object.entries(POLY_TOPOLOGIES).map(([topology, types], k) => ({
        ...readLists(`${topology}Offsets`, cells[k], `${topology}Connectivity`, connectivity[k]),
        types,
      }));
    }
    const types = readWhole(sliceArray(slice('Types', cells[0]), range?.first ?? 0, range?.count ?? cells[0].count));
    const lists = readLists('Offsets', cells[0], 'Connectivity', connectivity[0], range);
    return [{ ...lists, types, facesOf: polyhedra && readFaces(polyhedra) }];
  };

  const total = (key: keyof Span) => sum(cells.map((span) => span[key]));
  const allCells = {
    start: total('start'),
    first: total('first') + (range?.first ?? 0),
    count: range?.count ?? total('count'),
  };
  const fields = group.fields().map(({ array, ...field }): ArrayField => {
    const { start, first, count } = field.on === 'points' ? points : allCells;
    // An array with no offsets of its own changes only when the geometry does.
    const ownStart = group.stepEntry(`${SECTIONS[field.on]}Offsets/${field.name}`) ?? start;
    const components = product(array.shape.slice(1)) || 1;
    return { ...field, components, values: sliceArray(array, (ownStart + first) * components, count * components) };
  });

  const grid = { path: group.file.path, points: slice('Points', points, 3), cells: readCells, fields };
  const piece = range ? partialPiece(grid) : wholePiece(grid);
  if (group.type === 'PolyData') return { ...piece, isPolygonal: true };
  return { ...piece, cells: async () => [await withLagrangeLayout((await piece.cells())[0], piece.fields)] };
}
