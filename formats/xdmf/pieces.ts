// Opens one uniform grid of an XDMF file. Dimensions, origins and spacings run z, y, x there.
import { InputError } from '../../common/errors.ts';
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import { evenLists, partialPiece, rebase, toStoredField, wholePiece } from '../grid/array-pieces.ts';
import type { ArrayField, CellRange } from '../grid/array-pieces.ts';
import { CellType } from '../grid/cell-shapes.ts';
import { AXIS_ALIGNED, type GridPiece } from '../grid/dataset.ts';
import { curvilinearGeometry, latticeCellDims, rectilinearGeometry } from '../grid/lattice.ts';
import { quote } from '../io/byte-reader.ts';
import { interleave, product, readWhole, sliceArray, type FileArray, type ShapedArray } from '../io/file-array.ts';
import type { SideFiles } from '../io/side-files.ts';
import { openItem, type DataItem } from './data-items.ts';
import type { XdmfGrid } from './grids.ts';
import { findTopology, unpackMixed } from './topology.ts';

export const isImageGrid = ({ topology }: XdmfGrid): boolean => /^[23]dcorectmesh$/.test(topology.type);
const isStructured = ({ topology }: XdmfGrid): boolean => /^[23]d(corect|rect|s)mesh$/.test(topology.type);

export class XdmfGridReader {
  readonly #path: string;
  readonly #grid: XdmfGrid;
  readonly #sideFiles: SideFiles;

  constructor(path: string, grid: XdmfGrid, sideFiles: SideFiles) {
    this.#path = path;
    this.#grid = grid;
    this.#sideFiles = sideFiles;
  }

  /** The number of cells, if any range of them can be read without the others. */
  async countDivisibleCells(): Promise<number | undefined> {
    const { type, items } = this.#grid.topology;
    if (isStructured(this.#grid) || type === 'mixed' || items.length === 0 || items[0].kind === 'text')
      return undefined;
    const [nodes] = await this.#open(items);
    return Math.floor(nodes.length / this.#countNodesPerCell(nodes));
  }

  async open(range?: CellRange): Promise<GridPiece> {
    const piece = await (isStructured(this.#grid) ? this.#openStructured() : this.#openUnstructured(range));
    return { ...piece, part: this.#grid.part };
  }

  #open(items: DataItem[]): Promise<ShapedArray[]> {
    return Promise.all(items.map((item) => openItem(item, this.#sideFiles)));
  }

  #geometryError(): InputError {
    const { topology, geometry } = this.#grid;
    const what = `the geometry ${quote(geometry.type)} with ${geometry.items.length} items`;
    return new InputError(`${this.#path}: ${what} is not read for the topology ${quote(topology.type)}`);
  }

  async #openPoints(): Promise<FileArray> {
    const { type, items } = this.#grid.geometry;
    const arrays = await this.#open(items);
    if (type === 'xyz' && arrays.length > 0 && arrays[0].length % 3 === 0) return arrays[0];
    if (type === 'xy' && arrays.length > 0) return interleave(arrays.slice(0, 1), 3, 2);
    if (/^x_y(_z)?$/.test(type) && arrays.length === type.split('_').length) return interleave(arrays, 3);
    throw this.#geometryError();
  }

  /** The number of cells of a mixed topology is not known until it is read, so there the array's shape decides. */
  async #openFields(tuples: { points: number; cells?: number }): Promise<ArrayField[]> {
    const arrays = await this.#open(this.#grid.attributes.map(({ item }) => item));
    return this.#grid.attributes.map(({ name, on, isActive, isVector }, index) => {
      const { shape, length } = arrays[index];
      const ratio = length / (tuples[on] ?? NaN);
      const components = (Number.isInteger(ratio) ? ratio : product(shape.slice(1))) || 1;
      const field = { name, on, role: isActive ? ('scalars' as const) : undefined };
      if (isVector && components === 2) return { ...field, components: 3, values: interleave([arrays[index]], 3, 2) };
      return { ...field, components, values: arrays[index] };
    });
  }

  async #openStructured(): Promise<GridPiece> {
    const { topology, geometry } = this.#grid;
    const rank = topology.dims.length;
    if (rank !== 2 && rank !== 3) throw new InputError(`${this.#path}: a structured topology needs 2 or 3 Dimensions`);
    const dims = vec3Of((k) => topology.dims[rank - 1 - k] ?? 1);
    const fields = await this.#openFields({ points: product(dims), cells: product(latticeCellDims(dims)) });
    const common = { path: this.#path, fields: fields.map(toStoredField) };
    if (topology.type.endsWith('dsmesh')) {
      const points = sliceArray(await this.#openPoints(), 0, 3 * product(dims));
      return { ...common, ...curvilinearGeometry(dims, async () => readWhole(points)) };
    }
    const arrays = await this.#open(geometry.items);
    if (/^vxvy(vz)?$/.test(geometry.type) && arrays.length >= geometry.type.length / 2) {
      const readAxis = (count: number, k: number) =>
        k < arrays.length ? readWhole(sliceArray(arrays[k], 0, count)) : new Float32Array(count);
      return { ...common, ...rectilinearGeometry(dims, async () => dims.map(readAxis)) };
    }
    if (!/^origin_dxdy(dz)?$/.test(geometry.type) || arrays.length < 2 || arrays.some(({ length }) => length > 3)) {
      throw this.#geometryError();
    }
    const [origin, spacing] = arrays.map((array) => [...readWhole(array).toReversed(), 0, 0, 0].slice(0, 3) as Vec3);
    const extent = { first: vec3Of(() => 0), last: vec3Of((k) => dims[k] - 1) };
    return { ...common, extent, origin, spacing, direction: AXIS_ALIGNED };
  }

  #countNodesPerCell({ shape, length }: ShapedArray): number {
    const { type: name, nodesPerCell, dims } = this.#grid.topology;
    const { type, nodes } = findTopology(this.#path, name);
    const implied = shape.length > 1 ? shape[shape.length - 1] : dims.length > 0 ? Math.floor(length / dims[0]) : 0;
    return nodes || nodesPerCell || implied || (type === CellType.polyLine ? 2 : 1);
  }

  async #openUnstructured(range: CellRange | undefined): Promise<GridPiece> {
    const [path, { type, items, base }] = [this.#path, this.#grid.topology];
    const [points, [nodes]] = [await this.#openPoints(), await this.#open(items)];
    const pointCount = points.length / 3;
    if (nodes === undefined) {
      // Particles need no list of their points.
      if (type !== 'polyvertex') throw new InputError(`${path}: the topology ${quote(type)} has no <DataItem>`);
      const fields = await this.#openFields({ points: pointCount, cells: pointCount });
      return wholePiece({ path, points, cells: () => [], fields: fields.map((field) => ({ ...field, on: 'points' })) });
    }
    if (type === 'mixed') {
      const fields = await this.#openFields({ points: pointCount, cells: this.#grid.topology.dims[0] });
      return wholePiece({ path, points, fields, cells: () => [unpackMixed(path, readWhole(nodes), base)] });
    }
    const [width, { type: types }] = [this.#countNodesPerCell(nodes), findTopology(path, type)];
    if (nodes.length % width !== 0)
      throw new InputError(`${nodes.label} has ${nodes.length} values, which make no whole cells of ${width}`);
    const { first = 0, count = nodes.length / width } = range ?? {};
    const cells = () => [
      { ...evenLists(rebase(readWhole(sliceArray(nodes, first * width, count * width)), base), width), types },
    ];
    const fields = await this.#openFields({ points: pointCount, cells: nodes.length / width });
    if (range === undefined) return wholePiece({ path, points, cells, fields });
    const inRange = (field: ArrayField) => sliceArray(field.values, first * field.components, count * field.components);
    return partialPiece({
      path,
      points,
      cells,
      fields: fields.map((field) => (field.on === 'cells' ? { ...field, values: inRange(field) } : field)),
    });
  }
}
