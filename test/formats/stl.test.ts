import { expect } from 'chai';
import { bytes, expectRefusal, lines, read, TRIANGLE } from './files.ts';
import { binaryStl } from './writers.ts';

const facet = (corners) => [
  'facet normal 1.#QNAN 0 0',
  'outer loop',
  ...corners.map((corner) => `vertex ${corner.join(' ')}`),
  'endloop',
  'endfacet',
];
const positionsOf = async (content) => (await read({ 'a.STL': content })).parts.flatMap((part) => part.at('positions'));

describe('STL', () => {
  it('knows a binary file that starts with "solid", even with bytes to spare', async () => {
    const file = binaryStl('solid part', [{ corners: TRIANGLE }]);
    expect(await positionsOf(file)).to.deep.equal(TRIANGLE);
    expect(await positionsOf(bytes(file, '\r\n'))).to.deep.equal(TRIANGLE);
  });

  it('reads several solids, in any case and in full precision', async () => {
    const far = TRIANGLE.map(([x, y]) => [x + 6378137.001, y, NaN]);
    const text =
      lines('solid vertex 1', facet(TRIANGLE), 'endsolid') + lines('solid', facet(far), 'endsolid b').toUpperCase();
    expect(await positionsOf(text)).to.deep.equal([...TRIANGLE, ...far]);
  });

  it('reads the colours that Magics writes', async () => {
    const file = binaryStl('COLOR=\x01\x02\x03\xff', [
      { corners: TRIANGLE, word: 31 << 10 },
      { corners: TRIANGLE, word: 0x8000 },
    ]);
    const colors = (await read({ 'a.stl': file })).parts[0].at('colors');
    expect([colors[0], colors[3]]).to.deep.equal([
      [0, 0, 255, 255],
      [1, 2, 3, 255],
    ]);
  });

  it('refuses a cut file and a facet that is no triangle', async () => {
    await expectRefusal(
      { 'a.stl': binaryStl('solid', [{ corners: TRIANGLE }]).subarray(0, -9) },
      /cut off.*1 triangles/,
    );
    await expectRefusal({ 'a.stl': lines('solid', facet(TRIANGLE)) }, /cut off: it has no "endsolid"/);
    await expectRefusal(
      { 'a.stl': lines('solid', facet(TRIANGLE.slice(1)), 'endsolid') },
      /a\.stl:7: a facet has 2 vertices/,
    );
  });
});
