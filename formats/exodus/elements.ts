// Exodus II element blocks as VTK cells.
import { InputError } from '../../common/errors.ts';
import { countedLists, evenLists, rebase, type CellRange } from '../grid/array-pieces.ts';
import { CellType } from '../grid/cell-shapes.ts';
import { listAt, type CellBlock } from '../grid/cells.ts';
import { quote } from '../io/byte-reader.ts';
import { readWhole, sliceArray, type FileArray } from '../io/file-array.ts';
import { allocateLike, type NumberArray } from '../io/numbers.ts';
import type { NetCdfFile } from './netcdf.ts';

export interface ElementBlock {
  /** From 1, as in the names of its variables. It is not the block's id. */
  number: number;
  name: string;
  count: number;
  /** Polygons and polyhedra are stored as lists of varying length, and are read whole. */
  isRagged: boolean;
  readCells(range: CellRange): CellBlock;
}

const upTo = (length: number, from = 0): number[] => Array.from({ length }, (_, i) => from + i);

// Exodus lists the upright edges before the top ones, and a hexahedron's centre before the centres of its faces.
const HEXAHEDRON20 = [...upTo(12), ...upTo(4, 16), ...upTo(4, 12)];
const WEDGE15 = [...upTo(9), ...upTo(3, 12), ...upTo(3, 9)];

/** A cell type, and which of the element's nodes it takes. */
type Variant = [type: number, nodes: number[]];

const LINES: Variant[] = [
  [CellType.line3, upTo(3)],
  [CellType.line, upTo(2)],
];
const TRIANGLES: Variant[] = [
  [CellType.triangle7, upTo(7)],
  [CellType.triangle6, upTo(6)],
  [CellType.triangle, upTo(3)],
];
const QUADS: Variant[] = [
  [CellType.quad9, upTo(9)],
  [CellType.quad8, upTo(8)],
  [CellType.quad, upTo(4)],
];

/** By the start of the type's name. An element is the first variant that it has enough nodes for. */
const ELEMENT_TYPES: [RegExp, Variant[]][] = [
  [/^(sph|cir|poi|par|nod)/, [[CellType.vertex, [0]]]],
  [/^(bar|bea|tru|edg|rod|lin|spr|shell_?line)/, LINES],
  [/^tri/, TRIANGLES],
  [/^qua/, QUADS],
  [/^she/, [...QUADS.slice(0, 2), TRIANGLES[1], QUADS[2], TRIANGLES[2], LINES[1]]],
  [
    /^tet/,
    [
      [CellType.tetrahedron10, upTo(10)],
      [CellType.tetrahedron, upTo(4)],
    ],
  ],
  [
    /^pyr/,
    [
      [CellType.pyramid13, upTo(13)],
      [CellType.pyramid, upTo(5)],
    ],
  ],
  [
    /^wed/,
    [
      [CellType.wedge18, [...WEDGE15, 15, 16, 17]],
      [CellType.wedge15, WEDGE15],
      [CellType.wedge, upTo(6)],
    ],
  ],
  [
    /^hex/,
    [
      [CellType.hexahedron27, [...HEXAHEDRON20, 23, 24, 25, 26, 21, 22, 20]],
      [CellType.hexahedron20, HEXAHEDRON20],
      [CellType.hexahedron, upTo(8)],
    ],
  ],
];

function chooseVariant(path: string, typeName: string, width: number, isFlat: boolean): Variant {
  // In two dimensions a shell is a line. The wedges of 20 and 21 nodes order their face nodes in another way.
  const name = isFlat && typeName.startsWith('she') ? 'bar' : typeName;
  const usable = name.startsWith('wed') && width > 18 ? 15 : width;
  const variant = ELEMENT_TYPES.find(([pattern]) => pattern.test(name))?.[1].find(([, { length }]) => length <= usable);
  if (variant) return variant;
  throw new InputError(`${path}: elements of the type ${quote(typeName)} with ${width} nodes are not read`);
}

function pickNodes(stored: NumberArray, width: number, nodes: number[]): NumberArray {
  if (nodes.length === width && nodes.every((node, at) => node === at)) return stored;
  const picked = allocateLike(stored, (stored.length / width) * nodes.length);
  for (let from = 0, to = 0; from < stored.length; from += width)
    for (const node of nodes) picked[to++] = stored[from + node];
  return picked;
}

const readIndices = (array: FileArray): NumberArray => rebase(readWhole(array), 1);

/** Polyhedra name their faces by number, counting through all the face blocks. */
function readPolyhedra(file: NetCdfFile, faceNumbers: FileArray, faceCounts: FileArray): CellBlock {
  const faceBlocks = upTo(file.array('fa_prop1')?.length ?? 0, 1).flatMap((block) => {
    const [nodes, lengths] = [file.array(`fbconn${block}`), file.array(`fbepecnt${block}`)];
    if (nodes === undefined) return [];
    return lengths
      ? countedLists(readIndices(nodes), readWhole(lengths))
      : evenLists(readIndices(nodes), nodes.shape[1]);
  });
  const findFace = (number: number): NumberArray => {
    let index = number;
    for (const faces of faceBlocks) {
      if (index >= 0 && index < faces.ends.length) return listAt(faces, index);
      index -= faces.ends.length;
    }
    throw new InputError(`${file.path}: a polyhedron has the face ${number + 1}, which no face block holds`);
  };
  const cells = countedLists(readIndices(faceNumbers), readWhole(faceCounts));
  return { ...cells, types: CellType.polyhedron, facesOf: (cell) => Array.from(listAt(cells, cell), findFace) };
}

/** A block that is empty in this file has no variables, and is left out. */
export function listElementBlocks(file: NetCdfFile, isFlat: boolean): ElementBlock[] {
  const [ids, names] = [file.array('eb_prop1'), file.strings('eb_names')];
  return Array.from(ids ? readWhole(ids) : []).flatMap((id, index): ElementBlock[] => {
    const number = index + 1;
    const [nodes, faces, lengths] = ['connect', 'facconn', 'ebepecnt'].map((prefix) =>
      file.array(`${prefix}${number}`),
    );
    const block = { number, name: names[index] || `Block ${id}` };
    const ragged = (count: number, readCells: () => CellBlock) => [{ ...block, count, isRagged: true, readCells }];
    if (lengths && faces) return ragged(lengths.length, () => readPolyhedra(file, faces, lengths));
    if (nodes === undefined) return [];
    if (lengths) {
      const read = () => ({ ...countedLists(readIndices(nodes), readWhole(lengths)), types: CellType.polygon });
      return ragged(lengths.length, read);
    }
    const [count, width = 0] = nodes.shape;
    const typeName = file.textAttribute(`connect${number}`, 'elem_type')?.toLowerCase() ?? '';
    const [types, order] = chooseVariant(file.path, typeName, width, isFlat);
    const readCells = (range: CellRange): CellBlock => {
      const stored = readIndices(sliceArray(nodes, range.first * width, range.count * width));
      return { ...evenLists(pickNodes(stored, width, order), order.length), types };
    };
    return [{ ...block, count, isRagged: false, readCells }];
  });
}
