import { basename } from 'node:path';
import { expect } from 'chai';
import { transformPoint } from '../../common/geometry.ts';
import { kindOfFile, readCollection } from '../../formats/index.ts';
import { areaOf, expectRefusal, L_SHAPE, read, TRIANGLE, upTo, write } from './files.ts';
import { countOuterTriangles } from './recording-sink.ts';
import { legacyVtk, vti, vtkXml, vtp, vtu } from './writers.ts';

/** Two unit cubes side by side. */
const POINTS = [0, 1, 2].flatMap((x) => [
  [x, 0, 0],
  [x, 1, 0],
  [x, 1, 1],
  [x, 0, 1],
]);
const HEXAHEDRA = [
  [12, ...upTo(8)],
  [12, ...upTo(12).slice(4)],
];
const CUBE_FACES = [
  [0, 3, 2, 1],
  [4, 5, 6, 7],
  [0, 1, 5, 4],
  [1, 2, 6, 5],
  [2, 3, 7, 6],
  [3, 0, 4, 7],
];
const CUBE_STREAM = [6, ...CUBE_FACES.flatMap((face) => [4, ...face])];

const surfaceOf = async (files) => (await read(files)).parts.map((part) => [part.count, areaOf(part)])[0];
const pieceList = (kind, ...names) =>
  vtkXml(() => `<P${kind}>${names.map((name) => `<Piece Source="${name}"/>`).join('')}</P${kind}>`);
const pointValues = (values) => (array) => `<PointData>${array('v', 'Int16', values)}</PointData>`;

describe('VTK XML storage', () => {
  for (const format of ['ascii', 'binary', 'base64', 'raw']) {
    it(`reads ${format} data with every compressor, byte order and header type`, async () => {
      for (const compressor of [undefined, 'ZLib', 'LZ4']) {
        for (const [littleEndian, header] of [
          [true, 'UInt32'],
          [true, 'UInt64'],
          [false, 'UInt32'],
          [false, 'UInt64'],
        ]) {
          const storage = { format, compressor, littleEndian, header };
          const { parts } = await read({ 'a.vtp': vtp(L_SHAPE, { Verts: [upTo(6)] }, undefined, storage) });
          expect(parts[0].at('positions'), JSON.stringify(storage)).to.deep.equal(L_SHAPE);
        }
      }
    });
  }

  it('reads LZMA', async () => {
    const block = Buffer.from('/Td6WFoAAAFpIt42AgAhAQwAAACPmEGcAQADAQIDBADN+zy2AAEYBGvp8KWQQpkNAQAAAAABWVo=', 'base64');
    const data = [Uint32Array.of(1, 4, 0, block.length).buffer, block].map((run) =>
      Buffer.from(run).toString('base64'),
    );
    const body = `<ImageData><Piece Extent="0 1 0 1 0 0"><PointData><DataArray type="UInt8" format="binary">${data.join('')}</DataArray></PointData></Piece></ImageData>`;
    expect((await read({ 'a.vti': vtkXml(() => body, { compressor: 'LZMA' }) })).volume.samples).to.deep.equal([
      1, 2, 3, 4,
    ]);
  });

  it('refuses cuts, counts that the data does not bear out, and deep nesting', async () => {
    const file = (storage) => vtp(TRIANGLE, { Polys: [[0, 1, 2]] }, undefined, storage);
    await expectRefusal({ 'a.vtp': file().subarray(0, -20) }, /cut off/);
    await expectRefusal({ 'a.vtp': file({ format: 'raw' }).subarray(0, -32) }, /cut off/);
    const absurd = file({ format: 'binary', compressor: 'ZLib' })
      .toString()
      .replace('Points="3"', 'Points="3000000000"');
    await expectRefusal({ 'a.vtp': absurd }, /an array has 72 bytes/);
    await expectRefusal({ 'a.vtp': vtkXml(() => '<a>'.repeat(40)) }, /nested more than 32 deep/);
    await expectRefusal(
      {
        'a.vtp': vtp(TRIANGLE, {
          Polys: [
            [0, 1, 2],
            [0, 1, 3],
          ],
        }),
      },
      /cell 1: index 3 is out of range/,
    );
  });
});

describe('VTK surfaces', () => {
  const sections = { Strips: [[0, 1, 2, 3]], Polys: [upTo(6)], Lines: [[0, 1, 2]], Verts: [[5]] };
  const data = (active) => (array) =>
    `<PointData ${active}>${array(
      'flow',
      'Float32',
      upTo(6).map((i) => [3 * i, 4 * i, 0]),
    )}
     ${array(
       'rgb',
       'UInt8',
       upTo(6).map((i) => [i, 2, 3]),
     )}</PointData>
     <CellData>${array('région', 'Int32', [10, 20, 30, 40])}</CellData>`;
  const open = (active, array) => read({ 'a.vtp': vtp(L_SHAPE, sections, data(active)) }, { array });

  it('counts cell data through vertices, lines, polygons and strips', async () => {
    const { parts, chosen } = await open('', 'région');
    expect(chosen).to.equal('région');
    expect(
      parts.map((part) => [part.primitive, part.count, ...new Set(part.at('coords').map(([value]) => value))]),
    ).to.deep.equal([
      ['points', 1, 10],
      ['lines', 2, 20],
      ['triangles', 6, 30, 40],
    ]);
  });

  it('shows the active scalars, a vector by its length, and bytes as colours', async () => {
    expect((await open('')).parts[0].coords).to.equal('none');
    expect((await open('Scalars="flow"')).parts[0].at('coords')).to.deep.equal([[25, 0]]);
    const { parts, chosen } = await open('Scalars="rgb"');
    expect([parts[0].at('colors'), chosen]).to.deep.equal([[[5, 2, 3, 255]], undefined]);
  });

  it('makes a part of each piece, in order', async () => {
    const pieces = { 'p/1.vtp': vtp(TRIANGLE, { Polys: [[0, 1, 2]] }), 'p/0.vtp': vtp(L_SHAPE, { Polys: [upTo(6)] }) };
    const { placements } = await read({ 'a.pvtp': pieceList('PolyData', 'p/0.vtp', 'p/1.vtp'), ...pieces });
    expect(placements.map(({ part }) => areaOf(part))).to.deep.equal([3, 0.5]);
    await expectRefusal({ 'a.pvtp': pieceList('PolyData', 'p/2.vtp') }, /piece "p\/2.vtp" is missing/);
    await expectRefusal({ 'a.pvtp': pieceList('PolyData', 'a.pvtp') }, /calls for PolyData/);
  });

  const secondCubes = {
    hexahedron: [HEXAHEDRA[1]],
    voxel: [[11, 4, 5, 7, 6, 8, 9, 11, 10]],
    'convex point set': [[41, 4, 10, 5, 9, 6, 8, 7, 11]],
    'pair of wedges': [
      [13, 4, 5, 9, 7, 6, 10],
      [13, 4, 9, 8, 7, 10, 11],
    ],
    'wedge and a collapsed hexahedron': [
      [13, 4, 5, 9, 7, 6, 10],
      [12, 4, 9, 8, 8, 7, 10, 11, 11],
    ],
    'trio of pyramids': [
      [14, 4, 5, 6, 7, 8],
      [14, 5, 9, 10, 6, 8],
      [14, 7, 6, 10, 11, 8],
    ],
  };
  for (const [name, cells] of Object.entries(secondCubes)) {
    it(`leaves out the wall between a hexahedron and a ${name}`, async () => {
      expect(await surfaceOf({ 'a.vtu': vtu(POINTS, [HEXAHEDRA[0], ...cells]) })).to.deep.equal([20, 10]);
    });
  }

  it('finds the outside of many tetrahedra around one point', async () => {
    const ring = upTo(100).map((i) => [Math.cos(i / 16), Math.sin(i / 16), 0]);
    const cells = upTo(100).map((i) => [10, 0, 1, 2 + i, 2 + ((i + 1) % 100)]);
    expect((await surfaceOf({ 'a.vtu': vtu([[0, 0, -1], [0, 0, 1], ...ring], cells) }))[0]).to.equal(200);
  });

  it('reads polyhedra in both layouts', async () => {
    const older = (array) => array('faces', 'Int64', CUBE_STREAM) + array('faceoffsets', 'Int64', [-1, 31]);
    const newer = (array) =>
      array('face_connectivity', 'Int64', CUBE_FACES.flat()) +
      array('face_offsets', 'Int64', [4, 8, 12, 16, 20, 24]) +
      array('polyhedron_to_faces', 'Int64', upTo(6)) +
      array('polyhedron_offsets', 'Int64', [0, 6]);
    for (const faces of [older, newer]) {
      expect(await surfaceOf({ 'a.vtu': vtu(POINTS, [HEXAHEDRA[1], [42, ...upTo(8)]], { faces }) })).to.deep.equal([
        20, 10,
      ]);
    }
  });

  it('leaves out the wall between two pieces, but not a piece that is named twice', async () => {
    const cube = (points) => vtu(points, [HEXAHEDRA[0]]);
    const pieces = { 'left.vtu': cube(POINTS.slice(0, 8)), 'right.vtu': cube(POINTS.slice(4)) };
    const count = async (...names) =>
      countOuterTriangles(await read({ 'a.pvtu': pieceList('UnstructuredGrid', ...names), ...pieces }));
    expect([await count('left.vtu', 'right.vtu'), await count('left.vtu', 'left.vtu')]).to.deep.equal([20, 24]);
  });

  it('matches walls whichever way a wedge, a hexahedron or a structured grid is wound', async () => {
    const lattice = (order) =>
      vtkXml((array) => {
        const points = array(
          'p',
          'Float32',
          order.map((point) => POINTS[point]),
        );
        return `<StructuredGrid><Piece Extent="0 1 0 1 0 1"><Points>${points}</Points></Piece></StructuredGrid>`;
      });
    for (const [cell, triangles] of [
      [[13, 4, 5, 9, 7, 6, 10], 16],
      [[13, 7, 6, 10, 4, 5, 9], 16],
      [[12, 8, 9, 10, 11, 4, 5, 6, 7], 20],
    ]) {
      const pieces = { '0.vtu': vtu(POINTS, [HEXAHEDRA[0]]), '1.vtu': vtu(POINTS, [cell]) };
      const result = await read({ 'a.pvtu': pieceList('UnstructuredGrid', '0.vtu', '1.vtu'), ...pieces });
      expect(countOuterTriangles(result)).to.equal(triangles);
    }
    const grids = { '0.vts': lattice([0, 4, 1, 5, 3, 7, 2, 6]), '1.vts': lattice([8, 4, 9, 5, 11, 7, 10, 6]) };
    const result = await read({ 'a.pvts': pieceList('StructuredGrid', '0.vts', '1.vts'), ...grids });
    expect(countOuterTriangles(result)).to.equal(20);
  });

  it('takes the active array of a parallel file from its summary', async () => {
    const summary = '<PPolyData><PCellData Scalars="région"/><Piece Source="0.vtp"/></PPolyData>';
    const { chosen } = await read({
      'a.pvtp': vtkXml(() => summary),
      '0.vtp': vtp(L_SHAPE, sections, data('Scalars="flow"')),
    });
    expect(chosen).to.equal('région');
  });

  it('counts solid cells, and covers their values but for hidden ones', async () => {
    const values = (array) =>
      `<CellData Scalars="v">${array('v', 'Float64', [1e9 + 0.5, -7])}${array('vtkGhostType', 'UInt8', [0, 32])}</CellData>`;
    const { solidCells, covered, parts } = await read({ 'a.vtu': vtu(POINTS, HEXAHEDRA, { data: values }) });
    expect([solidCells, covered, parts[0].at('coords')[0][0]]).to.deep.equal([1, [1e9 + 0.5], 1e9 + 0.5]);
  });

  it('does not ask a file with no points for an array', async () => {
    for (const files of [
      { 'a.vtu': vtkXml(() => '<UnstructuredGrid><Piece NumberOfPoints="0" NumberOfCells="0"/></UnstructuredGrid>') },
      { 'a.vti': vti('0 -1 0 -1 0 -1', () => '') },
    ]) {
      expect((await read(files, { array: 'v' })).parts).to.deep.equal([]);
    }
  });

  it('honours older ghost arrays, and hides the cells of a blanked point', async () => {
    const marked = (section, name, marks) =>
      surfaceOf({
        'a.vtu': vtu(POINTS, HEXAHEDRA, { data: (array) => `<${section}>${array(name, 'UInt8', marks)}</${section}>` }),
      });
    expect(await marked('CellData', 'vtkGhostLevels', [0, 2])).to.deep.equal([10, 5]);
    expect(await marked('CellData', 'avtGhostZones', [0, 4])).to.deep.equal([10, 5]);
    expect(
      await marked(
        'PointData',
        'vtkGhostType',
        upTo(12).map((i) => (i === 11 ? 2 : 1)),
      ),
    ).to.deep.equal([12, 6]);
    const lattice = upTo(12).map((i) => [i % 3, Math.floor(i / 3) % 2, Math.floor(i / 6)]);
    const blanked = legacyVtk(
      'ASCII',
      'STRUCTURED_GRID',
      'EXTENT 4 6 0 1 0 1',
      'POINTS 12 float',
      ['Float32', lattice],
      'BLANKING 12 unsigned_char',
      ['Uint8', upTo(12).map((i) => Number(i !== 11))],
    );
    expect(await surfaceOf({ 'a.vtk': blanked })).to.deep.equal([12, 6]);
  });

  it('lets a ghost cell hide a wall, and a blanked cell bare it', async () => {
    const marked = (flag) =>
      vtu(POINTS, HEXAHEDRA, { data: (array) => `<CellData>${array('vtkGhostType', 'UInt8', [0, flag])}</CellData>` });
    expect(await surfaceOf({ 'a.vtu': marked(1) })).to.deep.equal([10, 5]);
    expect(await surfaceOf({ 'a.vtu': marked(32) })).to.deep.equal([12, 6]);
  });
});

describe('VTK images', () => {
  it('honours extent, origin, spacing and direction', async () => {
    const geometry = 'Origin="10 20 30" Spacing="2 3 4" Direction="0 -1 0 1 0 0 0 0 1"';
    const { volume } = await read({ 'a.vti': vti('-1 0 1 2 0 1', pointValues(upTo(8)), geometry) });
    expect([volume.dims, volume.samples]).to.deep.equal([[2, 2, 2], upTo(8)]);
    expect(transformPoint(volume.matrix, [0, 1, 1])).to.deep.equal([4, 18, 34]);
  });

  it('puts cell values at the centres of their cells', async () => {
    const { volume } = await read({
      'a.vti': vti('0 2 0 1 0 1', (array) => `<CellData>${array('v', 'Float64', [-1, 2])}</CellData>`),
    });
    expect(volume).to.deep.include({ dims: [2, 1, 1], samples: [-1, 2], cellValues: true });
    expect(transformPoint(volume.matrix, [0, 0, 0])).to.deep.equal([0.5, 0.5, 0.5]);
  });

  it('leaves hidden and ghost cells empty, by either kind of ghost array', async () => {
    const samplesOf = async (tag, values, ghostTag, ghostName, marks) => {
      const arrays = (array) => {
        const [own, ghosts] = [array('v', 'Int16', values), array(ghostName, 'UInt8', marks)];
        return tag === ghostTag
          ? `<${tag}>${ghosts}${own}</${tag}>`
          : `<${tag}>${own}</${tag}><${ghostTag}>${ghosts}</${ghostTag}>`;
      };
      const { volume, warnings } = await read({ 'a.vti': vti('0 3 0 0 0 0', arrays) });
      return [...volume.samples, ...warnings.map((warning) => /\d+ hidden cells/.exec(warning)[0])];
    };
    expect(await samplesOf('CellData', [1, 2, 3], 'CellData', 'vtkGhostType', [32, 0, 1])).to.deep.equal([NaN, 2, NaN]);
    expect(await samplesOf('CellData', [1, 2, 3], 'PointData', 'vtkGhostType', [0, 2, 0, 0])).to.deep.equal([
      NaN,
      NaN,
      3,
    ]);
    expect(await samplesOf('PointData', upTo(4), 'CellData', 'vtkGhostLevels', [0, 1, 2])).to.deep.equal([
      0,
      1,
      NaN,
      NaN,
    ]);
    expect(await samplesOf('PointData', upTo(4), 'CellData', 'vtkGhostType', [0, 32, 0])).to.deep.equal([
      0,
      1,
      2,
      3,
      '1 hidden cells',
    ]);
  });

  it("prefers a piece's own cells to its neighbour's ghosts", async () => {
    const piece = (extent, values, marks) =>
      vti(
        extent,
        (array) => `<CellData>${array('v', 'Int16', values)}${array('vtkGhostType', 'UInt8', marks)}</CellData>`,
      );
    const { volume } = await read({
      'a.pvti': vtkXml(() => '<PImageData><Piece Source="0.vti"/><Piece Source="1.vti"/></PImageData>'),
      '0.vti': piece('0 2 0 1 0 1', [1, -1], [0, 1]),
      '1.vti': piece('0 2 0 1 0 1', [-1, 2], [1, 0]),
    });
    expect(volume.samples).to.deep.equal([1, 2]);
  });

  it('takes origin, spacing and the active array from the parallel file', async () => {
    const summary =
      '<PImageData Origin="10 0 0" Spacing="1 1 4"><PPointData Scalars="w"/><Piece Source="0.vti"/></PImageData>';
    const arrays = (array) =>
      `<PointData Scalars="v">${array('v', 'Int16', [0, 1])}${array('w', 'Int16', [5, 9])}</PointData>`;
    const { volume } = await read({
      'a.pvti': vtkXml(() => summary),
      '0.vti': vti('0 0 0 0 0 1', arrays, 'Spacing="1 1 1"'),
    });
    expect([volume.samples, transformPoint(volume.matrix, [0, 0, 1])]).to.deep.equal([
      [5, 9],
      [10, 0, 4],
    ]);
  });

  it('joins pieces that overlap', async () => {
    const { volume } = await read({
      'a.pvti': pieceList('ImageData', 'right.vti', 'left.vti'),
      'left.vti': vti('0 1 0 0 0 1', pointValues([0, 1, 3, 4])),
      'right.vti': vti('1 2 0 0 0 1', pointValues([1, 2, 4, 5])),
    });
    expect([volume.dims, volume.samples]).to.deep.equal([[3, 1, 2], upTo(6)]);
  });
});

for (const encoding of ['ASCII', 'BINARY']) {
  describe(`legacy VTK, ${encoding}`, () => {
    const file = (...parts) => ({ 'a.vtk': legacyVtk(encoding, ...parts) });
    const points = (list) => [`POINTS ${list.length} float`, ['Float32', list]];

    it('reads both layouts of cells', async () => {
      const older = ['POLYGONS 1 7', ['Int32', [6, ...upTo(6)]]];
      const newer = [
        'POLYGONS 2 6',
        'OFFSETS vtktypeint64',
        ['BigInt64', [0, 6]],
        'CONNECTIVITY vtktypeint64',
        ['BigInt64', upTo(6)],
      ];
      for (const cells of [older, newer])
        expect(await surfaceOf(file('POLYDATA', ...points(L_SHAPE), ...cells))).to.deep.equal([4, 3]);
    });

    it('reads unstructured, structured and rectilinear grids', async () => {
      const cells = [
        'CELLS 2 41',
        ['Int32', [8, ...upTo(12).slice(4), 31, ...CUBE_STREAM]],
        'CELL_TYPES 2',
        ['Int32', [12, 42]],
      ];
      expect(await surfaceOf(file('UNSTRUCTURED_GRID', ...points(POINTS), ...cells))).to.deep.equal([20, 10]);
      const lattice = upTo(12).map((i) => [i % 3, Math.floor(i / 3) % 2, Math.floor(i / 6)]);
      expect(await surfaceOf(file('STRUCTURED_GRID', 'DIMENSIONS 3 2 2', ...points(lattice)))).to.deep.equal([20, 10]);
      const axes = Object.entries({ X: [0, 1, 3], Y: [0, 2], Z: [5] }).flatMap(([name, at]) => [
        `${name}_COORDINATES ${at.length} float`,
        ['Float32', at],
      ]);
      expect(await surfaceOf(file('RECTILINEAR_GRID', 'DIMENSIONS 3 2 1', ...axes))).to.deep.equal([4, 6]);
    });

    it('lists attributes and fields, past metadata and lookup tables', async () => {
      const files = file(
        'POLYDATA',
        'FIELD FieldData 1',
        'TIME 1 1 double',
        ['Float64', [1]],
        ...points(TRIANGLE),
        'METADATA\nCOMPONENT_NAMES\n\ny\n\nINFORMATION 0\n',
        'POINT_DATA 3',
        'SCALARS air%20speed double',
        'LOOKUP_TABLE mine',
        ['Float64', [7, 8, 9]],
        'LOOKUP_TABLE mine 1',
        ['Uint8', [1, 1, 1, 1]],
        'NORMALS n float',
        ['Float32', TRIANGLE],
        'FIELD FieldData 1',
        'id 1 3 int',
        ['Int32', [4, 5, 6]],
      );
      const { arrays, chosen, parts } = await read(files);
      expect([arrays.map(({ name }) => name), chosen]).to.deep.equal([['air speed', 'n', 'id'], 'air speed']);
      expect(parts[0].at('normals')).to.deep.equal(TRIANGLE);
      expect((await read(files, { array: 'id' })).parts[0].at('coords')[2]).to.deep.equal([6, 0]);
    });

    it('reads colour scalars', async () => {
      const color = ['Uint8', encoding === 'ASCII' ? [1, 0.2, 0] : [255, 51, 0]];
      const { parts } = await read(
        file('POLYDATA', ...points([[0, 0, 0]]), 'POINT_DATA 1', 'COLOR_SCALARS c 3', color),
      );
      expect(parts[0].at('colors')).to.deep.equal([[255, 51, 0, 255]]);
    });

    it('takes structured points for a volume', async () => {
      const files = file(
        'STRUCTURED_POINTS',
        'DIMENSIONS 2 2 1',
        'ASPECT_RATIO 2 3 0',
        'ORIGIN 1 1 1',
        'POINT_DATA 4',
        'SCALARS v short 1',
        'LOOKUP_TABLE default',
        ['Int16', [2570, -2, 3, 4]],
      );
      const { volume } = await read(files);
      expect([volume.samples, transformPoint(volume.matrix, [1, 1, 0])]).to.deep.equal([
        [2570, -2, 3, 4],
        [3, 4, 1],
      ]);
      expect([await kindOfFile(write(files)), await kindOfFile(write(file('POLYDATA')))]).to.deep.equal([
        'volume',
        'model',
      ]);
    });

    it('refuses counts that the file does not bear out', async () => {
      await expectRefusal(
        file('POLYDATA', 'POINTS 3000000000 float', ['Float32', TRIANGLE]),
        /9000000000 values cannot fit/,
      );
      await expectRefusal(
        file('POLYDATA', ...points(TRIANGLE), 'POLYGONS 2 4', ['Int32', [3, 0, 1, 2]]),
        /do not make 2 cells/,
      );
    });
  });
}

describe('ParaView collections', () => {
  it('groups files by time, in order', async () => {
    const entries = [
      [1.5, '&#233;&amp;é'],
      [0.25, 'a'],
      [0.25, 'b'],
    ].map(([time, name]) => `<DataSet timestep="${time}" file="run/${name}.vtp"/>`);
    const path = write({
      'a.pvd': vtkXml(() => `<Collection>${entries.join('')}</Collection>`),
      'run/a.vtp': '',
      'run/b.vtp': '',
      'run/é&é.vtp': '',
    });
    const steps = (await readCollection(path)).map(({ time, files }) => [time, ...files.map((file) => basename(file))]);
    expect(steps).to.deep.equal([
      [0.25, 'a.vtp', 'b.vtp'],
      [1.5, 'é&é.vtp'],
    ]);
  });
});
