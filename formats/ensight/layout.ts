// One pass over a geometry or variable file, which notes where the numbers of each part are and steps over them.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import { CellType } from '../grid/cell-shapes.ts';
import { latticeCellDims } from '../grid/lattice.ts';
import { fileStart, quote } from '../io/byte-reader.ts';
import { product } from '../io/file-array.ts';
import type { NumberArray } from '../io/numbers.ts';
import type { DataArray } from '../types.ts';
import type { StepFile } from './case-file.ts';
import { withGoldReader, type GoldEncoding, type GoldPosition, type GoldReader } from './gold-reader.ts';

/** The cell type and the number of nodes, which is 0 if it varies. With `g_` before its name, an element is a ghost. */
export const ELEMENT_TYPES = new Map<string, [type: number, nodes: number]>([
  ['point', [CellType.vertex, 1]],
  ['bar2', [CellType.line, 2]],
  // Its middle node comes second, so it is a polyline as it stands.
  ['bar3', [CellType.polyLine, 3]],
  ['tria3', [CellType.triangle, 3]],
  ['tria6', [CellType.triangle6, 6]],
  ['quad4', [CellType.quad, 4]],
  ['quad8', [CellType.quad8, 8]],
  ['tetra4', [CellType.tetrahedron, 4]],
  ['tetra10', [CellType.tetrahedron10, 10]],
  ['pyramid5', [CellType.pyramid, 5]],
  ['pyramid13', [CellType.pyramid13, 13]],
  ['penta6', [CellType.wedge, 6]],
  ['penta15', [CellType.wedge15, 15]],
  ['hexa8', [CellType.hexahedron, 8]],
  ['hexa20', [CellType.hexahedron20, 20]],
  ['nsided', [CellType.polygon, 0]],
  ['nfaced', [CellType.polyhedron, 0]],
]);

export interface ElementSection {
  /** As the file spells it, in lower case. */
  type: string;
  count: number;
  position: GoldPosition;
}

export interface StructuredBlock {
  kind: 'curvilinear' | 'rectilinear' | 'uniform';
  dims: Vec3;
  /** Where its integers for each node, and for each cell, are. */
  blanking?: GoldPosition;
  ghosts?: GoldPosition;
}

/** The values of a variable for the nodes, the block or one section of elements. */
export interface ValueSection {
  /** Which of the part's nodes or cells they are for. */
  first: number;
  count: number;
  /** `undef` gives first the value that means none, and `partial` lists the tuples that have values. */
  modifier?: string;
  position: GoldPosition;
}

export interface PartLayout {
  number: number;
  name: string;
  nodes: number;
  coordinates?: GoldPosition;
  block?: StructuredBlock;
  elements: ElementSection[];
  variables: (DataArray & { sections: ValueSection[] })[];
}

export const addUp = (counts: NumberArray): number => (counts as Int32Array).reduce((sum, count) => sum + count, 0);

export const countCells = ({ block, elements }: PartLayout): number =>
  block ? product(latticeCellDims(block.dims)) : elements.reduce((sum, { count }) => sum + count, 0);

function scanBlock(reader: GoldReader, part: PartLayout, options: string[]): void {
  const sizes = reader.numbers('int32', 3);
  const range = options.includes('range') ? reader.numbers('int32', 6) : undefined;
  const dims = vec3Of((k) => (range ? range[2 * k + 1] - range[2 * k] + 1 : sizes[k]));
  if (dims.some((side) => side < 0)) throw reader.error(`a block cannot have ${dims.join(' x ')} nodes`);
  const kind = (['rectilinear', 'uniform'] as const).find((name) => options.includes(name)) ?? 'curvilinear';
  part.nodes = product(dims);
  part.coordinates = reader.skip(
    { curvilinear: 3 * part.nodes, rectilinear: dims[0] + dims[1] + dims[2], uniform: 6 }[kind],
  );
  part.block = { kind, dims, blanking: options.includes('iblanked') ? reader.skip(part.nodes) : undefined };
}

function scanElements(reader: GoldReader, type: string, hasIds: boolean): ElementSection {
  const [cellType, nodes] = ELEMENT_TYPES.get(type.replace(/^g_/, '')) ?? [];
  if (nodes === undefined) throw reader.error(`expected "part" or a type of element, but found ${quote(type)}`);
  const count = reader.count('elements');
  if (hasIds) reader.skip(count);
  const { position } = reader;
  const lists = cellType === CellType.polyhedron ? addUp(reader.numbers('int32', count)) : count;
  reader.skip(nodes > 0 ? nodes * count : addUp(reader.numbers('int32', lists)));
  return { type, count, position };
}

export function scanGeometry(file: StepFile): { encoding: GoldEncoding; parts: PartLayout[] } {
  return withGoldReader(fileStart(file.path), undefined, (reader) => {
    reader.seekStep(file);
    if (/^begin\s+time\s+step/i.test(reader.line())) reader.line();
    reader.line();
    // Ids are stored under "ignore" too. Connectivity never refers to them.
    const [hasNodeIds, hasElementIds] = ['node', 'element'].map((what) => {
      const words = reader.keywords();
      if (words[0] !== what) throw reader.error(`this is no EnSight Gold geometry: "${what} id" is missing here`);
      return ['given', 'ignore'].includes(words[2]);
    });
    const parts: PartLayout[] = [];
    for (let words = reader.keywords(); words.length > 0; words = reader.keywords()) {
      const [[keyword], part] = [words, parts.at(-1)];
      if (keyword === 'part') {
        const number = reader.partNumber();
        parts.push({ number, name: reader.line() || `Part ${number}`, nodes: 0, elements: [], variables: [] });
      } else if (keyword === 'extents') reader.skip(6);
      else if (part === undefined) throw reader.error(`expected "part", but found ${quote(keyword)}`);
      else if (keyword === 'coordinates') {
        part.nodes = reader.count('nodes');
        if (hasNodeIds) reader.skip(part.nodes);
        part.coordinates = reader.skip(3 * part.nodes);
      } else if (keyword === 'block') scanBlock(reader, part, words);
      else if (part.block && keyword === 'ghost_flags') part.block.ghosts = reader.skip(countCells(part));
      else if (keyword === 'node_ids' || keyword === 'element_ids')
        reader.skip(keyword === 'node_ids' ? part.nodes : countCells(part));
      else part.elements.push(scanElements(reader, keyword, hasElementIds));
    }
    if (parts.length === 0) throw reader.error('the file is cut off, or has no parts');
    return { encoding: reader.encoding, parts };
  });
}

/** Which cells a section of element values is for. A part may have several sections of one type. */
function findCells(part: PartLayout, type: string, done: ValueSection[]): { first: number; count: number } | undefined {
  if (type === 'block' && part.block) return { first: 0, count: countCells(part) };
  let first = 0;
  for (const { type: own, count } of part.elements) {
    if (own === type && !done.some((section) => section.first === first && section.count === count))
      return { first, count };
    first += count;
  }
  return undefined;
}

/** Adds a variable to each part for which its file has values. */
export function scanVariable(file: StepFile, encoding: GoldEncoding, array: DataArray, parts: PartLayout[]): void {
  const byNumber = new Map(parts.map((part) => [part.number, part]));
  withGoldReader(fileStart(file.path), encoding, (reader) => {
    reader.seekStep(file);
    if (/^begin\s+time\s+step/i.test(reader.line())) reader.line();
    let part: PartLayout | undefined;
    let sections: ValueSection[] = [];
    for (let words = reader.keywords(); words.length > 0; words = reader.keywords()) {
      const [keyword, modifier] = words;
      if (keyword === 'part') {
        const number = reader.partNumber();
        if (!(part = byNumber.get(number))) throw reader.error(`the geometry has no part ${number}`);
        part.variables.push({ ...array, sections: (sections = []) });
        continue;
      }
      const isForNodes = array.on === 'points' && ['coordinates', 'block'].includes(keyword);
      const tuples = part && (isForNodes ? { first: 0, count: part.nodes } : findCells(part, keyword, sections));
      if (!tuples || (array.on === 'points' && !isForNodes)) {
        throw reader.error(`it has values for ${quote(keyword)}, which the geometry does not have here`);
      }
      sections.push({ ...tuples, modifier, position: reader.position });
      const count = modifier === 'partial' ? reader.count('values') : tuples.count;
      reader.skip(count * array.components + (modifier === 'partial' ? count : modifier === 'undef' ? 1 : 0));
    }
  });
}
