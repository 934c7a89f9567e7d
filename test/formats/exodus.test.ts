import { expect } from 'chai';
import { PIECE_CELLS_MAX } from '../../formats/grid/array-pieces.ts';
import { dropRepeatedSets, listPieces } from '../../formats/index.ts';
import { expectRefusal, read, upTo, write } from './files.ts';
import { arrayNames, partPaths, shownValues, timesOf, totalArea } from './grid-checks.ts';
import { column, CUBE_FACES, CUBE_POINTS, CUBES, exodus, fromOne, netcdf } from './grid-writers.ts';
import { countOuterTriangles, record } from './recording-sink.ts';

const atSteps = (make) => [make(0), make(1)];
const RESULTS = {
  eb_names: ['left', '', ''],
  time_whole: [0.5, 1.5],
  name_nod_var: ['VX', 'VY', 'VZ'],
  vals_nod_var1: atSteps((step) => Array(12).fill(3 * step)),
  vals_nod_var2: atSteps((step) => Array(12).fill(4 * step)),
  vals_nod_var3: atSteps(() => Array(12).fill(0)),
  name_elem_var: ['stress_xx', 'stress_xy', 'stress_yy'],
  vals_elem_var1eb3: atSteps((step) => [7 + step]),
  vals_elem_var2eb3: atSteps(() => [0]),
  vals_elem_var3eb3: atSteps(() => [0]),
};
const BLOCKS = [
  ['hex', [CUBES[0]]],
  ['NULL', []],
  ['HEX8', [CUBES[1]]],
];

describe('Exodus II', () => {
  for (const [name, version] of Object.entries({ classic: 1, '64-bit offset': 2, 'CDF-5': 5, 'netCDF-4': 4 })) {
    it(`reads blocks, steps and vectors from ${name}`, async () => {
      const files = { 'a.exo': exodus(CUBE_POINTS, BLOCKS, RESULTS, version) };
      expect(await timesOf(files)).to.deep.equal([0.5, 1.5]);
      const result = await read(files, { step: 1, array: 'V' });
      expect([partPaths(result), shownValues(result), totalArea(result)]).to.deep.equal([
        ['left', 'Block 30'],
        [[5], [5]],
        12,
      ]);
      expect(arrayNames(result)).to.deep.equal([
        'V:3',
        'VX:1',
        'VY:1',
        'VZ:1',
        'stress_xx:1',
        'stress_xy:1',
        'stress_yy:1',
      ]);
      expect(shownValues(await read(files, { step: 1, array: 'stress_xx' }))).to.deep.equal([[], [8]]);
    });
  }

  it('reads the older layout, with one array of coordinates and one of values, in two dimensions', async () => {
    const variables = {
      coord: [
        [0, 2, 2, 0],
        [0, 0, 1, 1],
      ],
      eb_prop1: [1],
      connect1: [[1, 2, 3, 4]],
      time_whole: [0],
      name_nod_var: ['a', 'b'],
      vals_nod_var: [[upTo(4), [5, 6, 7, 8]]],
    };
    const result = await read({ 'a.ex2': netcdf(variables, { connect1: 'QUAD' }) }, { array: 'b' });
    expect([totalArea(result), shownValues(result)]).to.deep.equal([2, [[5, 6, 7, 8]]]);
  });

  it('puts the nodes of HEX20, HEX27 and WEDGE15 in order', async () => {
    const hex20 = '000 200 220 020 002 202 222 022 100 210 120 010 001 201 221 021 102 212 122 012';
    for (const [type, words, area] of [
      ['HEX20', hex20, 24],
      ['hex27', `${hex20} 111 110 112 011 211 101 121`, 24],
      ['WEDGE', '000 200 020 002 202 022 100 110 010 001 201 021 102 112 012', 12 + 4 * Math.SQRT2],
    ]) {
      const points = words.split(' ').map((word) => word.split('').map(Number));
      expect(totalArea(await read({ 'a.g': exodus(points, [[type, [[...points.keys()]]]]) }))).to.be.closeTo(
        area,
        1e-9,
      );
    }
  });

  it('reads polygons and polyhedra', async () => {
    const [coordx, coordy, coordz] = [0, 1, 2].map((axis) => column(CUBE_POINTS, axis));
    const ragged = {
      connect1: [9, 10, 11, 12],
      ebepecnt1: [4],
      facconn2: [1, 2, 3, 4, 5, 6],
      ebepecnt2: [6],
      fa_prop1: [1],
      fbconn1: fromOne(CUBE_FACES).flat(),
      fbepecnt1: Array(6).fill(4),
    };
    expect(totalArea(await read({ 'a.e': netcdf({ coordx, coordy, coordz, eb_prop1: [1, 2], ...ragged }) }))).to.equal(
      7,
    );
  });

  it('opens a decomposed set from any of its files, once, and with no walls', async () => {
    const [first, second] = CUBES.map((cube) => exodus(CUBE_POINTS, [['HEX8', [cube]]]));
    expect(countOuterTriangles(await read({ 'a.e.2.01': second, 'a.e.2.00': first }))).to.equal(20);
    await expectRefusal({ 'a.e.2.1': second }, /one of 2 files, but "a.e.2.0" is missing/);
    expect(dropRepeatedSets(['a.e.2.0', 'a.e.2.1', 'b.e.2.1', 'a.ply', 'a.ply'])).to.deep.equal([
      'a.e.2.0',
      'b.e.2.1',
      'a.ply',
      'a.ply',
    ]);
  });

  it('reads a large block as several pieces, each with only its own points and values', async () => {
    const count = PIECE_CELLS_MAX + 2;
    const cells = upTo(count).map((cell) => [cell < count / 2 ? 1 : 10]);
    const values = { time_whole: [0], name_nod_var: ['v'], vals_nod_var1: [upTo(12)] };
    const path = write({ 'a.e': exodus(CUBE_POINTS, [['SPHERE', cells]], values) });
    const pieces = await listPieces(path, { dependsOn() {}, warn() {} });
    const [{ pool, count: drawn }] = (await record(path, { piece: pieces[1], array: 'v' })).parts;
    expect([pieces.length, drawn, pool.columns]).to.deep.equal([
      2,
      count / 2,
      { positions: CUBE_POINTS[10], coords: [10, 0] },
    ]);
  });

  it('refuses a cut file, an unknown element and a node out of range', async () => {
    await expectRefusal(
      { 'a.e': exodus(CUBE_POINTS, BLOCKS, RESULTS).subarray(0, -4) },
      /cut off: "vals_elem_var3eb3"/,
    );
    await expectRefusal({ 'a.e': exodus(CUBE_POINTS, [['SUPER', CUBES]]) }, /type "super" with 8 nodes are not read/);
    await expectRefusal({ 'a.e': exodus(CUBE_POINTS.slice(1), BLOCKS) }, /index 11 is out of range/);
  });
});
