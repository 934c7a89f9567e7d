import { expect } from 'chai';
import { cross, dot } from '../../common/geometry.ts';
import { findCellShape } from '../../formats/grid/cell-shapes.ts';
import { areaOf, expectRefusal, read, upTo } from './files.ts';
import { vtu } from './writers.ts';

/** Each word is a node, and its digits are the node's place on a lattice. They are in the order of VTK's own cells. */
const nodes = (words) => words.split(' ').map((word) => word.split('').map(Number));

const HEXAHEDRON20 = '000 200 220 020 002 202 222 022 100 210 120 010 102 212 122 012 001 201 221 021';
const HEXAHEDRON27 = `${HEXAHEDRON20} 011 211 101 121 110 112 111`;
const WEDGE15 = '000 200 020 002 202 022 100 110 010 102 112 012 001 201 021';
const TETRAHEDRON20 = '000 300 030 003 100 200 210 120 020 010 001 002 201 102 021 012 101 111 011 110';

/** The type, the nodes, how many of them lie on the surface, the triangles there, and the volume. */
const SOLIDS = [
  [24, '000 200 020 002 100 110 010 001 101 011', 10, 16, 8 / 6],
  [25, HEXAHEDRON20, 20, 36, 8],
  [29, HEXAHEDRON27, 26, 48, 8],
  [72, HEXAHEDRON27, 26, 48, 8],
  [26, WEDGE15, 15, 26, 4],
  [32, `${WEDGE15} 101 111 011`, 18, 32, 4],
  [27, '000 400 440 040 222 200 420 240 020 111 311 331 131', 13, 22, 32 / 3],
  [71, TETRAHEDRON20, 20, 36, 27 / 6],
];

const inVersion = (version, file) => ({ 'a.vtu': `${file}`.replace('<VTKFile', `<VTKFile version="${version}"`) });
const oneCell = (type, points, options) => vtu(points, [[type, ...points.keys()]], options);

/** By the divergence theorem, so it is right only if the triangles close the cell and are all wound outwards. */
function enclosedVolume(part) {
  const corners = part.at('positions');
  const terms = upTo(part.count).map((i) => dot(corners[3 * i], cross(corners[3 * i + 1], corners[3 * i + 2])) / 6);
  return terms.reduce((sum, term) => sum + term);
}

describe('higher-order cells', () => {
  for (const [type, words, onSurface, triangles, volume] of SOLIDS) {
    it(`draws the solid of type ${type} through all the nodes of its faces`, async () => {
      const points = nodes(words).map(([x, y, z]) => [x + 1, y + 2, z + 3]);
      const [part] = (await read(inVersion('2.2', oneCell(type, points)))).parts;
      expect([new Set(part.indices).size, part.count]).to.deep.equal([onSurface, triangles]);
      expect(enclosedVolume(part)).to.be.closeTo(volume, 1e-6);
    });
  }

  it('reads the edge order of a Lagrange hexahedron from before VTK 9', async () => {
    const [part] = (await read(inVersion('1.0', oneCell(72, nodes(HEXAHEDRON27.replace('221 021', '021 221')))))).parts;
    expect(areaOf(part)).to.be.closeTo(24, 1e-6);
  });

  it('draws curves, triangles and quads through their inner nodes', async () => {
    const open = async (type, words, options) =>
      (await read({ 'a.vtu': oneCell(type, nodes(words), options) })).parts[0];
    expect((await open(35, '000 300 110 210')).indices).to.deep.equal([0, 2, 2, 3, 3, 1]);
    const data = (array) => `<CellData>${array('HigherOrderDegrees', 'Float32', [[3, 1, 0]])}</CellData>`;
    for (const [part, triangles, area] of [
      [await open(28, '000 200 220 020 100 210 120 010 110'), 8, 4],
      [await open(34, '000 600 060 300 330 030 220'), 6, 18],
      [await open(69, '000 400 040 100 200 300 310 220 130 030 020 010 110 210 120'), 16, 8],
      [await open(70, '000 300 310 010 100 200 110 210', { data }), 6, 3],
    ]) {
      expect([part.count, areaOf(part)]).to.deep.equal([triangles, area]);
    }
  });

  it('matches the face of a quadratic cell with that of a linear one', async () => {
    const points = nodes(`${HEXAHEDRON20} 004 204 224 024`);
    const cells = [
      [25, ...upTo(20)],
      [12, 4, 5, 6, 7, 20, 21, 22, 23],
    ];
    expect(areaOf((await read({ 'a.vtu': vtu(points, cells) })).parts[0])).to.equal(40);
  });

  it('refuses a number of nodes that the type cannot have', async () => {
    expect(findCellShape(71, 11)).to.equal(undefined);
    await expectRefusal({ 'a.vtu': oneCell(25, nodes(WEDGE15)) }, /cell type 25 cannot have 15 points/);
  });
});
