// Legacy .vtk files, up to version 5.1, as text or big-endian binary.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { FileKind } from '../index.ts';
import type { NumberArray } from '../io/numbers.ts';
import type { ReadOptions, AssetSink } from '../sink.ts';
import { withReader, quote, errorAt, fileStart, type FilePosition } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';
import { countSamples } from '../writers/volume-writer.ts';
import * as cells from '../grid/cells.ts';
import { readAll, type StoredField, type ImagePiece, type MeshPiece } from '../grid/dataset.ts';
import { writeImage } from '../grid/image.ts';
import { LegacyArrays } from './legacy-arrays.ts';
import { writeMesh } from '../grid/mesh.ts';

const IMAGE = 'structured_points';
const DATASETS = [IMAGE, 'polydata', 'unstructured_grid', 'structured_grid', 'rectilinear_grid'];
/** In the order that cell arrays count them, whatever their order in the file. */
const POLY_SECTIONS = {
  vertices: cells.POLY_VERTEX,
  lines: cells.POLY_LINE,
  polygons: cells.POLYGON,
  triangle_strips: cells.TRIANGLE_STRIP,
};

function readPreamble(source: TextReader): { dataset: string; isBinary: boolean } {
  source.refuseUtf16();
  while (source.nextOnLine() < 0 && source.has(1)) source.skipLine();
  if (!/^#\s*vtk/i.test(source.restOfLine())) {
    throw source.error('this is not a legacy VTK file: it does not start with "# vtk DataFile"');
  }
  source.skipLine();
  source.skipLine();
  const [encoding, keyword, dataset] = [source.word(), source.word(), source.word()].map((word) => word.toLowerCase());
  if (!['ascii', 'binary'].includes(encoding) || keyword !== 'dataset') {
    throw source.error(
      'the header is cut off or wrong: a title, ASCII or BINARY, and DATASET should follow the first line',
    );
  }
  if (!DATASETS.includes(dataset))
    throw source.error(`the data set ${quote(dataset)} is none of ${DATASETS.join(', ')}`);
  return { dataset, isBinary: encoding === 'binary' };
}

/** Splits the older form of a cell section, in which each list follows its length. */
function splitLists(stream: NumberArray, count: number, place: FilePosition): cells.PackedLists {
  const mismatch = () => errorAt(place, `these ${stream.length} numbers do not make ${count} cells`);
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
  readonly dataset: string;
  readonly #source: TextReader;
  readonly #arrays: LegacyArrays;
  readonly #fields: StoredField[] = [];
  readonly #numbers = new Map<string, () => Promise<NumberArray>>();
  readonly #lists = new Map<string, () => Promise<cells.PackedLists>>();
  readonly #triples = new Map<string, Vec3>();
  #direction = [1, 0, 0, 0, 1, 0, 0, 0, 1];
  #section: { on: StoredField['on']; tuples: number } | undefined;

  constructor(source: TextReader) {
    const { dataset, isBinary } = readPreamble(source);
    if (isBinary) source.line = 0;
    this.dataset = dataset;
    this.#source = source;
    this.#arrays = new LegacyArrays(source, isBinary);
    while (source.more()) this.#readStatement(source.word().toLowerCase());
  }

  asImage(): ImagePiece {
    const dims = this.#dims();
    return {
      path: this.#source.path,
      fields: this.#fields,
      extent: { first: [0, 0, 0], last: vec3Of((k) => dims[k] - 1) },
      origin: this.#triples.get('origin') ?? [0, 0, 0],
      spacing: this.#triples.get('spacing') ?? this.#triples.get('aspect_ratio') ?? [1, 1, 1],
      direction: this.#direction,
    };
  }

  asMesh(): MeshPiece {
    return { path: this.#source.path, fields: this.#fields, points: () => this.#points(), cells: () => this.#cells() };
  }

  #readStatement(keyword: string): void {
    const source = this.#source;
    const numbers = (length: number) => Array.from({ length }, () => source.number());
    if (['dimensions', 'spacing', 'aspect_ratio', 'origin'].includes(keyword)) {
      this.#triples.set(keyword, numbers(3) as Vec3);
    } else if (keyword === 'direction') this.#direction = numbers(9);
    else if (/^(points|[xyz]_coordinates|cell_types)$/.test(keyword)) {
      const components = keyword === 'points' ? 3 : 1;
      const count = components * source.count(keyword);
      this.#numbers.set(keyword, this.#later(keyword === 'cell_types' ? 'int' : source.word(), count, components));
    } else if (keyword === 'cells' || Object.hasOwn(POLY_SECTIONS, keyword))
      this.#lists.set(keyword, this.#readLists());
    else if (keyword === 'point_data' || keyword === 'cell_data') {
      this.#section = { on: keyword === 'point_data' ? 'points' : 'cells', tuples: source.count('values') };
    } else this.#readAttribute(keyword);
  }

  /** Field data that comes before any section belongs to the data set as a whole, and is of no use here. */
  #readAttribute(keyword: string): void {
    const section = this.#section;
    const fields = section || keyword === 'field' ? this.#arrays.attribute(keyword, section?.tuples ?? 0) : undefined;
    if (fields === undefined)
      throw this.#source.error(`expected a keyword, but found ${quote(keyword)}; is a count above wrong?`);
    if (section) this.#fields.push(...fields.map((field) => ({ ...field, on: section.on })));
  }

  #later(type: string, count: number, components?: number): () => Promise<NumberArray> {
    const array = this.#arrays.numbers(type, count, components);
    return () => readAll(array, count);
  }

  #readLists(): () => Promise<cells.PackedLists> {
    const source = this.#source;
    const [count, size] = [source.count('cells'), source.count('indices')];
    const { position: place } = source;
    if (!/^\s*offsets/i.test(source.peek(32))) {
      const stream = this.#later('int', size);
      return async () => splitLists(await stream(), count, place);
    }
    source.skipWord();
    const offsets = this.#later(source.word(), count);
    if (!this.#arrays.skipWord('connectivity')) throw source.error('the file is cut off, or has no CONNECTIVITY here');
    const items = this.#later(source.word(), size);
    return async () => ({ ends: (await offsets()).subarray(1), items: await items() });
  }

  #required<T>(sections: Map<string, T>, keyword: string): T {
    const section = sections.get(keyword);
    if (section === undefined) throw this.#source.error(`the file is cut off, or has no ${keyword.toUpperCase()}`);
    return section;
  }

  #dims(): Vec3 {
    const dims = this.#required(this.#triples, 'dimensions');
    if (dims.every((side) => Number.isSafeInteger(side) && side >= 0)) return dims;
    throw this.#source.error(`DIMENSIONS ${dims.join(' ')} are not counts`);
  }

  async #points(): Promise<NumberArray> {
    const read = (keyword: string) => this.#required(this.#numbers, keyword)();
    const isRectilinear = this.dataset === 'rectilinear_grid';
    const points = isRectilinear
      ? cells.gridPoints(await Promise.all(['x', 'y', 'z'].map((axis) => read(`${axis}_coordinates`))))
      : await read('points');
    if ((isRectilinear || this.dataset === 'structured_grid') && points.length !== 3 * countSamples(this.#dims())) {
      throw this.#source.error(`${points.length / 3} points do not fill DIMENSIONS ${this.#dims().join(' ')}`);
    }
    return points;
  }

  async #cells(): Promise<cells.CellBlock[]> {
    if (this.dataset === 'polydata') {
      const present = Object.entries(POLY_SECTIONS).filter(([keyword]) => this.#lists.has(keyword));
      return Promise.all(
        present.map(async ([keyword, types]) => ({ ...(await this.#required(this.#lists, keyword)()), types })),
      );
    }
    if (this.dataset !== 'unstructured_grid') return [cells.gridCells(this.#dims())];
    const lists = await this.#lists.get('cells')?.();
    if (!lists?.ends.length) return [];
    const types = await this.#required(this.#numbers, 'cell_types')();
    const refusal = (cause: string) => this.#source.error(cause);
    if (types.length !== lists.ends.length)
      throw refusal(`there are ${lists.ends.length} cells, but ${types.length} types`);
    return [{ ...lists, types, facesOf: (cell) => cells.facesInStream(cells.listAt(lists, cell), refusal) }];
  }
}

export async function detectKind(path: string): Promise<FileKind> {
  const { dataset } = await withReader(new TextReader(fileStart(path)), readPreamble);
  return dataset === IMAGE ? 'volume' : 'model';
}

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const file = await withReader(new TextReader(fileStart(path)), (source) => new LegacyFile(source));
  if (file.dataset === IMAGE) await writeImage(path, [file.asImage()], sink, options);
  else await writeMesh(path, [file.asMesh()], sink, options);
}
