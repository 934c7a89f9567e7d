// What a <Piece> of each kind of VTK XML data set holds.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../io/numbers.ts';
import { errorAt } from '../io/byte-reader.ts';
import { countSamples } from '../writers/volume-writer.ts';
import * as cells from '../grid/cells.ts';
import { readAll, type IndexExtent, type StoredField, type ImagePiece, type MeshPiece } from '../grid/dataset.ts';
import { extentDims } from '../grid/image.ts';
import type { XmlStorage } from './xml-data.ts';
import { childNamed, countAttribute, numbersAttribute, type XmlElement } from '../io/xml-tree.ts';

const POLY_SECTIONS = {
  Verts: cells.POLY_VERTEX,
  Lines: cells.POLY_LINE,
  Polys: cells.POLYGON,
  Strips: cells.TRIANGLE_STRIP,
};

const arraysIn = (section: XmlElement | undefined): XmlElement[] =>
  section?.children.filter(({ name }) => name === 'DataArray' || name === 'Array') ?? [];

export class XmlPiece {
  readonly #element: XmlElement;
  readonly #dataset: XmlElement;
  readonly #storage: XmlStorage;

  constructor(element: XmlElement, dataset: XmlElement, storage: XmlStorage) {
    this.#element = element;
    this.#dataset = dataset;
    this.#storage = storage;
  }

  asImage(): ImagePiece {
    return {
      ...this.#common(),
      extent: this.#extent(),
      origin: numbersAttribute(this.#dataset, 'Origin', [0, 0, 0]) as Vec3,
      spacing: numbersAttribute(this.#dataset, 'Spacing', [1, 1, 1]),
      direction: numbersAttribute(this.#dataset, 'Direction', [1, 0, 0, 0, 1, 0, 0, 0, 1]),
    };
  }

  asMesh(): MeshPiece {
    const kind = this.#dataset.name;
    if (kind === 'PolyData' || kind === 'UnstructuredGrid') {
      const points = () => this.#points(countAttribute(this.#element, 'NumberOfPoints', NaN));
      const isPolygonal = kind === 'PolyData';
      return {
        ...this.#common(),
        isPolygonal,
        points,
        cells: () => (isPolygonal ? this.#polyCells() : this.#mixedCells()),
      };
    }
    const dims = extentDims(this.#extent());
    const axis = (count: number, k: number) => this.#read('Coordinates', k, count);
    const points = async () =>
      kind === 'StructuredGrid'
        ? this.#points(countSamples(dims))
        : cells.gridPoints(await Promise.all(dims.map(axis)));
    return { ...this.#common(), points, cells: async () => [cells.gridCells(dims)] };
  }

  #common(): { path: string; fields: StoredField[] } {
    const fields = [...this.#fields('PointData', 'points'), ...this.#fields('CellData', 'cells')];
    return { path: this.#element.position.path, fields };
  }

  #fields(sectionName: string, on: StoredField['on']): StoredField[] {
    const section = childNamed(this.#element, sectionName);
    return arraysIn(section).flatMap((element) => {
      const [array, { Name: name = '' }] = [this.#storage.openArray(element), element.attributes];
      const role =
        name === section?.attributes.Scalars ? 'scalars' : name === section?.attributes.Normals ? 'normals' : undefined;
      return array
        ? [{ ...array, name, on, role, components: countAttribute(element, 'NumberOfComponents', 1) || 1 }]
        : [];
    });
  }

  #extent(): IndexExtent {
    const bounds = numbersAttribute(this.#element, 'Extent', [NaN, NaN, NaN, NaN, NaN, NaN]);
    if (!bounds.every(Number.isSafeInteger)) throw errorAt(this.#element.position, 'Extent should be whole numbers');
    return { first: vec3Of((k) => bounds[2 * k]), last: vec3Of((k) => bounds[2 * k + 1]) };
  }

  /** An array of a section, by its name or its place. */
  #find(section: string, which: string | number): XmlElement | undefined {
    const arrays = arraysIn(childNamed(this.#element, section));
    return typeof which === 'number' ? arrays[which] : arrays.find(({ attributes }) => attributes.Name === which);
  }

  async #read(section: string, which: string | number, count: number): Promise<NumberArray> {
    if (count === 0) return new Float32Array();
    const element = this.#find(section, which);
    const array = element && this.#storage.openArray(element);
    const name = typeof which === 'number' ? 'array' : `"${which}" array`;
    if (!array) throw errorAt(this.#element.position, `<${section}> of this piece has no ${name} of numbers`);
    if (!Number.isSafeInteger(count) || count < 0)
      throw errorAt(element.position, `the ${name} cannot have ${count} values`);
    return readAll(array, count);
  }

  async #points(count: number): Promise<NumberArray> {
    const element = this.#find('Points', 0);
    if (element && count > 0 && countAttribute(element, 'NumberOfComponents', 3) !== 3) {
      throw errorAt(element.position, 'points should have 3 components');
    }
    return this.#read('Points', 0, 3 * count);
  }

  async #lists(
    section: string,
    count: number,
    endsName = 'offsets',
    itemsName = 'connectivity',
  ): Promise<cells.PackedLists> {
    const ends = await this.#read(section, endsName, count);
    return { ends, items: await this.#read(section, itemsName, greatest(ends)) };
  }

  async #polyCells(): Promise<cells.CellBlock[]> {
    const blocks: cells.CellBlock[] = [];
    for (const [section, types] of Object.entries(POLY_SECTIONS)) {
      blocks.push({ ...(await this.#lists(section, countAttribute(this.#element, `NumberOf${section}`, 0))), types });
    }
    return blocks;
  }

  async #mixedCells(): Promise<cells.CellBlock[]> {
    const count = countAttribute(this.#element, 'NumberOfCells', NaN);
    const types = await this.#read('Cells', 'types', count);
    const facesOf = types.includes(cells.POLYHEDRON) ? await this.#polyhedra(count) : undefined;
    return [{ ...(await this.#lists('Cells', count)), types, facesOf }];
  }

  /** Since VTK 9.4 the faces are lists of their own. Before, each cell had a run of numbers, or an offset of -1. */
  async #polyhedra(count: number): Promise<cells.CellBlock['facesOf']> {
    if (this.#find('Cells', 'polyhedron_offsets')) {
      const owned = await this.#lists('Cells', count, 'polyhedron_offsets', 'polyhedron_to_faces');
      const faces = await this.#lists('Cells', greatest(owned.items) + 1, 'face_offsets', 'face_connectivity');
      return (cell) => Array.from(cells.listAt(owned, cell), (face) => cells.listAt(faces, face));
    }
    const streams = await this.#lists('Cells', count, 'faceoffsets', 'faces');
    const { ends } = streams;
    for (let cell = 0; cell < count; cell++) if (ends[cell] < 0) ends[cell] = ends[cell - 1] ?? 0;
    return (cell) =>
      cells.facesInStream(cells.listAt(streams, cell), (cause) => errorAt(this.#element.position, cause));
  }
}

function greatest(numbers: NumberArray): number {
  let most = 0;
  for (let i = 0; i < numbers.length; i++) if (numbers[i] > most) most = numbers[i];
  return most;
}
