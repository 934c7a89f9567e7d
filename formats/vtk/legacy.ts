// Legacy .vtk files, up to version 5.1, as text or big-endian binary.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { FileKind } from '../index.ts';
import type { NumberArray } from '../io/numbers.ts';
import { withReader, quote, errorAt, fileStart, type FilePosition } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';
import { countSamples } from '../writers/volume-writer.ts';
import * as cells from '../grid/cells.ts';
import { GhostType } from '../grid/cell-flags.ts';
import { CellType } from '../grid/cell-shapes.ts';
import {
  AXIS_ALIGNED,
  GHOST_ARRAY,
  readAll,
  type GridPiece,
  type IndexExtent,
  type StoredField,
} from '../grid/dataset.ts';
import { gridReader } from '../grid/format.ts';
import { countExtentPoints, curvilinearGeometry, rectilinearGeometry } from '../grid/lattice.ts';
import { withLagrangeLayout } from './lagrange.ts';
import { LegacyArrays } from './legacy-arrays.ts';

const IMAGE = 'structured_points';
const DATASETS = [IMAGE, 'polydata', 'unstructured_grid', 'structured_grid', 'rectilinear_grid'];
/** In the order that cell arrays count them, whatever their order in the file. */
const POLY_SECTIONS = {
  vertices: CellType.polyVertex,
  lines: CellType.polyLine,
  polygons: CellType.polygon,
  triangle_strips: CellType.triangleStrip,
};

function readPreamble(reader: TextReader): { dataset: string; isBinary: boolean; version: number } {
  reader.refuseUtf16();
  while (reader.nextOnLine() < 0 && reader.has(1)) reader.skipLine();
  const firstLine = reader.restOfLine();
  if (!/^#\s*vtk/i.test(firstLine)) {
    throw reader.error('this is not a legacy VTK file: it does not start with "# vtk DataFile"');
  }
  reader.skipLine();
  reader.skipLine();
  const [encoding, keyword, dataset] = [reader.word(), reader.word(), reader.word()].map((word) => word.toLowerCase());
  if (!['ascii', 'binary'].includes(encoding) || keyword !== 'dataset') {
    throw reader.error(
      'the header is cut off or wrong: a title, ASCII or BINARY, and DATASET should follow the first line',
    );
  }
  if (!DATASETS.includes(dataset))
    throw reader.error(`the data set ${quote(dataset)} is none of ${DATASETS.join(', ')}`);
  return { dataset, isBinary: encoding === 'binary', version: Number(/\d+\.\d+/.exec(firstLine)?.[0] ?? 0) };
}

/** Splits the older form of a cell section, in which each list follows its length. */
function splitLists(stream: NumberArray, count: number, position: FilePosition): cells.PackedLists {
  const mismatch = () => errorAt(position, `these ${stream.length} numbers do not make ${count} cells`);
  if (count > stream.length) throw mismatch();
  const ends = new Uint32Array(count);
  for (let cell = 0, from = 0, to = 0; cell < count; ends[cell++] = to) {
    const length = stream[from++];
    if (!(length >= 0 && from + length <= stream.length)) throw mismatch();
    for (let i = 0; i < length; i++) stream[to++] = stream[from++];
  }
  return { items: stream, ends };
}

class LegacyFile {
  readonly #dataset: string;
  readonly #version: number;
  readonly #reader: TextReader;
  readonly #arrays: LegacyArrays;
  readonly #fields: StoredField[] = [];
  readonly #numbers = new Map<string, () => Promise<NumberArray>>();
  readonly #lists = new Map<string, () => Promise<cells.PackedLists>>();
  readonly #triples = new Map<string, Vec3>();
  #direction = AXIS_ALIGNED;
  #givenExtent: number[] | undefined;
  #section: { on: StoredField['on']; tuples: number } | undefined;

  constructor(reader: TextReader) {
    const { dataset, isBinary, version } = readPreamble(reader);
    if (isBinary) reader.line = 0;
    this.#dataset = dataset;
    this.#version = version;
    this.#reader = reader;
    this.#arrays = new LegacyArrays(reader, isBinary);
    while (reader.more()) this.#readStatement(reader.word().toLowerCase());
  }

  open(): GridPiece {
    const common = { path: this.#reader.path, fields: this.#fields };
    const read = (keyword: string) => this.#required(this.#numbers, keyword)();
    const points = () => read('points');
    if (this.#dataset === 'polydata') return { ...common, isPolygonal: true, points, cells: () => this.#polyCells() };
    if (this.#dataset === 'unstructured_grid') return { ...common, points, cells: () => this.#mixedCells() };
    const extent = this.#extent();
    const dims = countExtentPoints(extent);
    const readExactly = async (keyword: string, count: number) => {
      const numbers = await read(keyword);
      if (numbers.length === count) return numbers;
      throw this.#reader.error(`${keyword.toUpperCase()} do not fill DIMENSIONS ${dims.join(' ')}`);
    };
    if (this.#dataset === 'structured_grid') {
      return { ...common, ...curvilinearGeometry(dims, () => readExactly('points', 3 * countSamples(dims))) };
    }
    if (this.#dataset === 'rectilinear_grid') {
      const axes = () => Promise.all(dims.map((count, axis) => readExactly(`${'xyz'[axis]}_coordinates`, count)));
      return { ...common, ...rectilinearGeometry(dims, axes) };
    }
    return {
      ...common,
      extent,
      origin: this.#triples.get('origin') ?? [0, 0, 0],
      spacing: this.#triples.get('spacing') ?? this.#triples.get('aspect_ratio') ?? [1, 1, 1],
      direction: this.#direction,
    };
  }

  #readStatement(keyword: string): void {
    const reader = this.#reader;
    const numbers = (length: number) => Array.from({ length }, () => reader.number());
    if (['dimensions', 'spacing', 'aspect_ratio', 'origin'].includes(keyword)) {
      this.#triples.set(keyword, numbers(3) as Vec3);
    } else if (keyword === 'direction') this.#direction = numbers(9);
    else if (keyword === 'extent') this.#givenExtent = numbers(6);
    else if (keyword === 'blanking') this.#readBlanking();
    else if (/^(points|[xyz]_coordinates|cell_types)$/.test(keyword)) {
      const components = keyword === 'points' ? 3 : 1;
      const count = components * reader.count(keyword);
      this.#numbers.set(keyword, this.#readLater(keyword === 'cell_types' ? 'int' : reader.word(), count, components));
    } else if (keyword === 'cells' || Object.hasOwn(POLY_SECTIONS, keyword))
      this.#lists.set(keyword, this.#readLists());
    else if (keyword === 'point_data' || keyword === 'cell_data') {
      this.#section = { on: keyword === 'point_data' ? 'points' : 'cells', tuples: reader.count('values') };
    } else this.#readAttribute(keyword);
  }

  /** Before VTK 6, a structured grid gave 1 for each visible point and 0 for each blanked one. */
  #readBlanking(): void {
    const count = this.#reader.count('values');
    const visibility = this.#arrays.numbers(this.#reader.word(), count);
    async function* read(wanted: number) {
      yield Uint8Array.from(await readAll(visibility, wanted), (visible) => (visible ? 0 : GhostType.hiddenPoint));
    }
    this.#fields.push({ name: GHOST_ARRAY, on: 'points', components: 1, type: 'uint8', read });
  }

  /** Field data that comes before any section belongs to the data set as a whole, and is of no use here. */
  #readAttribute(keyword: string): void {
    const section = this.#section;
    const fields = section || keyword === 'field' ? this.#arrays.attribute(keyword, section?.tuples ?? 0) : undefined;
    if (fields === undefined)
      throw this.#reader.error(`expected a keyword, but found ${quote(keyword)}; is a count above wrong?`);
    if (section) this.#fields.push(...fields.map((field) => ({ ...field, on: section.on })));
  }

  #readLater(type: string, count: number, components?: number): () => Promise<NumberArray> {
    const array = this.#arrays.numbers(type, count, components);
    return () => readAll(array, count);
  }

  #readLists(): () => Promise<cells.PackedLists> {
    const reader = this.#reader;
    const [count, size] = [reader.count('cells'), reader.count('indices')];
    const { position } = reader;
    if (!/^\s*offsets/i.test(reader.peek(32))) {
      const stream = this.#readLater('int', size);
      return async () => splitLists(await stream(), count, position);
    }
    reader.skipWord();
    const offsets = this.#readLater(reader.word(), count);
    if (!this.#arrays.skipWord('connectivity')) throw reader.error('the file is cut off, or has no CONNECTIVITY here');
    const items = this.#readLater(reader.word(), size);
    return async () => ({ ends: (await offsets()).subarray(1), items: await items() });
  }

  #required<T>(sections: Map<string, T>, keyword: string): T {
    const section = sections.get(keyword);
    if (section === undefined) throw this.#reader.error(`the file is cut off, or has no ${keyword.toUpperCase()}`);
    return section;
  }

  #extent(): IndexExtent {
    const bounds = this.#givenExtent ?? this.#required(this.#triples, 'dimensions').flatMap((side) => [0, side - 1]);
    const extent = { first: vec3Of((k) => bounds[2 * k]), last: vec3Of((k) => bounds[2 * k + 1]) };
    if (bounds.every(Number.isSafeInteger) && extent.last.every((last, k) => last >= extent.first[k] - 1))
      return extent;
    throw this.#reader.error('its DIMENSIONS or EXTENT are not counts');
  }

  #polyCells(): Promise<cells.CellBlock[]> {
    const present = Object.entries(POLY_SECTIONS).filter(([keyword]) => this.#lists.has(keyword));
    return Promise.all(
      present.map(async ([keyword, types]) => ({ ...(await this.#required(this.#lists, keyword)()), types })),
    );
  }

  async #mixedCells(): Promise<cells.CellBlock[]> {
    const lists = await this.#lists.get('cells')?.();
    if (!lists?.ends.length) return [];
    const types = await this.#required(this.#numbers, 'cell_types')();
    const error = (cause: string) => this.#reader.error(cause);
    if (types.length !== lists.ends.length)
      throw error(`there are ${lists.ends.length} cells, but ${types.length} types`);
    const facesOf = (cell: number) => cells.facesInStream(cells.listAt(lists, cell), error);
    return [await withLagrangeLayout({ ...lists, types, facesOf }, this.#fields, this.#version < 5.1)];
  }
}

export async function detectKind(path: string): Promise<FileKind> {
  const { dataset } = await withReader(new TextReader(fileStart(path)), readPreamble);
  return dataset === IMAGE ? 'volume' : 'model';
}

export const openLegacyFile = (path: string): Promise<GridPiece[]> =>
  withReader(new TextReader(fileStart(path)), (reader) => [new LegacyFile(reader).open()]);

export const { read, listPieces, openGrid } = gridReader<null>({
  detectKind,
  list: async (path) => [{ files: [path], select: null }],
  open: openLegacyFile,
});
