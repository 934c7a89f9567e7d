import { expect } from 'chai';
import { transformPoint } from '../../common/geometry.ts';
import { bytes, expectRefusal, pack, read, upTo } from './files.ts';
import { partPaths, shownValues, timesOf, totalArea } from './grid-checks.ts';
import { column, CUBE_FACES, CUBE_POINTS, CUBES, fromOne, hdf5, hdfItem, xdmf, xmlItem } from './grid-writers.ts';
import { countOuterTriangles } from './recording-sink.ts';

const GEOMETRY = `<Geometry GeometryType="XYZ">${xmlItem(CUBE_POINTS)}</Geometry>`;
const hexahedra = (cells) => `<Topology TopologyType="Hexahedron">${xmlItem(cells, 'Int')}</Topology>`;
const onCells = (item, name = 'c') => `<Attribute Name="${name}" Center="Cell">${item}</Attribute>`;
const grid = (body, attributes = '') => `<Grid ${attributes}>${body}</Grid>`;
const series = (...steps) => grid(steps.join(''), 'GridType="Collection" CollectionType="Temporal"');
const open = (text, files = {}, options = { array: 'c' }) => read({ 'a.xmf': text, ...files }, options);

describe('XDMF', () => {
  it('lets steps borrow a mesh by XPath, by position or by reference, and draws it once', async () => {
    const mesh = grid(hexahedra(CUBES) + GEOMETRY, 'Name="mesh"');
    for (const borrowed of [
      `<n:include xpointer="xpointer(//Grid[@Name=&quot;mesh&quot;]/*[self::Topology or self::Geometry])"/>`,
      '<xi:include xpointer="element(/1/1/1/1)"/><xi:include xpointer="element(/1/1/1/2)"/>',
      '<Topology Reference="/Xdmf/Domain/Grid[1]/Topology"/><Geometry Reference="XML">//Grid[1]/Geometry</Geometry>',
    ]) {
      const steps = [1, 2].map((step) => grid(`${borrowed}<Time Value="${step / 4}"/>${onCells(xmlItem([step, 9]))}`));
      const text = xdmf(mesh, series(...steps));
      expect(await timesOf({ 'a.xmf': text })).to.deep.equal([0.25, 0.5]);
      const result = await open(text, {}, { array: 'c', step: 1 });
      expect([totalArea(result), shownValues(result), partPaths(result)]).to.deep.equal([10, [[2, 9]], ['']]);
    }
  });

  it('takes times from a list, and steps from other files', async () => {
    const files = Object.fromEntries(
      CUBES.map((cube, step) => [`${step}.xmf`, xdmf(grid(hexahedra([cube]) + GEOMETRY + onCells(xmlItem([step]))))]),
    );
    const includes = [0, 1].map((step) => `<xi:include href="${step}.xmf" xpointer="xpointer(//Xdmf/Domain/Grid)"/>`);
    const text = xdmf(series(`<Time TimeType="List">${xmlItem([3, 4.5])}</Time>`, ...includes));
    expect(await timesOf({ 'a.xmf': text, ...files })).to.deep.equal([3, 4.5]);
    expect(shownValues(await open(text, files, { array: 'c', step: 1 }))).to.deep.equal([[1]]);
  });

  it('reads hyperslabs, joined components, binary files and entities', async () => {
    const slab = (rows) =>
      `<DataItem ItemType="HyperSlab">${xmlItem(rows, 'Int')}${hdfItem('&data;:/table')}</DataItem>`;
    const binary =
      '<DataItem Format="Binary" Endian="Big" Seek="3" NumberType="Int" Precision="2" Dimensions="2">a.bin</DataItem>';
    const files = {
      'a.h5': hdf5({
        table: [
          [0, 1, 2],
          [3, 4, 5],
        ],
      }),
      'a.bin': bytes('abc', pack('Int16', [-1, 300], false)),
    };
    for (const [item, values] of [
      [hdfItem('a.h5:/table|1 1:1 1:1 2:2 3'), [4, 5]],
      [
        slab([
          [0, 2],
          [1, 1],
          [2, 1],
        ]),
        [2, 5],
      ],
      [
        slab([
          [1, 0],
          [1, 2],
          [1, 2],
        ]),
        [3, 5],
      ],
      [`<DataItem ItemType="Function" Function="JOIN($0, $1)">${xmlItem([3, 0])}${xmlItem([4, 1])}</DataItem>`, [1, 5]],
      [
        `<DataItem ItemType="Function" Function="JOIN($0, $1, 0*$1)">${xmlItem([3, 0])}${xmlItem([4, 1])}</DataItem>`,
        [1, 5],
      ],
      [binary, [-1, 300]],
    ]) {
      const text = xdmf(grid(hexahedra(CUBES) + GEOMETRY + onCells(item)));
      const declared = text.replace('<Xdmf', '<!DOCTYPE Xdmf SYSTEM "Xdmf.dtd" [\n<!ENTITY data "a.h5">\n]>\n<Xdmf');
      expect(shownValues(await open(declared, files))).to.deep.equal([values]);
    }
  });

  it('reads a mixed topology that counts from 1, in any letter case', async () => {
    const [faces, [, cube]] = [fromOne(CUBE_FACES).flatMap((face) => [4, ...face]), fromOne(CUBES)];
    const topology = `<Topology Type="Mixed" BaseOffset="1">${xmlItem([2, 3, 1, 5, 9, 16, 6, ...faces, 9, ...cube], 'Int')}</Topology>`;
    const geometry = `<Geometry Type="X_Y_Z">${[0, 1, 2].map((axis) => xmlItem(column(CUBE_POINTS, axis))).join('')}</Geometry>`;
    const text = xdmf(grid(topology + geometry + onCells(xmlItem([7, 8, 9]))));
    for (const spelt of [text, text.toLowerCase()]) {
      const result = await open(spelt);
      expect([totalArea(result), shownValues(result)]).to.deep.equal([10, [[7], [8, 9]]]);
    }
  });

  it('reads structured grids, whose dimensions, origin and spacing run z, y, x', async () => {
    const structured = (type, geometry, ...items) =>
      xdmf(
        grid(
          `<Topology TopologyType="${type}" Dimensions="2 2 3"/><Geometry Type="${geometry}">${items.map((values) => xmlItem(values)).join('')}</Geometry><Attribute Name="c">${xmlItem(upTo(12))}</Attribute>`,
        ),
      );
    const { volume } = await open(structured('3DCoRectMesh', 'ORIGIN_DXDYDZ', [30, 20, 10], [3, 2, 1]));
    expect([volume.dims, transformPoint(volume.matrix, [1, 1, 1])]).to.deep.equal([
      [3, 2, 2],
      [11, 22, 33],
    ]);
    expect(totalArea(await open(structured('3DRectMesh', 'VXVYVZ', [0, 1, 3], [0, 1], [0, 2])))).to.equal(22);
    const points = upTo(12).map((i) => [i % 3, Math.floor(i / 3) % 2, Math.floor(i / 6)]);
    expect(totalArea(await open(structured('3DSMesh', 'XYZ', points)))).to.equal(10);
  });

  it('makes parts of named grids, and joins the ranks of a spatial collection', async () => {
    const spatial = (...names) =>
      open(
        xdmf(
          grid(
            names.map((name, k) => grid(hexahedra([CUBES[k]]) + GEOMETRY, `Name="${name}"`)).join(''),
            'GridType="Collection"',
          ),
        ),
        {},
        {},
      );
    expect(partPaths(await spatial('rock', 'sand'))).to.deep.equal(['rock', 'sand']);
    expect(countOuterTriangles(await spatial('proc0', 'proc1'))).to.equal(20);
  });

  it('warns of an array that it leaves out, and refuses the rest by name', async () => {
    const sum = `<DataItem ItemType="Function" Function="$0 + $0">${xmlItem([1, 2])}</DataItem>`;
    const { warnings } = await open(xdmf(grid(hexahedra(CUBES) + GEOMETRY + onCells(sum))), {}, {});
    expect(warnings.join()).to.match(/function "\$0 \+ \$0" is not read, so the array "c" is left out/);
    const refuse = (body, cause, files) =>
      expectRefusal({ 'a.xmf': xdmf(grid(body)), ...files }, cause, { array: 'c' });
    await refuse(
      hexahedra(CUBES).replace('Hexahedron', 'Hexahedron_64') + GEOMETRY,
      /topology "hexahedron_64" is not read/,
    );
    await refuse(`<Topology Reference="//Topology"/>${GEOMETRY}`, /form a cycle/);
    await refuse(hexahedra(CUBES) + GEOMETRY + onCells(xmlItem([1, 2, 3])), /has 3 values, but the grid calls for 2/);
    await refuse(hexahedra(CUBES) + GEOMETRY + onCells(hdfItem('a.h5:/c|1:1:2:2')), /hyperslab does not fit/, {
      'a.h5': hdf5({ c: [1, 2] }),
    });
  });
});
