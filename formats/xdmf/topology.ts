// XDMF's unstructured topologies as VTK cells. The nodes are in VTK's order, but the codes differ.
import { InputError } from '../../common/errors.ts';
import { CellType } from '../grid/cell-shapes.ts';
import { facesInStream, listAt, type CellBlock } from '../grid/cells.ts';
import { quote } from '../io/byte-reader.ts';
import type { NumberArray } from '../io/numbers.ts';

/** The name, the code in a mixed topology, the cell type, and the number of nodes, which is 0 if it varies. */
const TOPOLOGIES: [RegExp, number, number, number][] = [
  [/^polyvertex$/, 1, CellType.polyVertex, 0],
  [/^polyline$/, 2, CellType.polyLine, 0],
  [/^polygon$/, 3, CellType.polygon, 0],
  [/^triangle$/, 4, CellType.triangle, 3],
  [/^quadrilateral$/, 5, CellType.quad, 4],
  [/^tetrahedron$/, 6, CellType.tetrahedron, 4],
  [/^pyramid$/, 7, CellType.pyramid, 5],
  [/^wedge$/, 8, CellType.wedge, 6],
  [/^hexahedron$/, 9, CellType.hexahedron, 8],
  [/^edge_3$/, 34, CellType.line3, 3],
  [/^quad(rilateral)?_9$/, 35, CellType.quad9, 9],
  [/^tri(angle)?_6$/, 36, CellType.triangle6, 6],
  [/^quad(rilateral)?_8$/, 37, CellType.quad8, 8],
  [/^tet(rahedron)?_10$/, 38, CellType.tetrahedron10, 10],
  [/^pyramid_13$/, 39, CellType.pyramid13, 13],
  [/^wedge_15$/, 40, CellType.wedge15, 15],
  [/^wedge_18$/, 41, CellType.wedge18, 18],
  [/^hex(ahedron)?_20$/, 48, CellType.hexahedron20, 20],
  [/^hex(ahedron)?_24$/, 49, CellType.hexahedron24, 24],
  [/^hex(ahedron)?_27$/, 50, CellType.hexahedron27, 27],
];
const POLYHEDRON_CODE = 16;
const BY_CODE = new Map(TOPOLOGIES.map(([, code, type, nodes]) => [code, { type, nodes }]));

export function findTopology(path: string, name: string): { type: number; nodes: number } {
  const found = TOPOLOGIES.find(([pattern]) => pattern.test(name));
  if (found === undefined) throw new InputError(`${path}: the topology ${quote(name)} is not read`);
  return { type: found[2], nodes: found[3] };
}

/**
 * Unpacks a mixed topology in place. Each cell is a code, a count of nodes if that varies, and the nodes. A polyhedron
 * has a count of faces instead, and then each face's count and nodes.
 */
export function unpackMixed(path: string, stream: NumberArray, base: number): CellBlock {
  const [ends, types] = [new Uint32Array(stream.length >> 1), new Uint8Array(stream.length >> 1)];
  const error = (cause: string) => new InputError(`${path}: cell ${count} of a mixed topology: ${cause}`);
  let [from, to, count] = [0, 0, 0];
  const copy = (length: number, subtract: number): void => {
    if (!(length >= 0 && from + length <= stream.length)) throw error('it is cut off');
    for (let k = 0; k < length; k++) stream[to++] = stream[from++] - subtract;
  };
  for (; from < stream.length; ends[count++] = to) {
    const code = stream[from++];
    const known = BY_CODE.get(code);
    if (known) copy(known.nodes || stream[from++], base);
    else if (code !== POLYHEDRON_CODE) throw error(`the code ${code} is not read`);
    else {
      copy(1, 0);
      for (let faces = stream[to - 1]; faces > 0; faces--) {
        copy(1, 0);
        copy(stream[to - 1], base);
      }
    }
    types[count] = known?.type ?? CellType.polyhedron;
  }
  const lists = { items: stream.subarray(0, to), ends: ends.subarray(0, count) };
  return { ...lists, types: types.subarray(0, count), facesOf: (cell) => facesInStream(listAt(lists, cell), error) };
}
