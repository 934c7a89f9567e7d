import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { listPieces } from '../../formats/index.ts';
import { describe as describeFiles } from '../../library/describe.ts';
import { expectNear, expectRefusal, read, upTo, write } from './files.ts';
import { extraBytesVlr, las, LAS_OFFSET, lasRecord, laz } from './las-writer.ts';
import { record } from './recording-sink.ts';

const world = (stored) => stored.map((value, axis) => LAS_OFFSET[axis] + value / 1000);
const colored = (rgb, position = [0, 0, 0]) => lasRecord(2, position, [[20, 'Uint16', rgb]]);
const pointsOf = async (files, options) => (await read(files, options)).parts[0];
const valuesOf = async (files, array) => (await pointsOf(files, { array })).at('coords').map(([value]) => value);

describe('a LAS file', () => {
  it('is described by its header, as reading it would, unless its bounds are wrong', async () => {
    const filler = Array(40_000).fill(lasRecord(0, [0, 0, 0]));
    const cloud = (far) => write({ 'a.las': las(0, [lasRecord(0, [1000, 1000, far])].concat(filler)) });
    const look = async (path, array) => {
      const cacheFolder = join(dirname(path), 'cache');
      return { ...(await describeFiles(path, { cacheFolder, array })), wasRead: existsSync(cacheFolder) };
    };
    const [quick, whole] = [await look(cloud(1000)), await look(cloud(1000), 'height')];
    expect([quick.wasRead, whole.wasRead]).to.deep.equal([false, true]);
    expect(JSON.stringify({ ...quick, wasRead: true })).to.equal(JSON.stringify(whole));
    expect((await look(cloud(3000))).bounds.max[2]).to.be.closeTo(3, 1e-6);
  });

  it('keeps millimetres far from the origin, and is coloured by height if it has no colours', async () => {
    const stored = [
      [1, 2, 3],
      [4, 5, 600],
    ];
    const { parts, chosen, zUpFront } = await read({
      'a.las': las(
        2,
        stored.map((at) => colored([0, 0, 0], at)),
      ),
    });
    expectNear(parts[0].at('positions'), stored.map(world));
    expectNear(parts[0].at('coords'), [0.003, 0, 0.6, 0]);
    expect([chosen, zUpFront]).to.deep.equal(['height', [0, -1, 0]]);
  });

  it('has colours of 16 bits, or of 8 if none is over 255', async () => {
    const colorsOf = async (...colors) =>
      (
        await pointsOf({
          'a.las': las(
            2,
            colors.map((rgb) => colored(rgb)),
          ),
        })
      ).at('colors');
    expect(await colorsOf([200, 0, 9], [0, 0, 0])).to.deep.equal([
      [200, 0, 9, 255],
      [0, 0, 0, 255],
    ]);
    expect(await colorsOf([200, 0, 9], [0, 0, 65535])).to.deep.equal([
      [0, 0, 0, 255],
      [0, 0, 255, 255],
    ]);
  });

  it('offers its attributes as arrays, in the old and the new layout, and its extra bytes too', async () => {
    const old = {
      'a.las': las(1, [
        lasRecord(
          1,
          [0, 0, 0],
          [
            [14, 'Uint8', [0b011010, 0xe6, 251]],
            [20, 'Float64', [4e8 + 0.25]],
          ],
        ),
      ]),
    };
    const fields = [
      [14, 'Uint8', [0x9a, 0, 200]],
      [18, 'Int16', [-500]],
      [22, 'Float64', [7]],
      [36, 'Int16', [-3]],
    ];
    const recent = { 'a.las': las(7, [lasRecord(7, [0, 0, 0], fields, 2)], [extraBytesVlr('width', 4, 0.5)]) };
    const names = ['return_number', 'number_of_returns', 'classification', 'scan_angle', 'gps_time'];
    const all = async (files, arrays) => (await Promise.all(arrays.map((name) => valuesOf(files, name)))).flat();
    expectNear(await all(old, names), [2, 3, 6, -5, 4e8 + 0.25]);
    expectNear(await all(recent, [...names, 'width']), [10, 9, 200, -3, 7, -1.5]);
  });

  it('is refused if it holds fewer points than it claims', () =>
    expectRefusal(
      { 'a.las': las(2, [colored([1, 2, 3]), colored([1, 2, 3])]).subarray(0, -1) },
      /2 points cannot fit/,
    ));
});

describe('a LAZ file', () => {
  it('gives the points of every chunk, whether their size is fixed or listed', async () => {
    const fixed = upTo(60).map((index) => [lasRecord(0, [index, 7, 0]), index < 59 ? 3 : 2]);
    const listed = [5, 1, 700, 2].map((count, index) => [lasRecord(0, [index, 7, 0]), count]);
    for (const [chunks, size] of [[fixed, 3], [listed]]) {
      const expected = chunks.flatMap(([, count], index) => Array(count).fill(world([index, 7, 0])));
      expectNear((await pointsOf({ 'a.laz': laz(0, chunks, size) })).at('positions'), expected);
    }
  });

  it('is read in pieces that agree on the depth of the colours', async () => {
    const chunks = [
      [colored([65535, 0, 0]), 1_999_999],
      [colored([200, 0, 0], [5, 0, 0]), 2],
    ];
    const path = write({ 'a.laz': laz(2, chunks) });
    const pieces = await listPieces(path);
    expect(pieces).to.have.length(2);
    expect((await record(path, { piece: pieces[1] })).parts[0].at('colors')).to.deep.equal(
      Array(2).fill([0, 0, 0, 255]),
    );
  });

  it("leaves the process's error handlers alone", async () => {
    const count = () => process.listenerCount('uncaughtException') + process.listenerCount('unhandledRejection');
    const before = count();
    await read({ 'a.laz': laz(0, [[lasRecord(0, [0, 0, 0]), 1]]) });
    expect(count()).to.equal(before);
  });

  it('is refused if it is cut, decodes to stray points, or has waveforms', async () => {
    await expectRefusal({ 'a.laz': laz(0, [[lasRecord(0, [0, 0, 0]), 9]]).subarray(0, -30) }, /cut off/);
    await expectRefusal({ 'a.laz': laz(0, [[lasRecord(0, [9e6, 0, 0]), 9]]) }, /points are damaged/);
    await expectRefusal({ 'a.laz': laz(4, [[lasRecord(4, [0, 0, 0]), 9]]) }, /format 4, with waveforms/);
  });
});
