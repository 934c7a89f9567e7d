// What a <Piece> of each kind of VTK XML data set holds.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../io/numbers.ts';
import { errorAt } from '../io/byte-reader.ts';
import { countSamples } from '../writers/volume-writer.ts';
import * as cells from '../grid/cells.ts';
import { CellType } from '../grid/cell-shapes.ts';
import { AXIS_ALIGNED, readAll, type GridPiece, type IndexExtent, type StoredField } from '../grid/dataset.ts';
import { countExtentPoints, curvilinearGeometry, rectilinearGeometry } from '../grid/lattice.ts';
import { withLagrangeLayout } from './lagrange.ts';
import type { XmlStorage } from './xml-data.ts';
import { childNamed, countAttribute, numbersAttribute, type XmlElement } from '../io/xml-tree.ts';

const POLY_SECTIONS = {
  Verts: CellType.polyVertex,
  Lines: CellType.polyLine,
  Polys: CellType.polygon,
  Strips: CellType.triangleStrip,
};

const arraysIn = (section: XmlElement | undefined): XmlElement[] =>
  section?.children.filter(({ name }) => name === 'DataArray' || name === 'Array') ?? [];

/** The attributes of a parallel file's elements. They win over those of its pieces. */
export type ParallelSummary = Partial<Record<'dataset' | 'PointData' | 'CellData', XmlElement['attributes']>>;

export class XmlPiece {
  readonly #element: XmlElement;
  readonly #dataset: XmlElement;
  readonly #storage: XmlStorage;
  readonly #summary: ParallelSummary;
  readonly #version: number;

  constructor(
    root: XmlElement,
    dataset: XmlElement,
    element: XmlElement,
    storage: XmlStorage,
    summary: ParallelSummary = {},
  ) {
    this.#element = element;
    this.#dataset = { ...dataset, attributes: { ...dataset.attributes, ...summary.dataset } };
    this.#storage = storage;
    this.#summary = summary;
    this.#version = Number(root.attributes.version ?? 0);
  }

  open(): GridPiece {
    const kind = this.#dataset.name;
    const fields = [...this.#fields('PointData', 'points'), ...this.#fields('CellData', 'cells')];
    const common = { path: this.#element.position.path, fields };
    const points = () => this.#points(countAttribute(this.#element, 'NumberOfPoints', NaN));
    if (kind === 'PolyData') return { ...common, isPolygonal: true, points, cells: () => this.#polyCells() };
    if (kind === 'UnstructuredGrid') return { ...common, points, cells: () => this.#mixedCells(fields) };
    const extent = this.#extent();
    const dims = countExtentPoints(extent);
    if (kind === 'StructuredGrid')
      return { ...common, ...curvilinearGeometry(dims, () => this.#points(countSamples(dims))) };
    if (kind === 'RectilinearGrid') {
      const axes = () => Promise.all(dims.map((count, axis) => this.#read('Coordinates', axis, count)));
      return { ...common, ...rectilinearGeometry(dims, axes) };
    }
    return {
      ...common,
      extent,
      origin: numbersAttribute(this.#dataset, 'Origin', [0, 0, 0]) as Vec3,
      spacing: numbersAttribute(this.#dataset, 'Spacing', [1, 1, 1]),
      direction: numbersAttribute(this.#dataset, 'Direction', AXIS_ALIGNED),
    };
  }

  #fields(sectionName: 'PointData' | 'CellData', on: StoredField['on']): StoredField[] {
    const section = childNamed(this.#element, sectionName);
    const { PointData, CellData } = this.#summary;
    const active = { ...section?.attributes, ...this.#summary[sectionName] };
    if (PointData?.Scalars ?? CellData?.Scalars) active.Scalars = this.#summary[sectionName]?.Scalars;
    return arraysIn(section).flatMap((element) => {
      const [array, { Name: name = '' }] = [this.#storage.openArray(element), element.attributes];
      const role = name === active.Scalars ? 'scalars' : name === active.Normals ? 'normals' : undefined;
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

  /** An array of a section, by its name or its position. */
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

  async #mixedCells(fields: StoredField[]): Promise<cells.CellBlock[]> {
    const count = countAttribute(this.#element, 'NumberOfCells', NaN);
    const types = await this.#read('Cells', 'types', count);
    const facesOf = types.includes(CellType.polyhedron) ? await this.#polyhedra(count) : undefined;
    const block = { ...(await this.#lists('Cells', count)), types, facesOf };
    return [await withLagrangeLayout(block, fields, this.#version < 2.1)];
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
