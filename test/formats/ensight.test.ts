import { expect } from 'chai';
import { expectRefusal, read, upTo } from './files.ts';
import { partPaths, shownValues, timesOf, totalArea } from './grid-checks.ts';
import {
  CUBE_POINTS,
  CUBES,
  floats,
  fromOne,
  gold,
  goldCase,
  goldCoordinates,
  goldHeader,
  ints,
} from './grid-writers.ts';

const [LEFT, RIGHT] = fromOne(CUBES);
const cubesPart = (points, ...elements) => [
  'part',
  ints(1),
  'cubes',
  'coordinates',
  ints(12),
  ...goldCoordinates(points),
  ...elements,
];
const TIME = [
  'TIME',
  'time set: 1 a label',
  'number of steps: 2',
  'filename start number: 5',
  'filename increment: 10',
  'time values: 0.5',
  '  1.5',
];

for (const encoding of ['text', 'c le', 'c be', 'fortran le']) {
  describe(`EnSight Gold, ${encoding}`, () => {
    const geometry = (...records) => gold(encoding, true, ...records);
    const variable = (...records) => gold(encoding, false, ...records);

    it('reads parts with ids, ghosts, and variables that pass over parts and types', async () => {
      const ids = (count) => ints(upTo(count).map((id) => 100 + id));
      const files = {
        'a.case': goldCase('model: a.geo', 'VARIABLE', 'vector per element: 1 v data/***/v', TIME),
        'a.geo': geometry(
          goldHeader('ignore'),
          ['extents', floats(0, 2, -1, -1e-30, 0, 1)],
          ['part', ints(1), 'cubes', 'coordinates', ints(12), ids(12), ...goldCoordinates(CUBE_POINTS)],
          ['g_hexa8', ints(1), ids(1), ints(LEFT), 'hexa8', ints(1), ids(1), ints(RIGHT)],
          ['part', ints(7), '', 'coordinates', ints(4), ids(4), ...goldCoordinates(CUBE_POINTS.slice(0, 4))],
          ['nsided', ints(1), ids(1), ints(4), ints(1, 2, 3, 4)],
        ),
        'data/015/v': variable('v', 'part', ints(1), 'hexa8', floats(-3), floats(-4), floats(0)),
      };
      expect(await timesOf(files)).to.deep.equal([0.5, 1.5]);
      const result = await read(files, { step: 1, array: 'v' });
      expect([partPaths(result), totalArea(result), shownValues(result)]).to.deep.equal([
        ['cubes', 'Part 7'],
        6,
        [[5], []],
      ]);
    });

    it('reads structured blocks, with blanking and undefined or partial values', async () => {
      const lattice = upTo(12).map((i) => [i % 3, Math.floor(i / 3) % 2, Math.floor(i / 6)]);
      const files = {
        'a.case': goldCase('model: a.geo', 'VARIABLE', 'scalar per element: c a.c'),
        'a.geo': geometry(
          goldHeader(),
          [
            'part',
            ints(1),
            'a',
            'block iblanked',
            ints(3, 2, 2),
            ...goldCoordinates(lattice),
            ints(upTo(12).map((i) => Number(i !== 11))),
          ],
          [
            'part',
            ints(2),
            'b',
            'block rectilinear range',
            ints(9, 9, 9),
            ints(2, 4, 1, 2, 1, 1),
            floats(0, 1, 3),
            floats(0, 1),
            floats(5),
          ],
          [
            'part',
            ints(3),
            'c',
            'block uniform with_ghost',
            ints(3, 2, 1),
            floats(0, 0, 0, 2, 2, 2),
            'ghost_flags',
            ints(1, 0),
          ],
        ),
        'a.c': variable(
          'c',
          ['part', ints(2), 'block undef', floats(-9), floats(-9, 4)],
          ['part', ints(3), 'block partial', ints(1), ints(2), floats(6)],
        ),
      };
      const result = await read(files, { array: 'c' });
      expect(totalArea(result)).to.equal(6 + 3 + 4);
      expect(shownValues(result).map((values) => values.filter(Number.isFinite))).to.deep.equal([[], [4], [6]]);
    });

    it('finds a step in a file that holds them all, where only the coordinates change', async () => {
      const step = (...records) => ['BEGIN TIME STEP', ...records.flat(), 'END TIME STEP'];
      const doubled = CUBE_POINTS.map((point) => point.map((value) => 2 * value));
      const values = (value) => step('v', 'part', ints(1), 'coordinates', floats(Array(12).fill(value)));
      const files = {
        'a.case': goldCase(
          'model: 1 1 a.geo change_coords_only',
          'VARIABLE',
          'scalar per node: 1 1 v a.v',
          TIME,
          'FILE',
          'file set: 1',
          'number of steps: 2',
        ),
        'a.geo': geometry(
          step(goldHeader(), cubesPart(CUBE_POINTS, 'hexa8', ints(1), ints(LEFT))),
          step(goldHeader(), cubesPart(doubled)),
        ),
        'a.v': variable(values(1), values(2)),
      };
      const result = await read(files, { step: 1, array: 'v' });
      expect([totalArea(result), shownValues(result)]).to.deep.equal([24, [[2]]]);
    });
  });
}

describe('EnSight', () => {
  const withElements = (...elements) => gold('c le', true, goldHeader(), cubesPart(CUBE_POINTS, ...elements));

  it('refuses the older layout, unknown elements and counts that the file cannot hold', async () => {
    const plain = goldCase('model: a.geo');
    await expectRefusal({ 'a.case': plain.replace(' gold', '') }, /type is "ensight", and only "ensight gold" is read/);
    await expectRefusal({ 'a.case': plain, 'a.geo': withElements('hexa27', ints(0)) }, /but found "hexa27"/);
    const zeroed = Buffer.concat([withElements(), Buffer.alloc(400)]);
    await expectRefusal({ 'a.case': plain, 'a.geo': zeroed }, /but found ""/);
    await expectRefusal(
      { 'a.case': plain, 'a.geo': withElements('hexa8', ints(2e9)) },
      /cut off, or its header is wrong/,
    );
  });

  it('warns of measured particles', async () => {
    const files = {
      'a.case': goldCase('model: a.geo', 'measured: a.mgeo'),
      'a.geo': withElements('point', ints(1), ints(1)),
    };
    expect((await read(files)).warnings.join()).to.match(/measured particles are not read/);
  });
});
