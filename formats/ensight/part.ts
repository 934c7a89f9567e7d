// Reads one part of an EnSight Gold data set. Coordinates and vectors come as all x, then all y, then all z.
import { vec3Of } from '../../common/geometry.ts';
import { countedLists, evenLists, rebase } from '../grid/array-pieces.ts';
import { GhostType } from '../grid/cell-flags.ts';
import { CellType } from '../grid/cell-shapes.ts';
import { listAt, listStart, type CellBlock } from '../grid/cells.ts';
import { AXIS_ALIGNED, GHOST_ARRAY, type GridPiece, type StoredField } from '../grid/dataset.ts';
import { curvilinearGeometry, rectilinearGeometry } from '../grid/lattice.ts';
import { allocateLike, type NumberArray } from '../io/numbers.ts';
import { withGoldReader, type GoldEncoding, type GoldPosition, type GoldReader } from './gold-reader.ts';
import { addUp, countCells, ELEMENT_TYPES, type ElementSection, type PartLayout, type ValueSection } from './layout.ts';

function readPoints(reader: GoldReader, count: number): NumberArray {
  let points: NumberArray | undefined;
  for (let axis = 0; axis < 3; axis++) {
    const column = reader.numbers('float32', count);
    points ??= allocateLike(column, 3 * count);
    for (let point = 0; point < count; point++) points[3 * point + axis] = column[point];
  }
  return points as NumberArray;
}

function readElements(reader: GoldReader, { type, count }: ElementSection): CellBlock {
  const [types = CellType.empty, nodes = 0] = ELEMENT_TYPES.get(type.replace(/^g_/, '')) ?? [];
  const readIndices = (length: number) => rebase(reader.numbers('int32', length), 1);
  if (nodes > 0) return { ...evenLists(readIndices(count * nodes), nodes), types };
  const faceCounts = types === CellType.polyhedron ? reader.numbers('int32', count) : undefined;
  const lengths = reader.numbers('int32', faceCounts ? addUp(faceCounts) : count);
  const polygons = countedLists(readIndices(addUp(lengths)), lengths);
  if (faceCounts === undefined) return { ...polygons, types };
  const cells = countedLists(lengths, faceCounts);
  const facesOf = (cell: number) =>
    Array.from({ length: faceCounts[cell] }, (_, face) => listAt(polygons, listStart(cells, cell) + face));
  return { ...cells, types, facesOf };
}

function readValues(reader: GoldReader, section: ValueSection, components: number, into: NumberArray): void {
  const { first, count, modifier } = section;
  const [none] = modifier === 'undef' ? reader.numbers('float32', 1) : [];
  const listed = modifier === 'partial' ? rebase(reader.numbers('int32', reader.count('values')), 1) : undefined;
  if (listed?.some((index) => index < 0 || index >= count))
    throw reader.error('a partial variable names an index out of range');
  for (let component = 0; component < components; component++) {
    const values = reader.numbers('float32', listed?.length ?? count);
    for (let at = 0; at < values.length; at++) {
      if (values[at] !== none) into[(first + (listed ? listed[at] : at)) * components + component] = values[at];
    }
  }
}

export function openPart(path: string, part: PartLayout, encoding: GoldEncoding): GridPiece {
  const { nodes, coordinates, block, elements } = part;
  const readAt = <Result>(position: GoldPosition, read: (reader: GoldReader) => Result) =>
    withGoldReader(position, encoding, read);

  // What a variable leaves undefined is NaN.
  const type = encoding.kind === 'text' ? 'float64' : 'float32';
  const fields = part.variables.map(({ sections, name, on, components }): StoredField => {
    const read = (count: number) => {
      const values = new (type === 'float64' ? Float64Array : Float32Array)(count).fill(NaN);
      for (const section of sections)
        readAt(section.position, (reader) => readValues(reader, section, components, values));
      return [values];
    };
    return { name, on, components, type, read };
  });
  const addMarks = (on: StoredField['on'], make: (count: number) => NumberArray) =>
    fields.push({ name: GHOST_ARRAY, on, components: 1, type: 'uint8', read: (count) => [make(count)] });
  const readMarks = (position: GoldPosition, toMark: (value: number) => number) => (count: number) =>
    Uint8Array.from(
      readAt(position, (reader) => reader.numbers('int32', count)),
      toMark,
    );
  if (block?.blanking)
    addMarks(
      'points',
      readMarks(block.blanking, (value) => (value === 0 ? GhostType.hiddenPoint : 0)),
    );
  if (block?.ghosts)
    addMarks(
      'cells',
      readMarks(block.ghosts, (value) => (value === 0 ? 0 : GhostType.duplicateCell)),
    );
  if (elements.some((section) => section.type.startsWith('g_'))) {
    addMarks('cells', () => {
      const marks = new Uint8Array(countCells(part));
      let first = 0;
      for (const section of elements) {
        if (section.type.startsWith('g_')) marks.fill(GhostType.duplicateCell, first, first + section.count);
        first += section.count;
      }
      return marks;
    });
  }

  const common = { path: coordinates?.path ?? path, part: [part.name], fields };
  const points = async () =>
    coordinates ? readAt(coordinates, (reader) => readPoints(reader, nodes)) : new Float32Array();
  if (!block || !coordinates) {
    const cells = async () =>
      elements.map((section) => readAt(section.position, (reader) => readElements(reader, section)));
    return { ...common, points, cells };
  }
  const { kind, dims } = block;
  if (kind === 'curvilinear') return { ...common, ...curvilinearGeometry(dims, points) };
  if (kind === 'rectilinear') {
    const axes = async () => readAt(coordinates, (reader) => dims.map((count) => reader.numbers('float32', count)));
    return { ...common, ...rectilinearGeometry(dims, axes) };
  }
  const numbers = readAt(coordinates, (reader) => reader.numbers('float32', 6));
  const extent = { first: vec3Of(() => 0), last: vec3Of((k) => dims[k] - 1) };
  return {
    ...common,
    extent,
    origin: vec3Of((k) => numbers[k]),
    spacing: [...numbers.subarray(3)],
    direction: AXIS_ALIGNED,
  };
}
