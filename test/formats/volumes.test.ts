import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { transformPoint } from '../../common/geometry.ts';
import { bytes, expectNear, expectRefusal, lines, pack, read, upTo } from './files.ts';
import { nifti, nrrd } from './writers.ts';

const SAMPLES = [2570, -2, 3, 4, 5, 6, 7, 300];
const DATA = pack('Int16', SAMPLES);
const volumeOf = async (files) => (await read(files)).volume;
const farCorner = async (files) => transformPoint((await volumeOf(files)).matrix, [1, 1, 1]);

describe('NRRD', () => {
  const BASICS = { type: 'short', dimension: 3, sizes: '2 2 2', endian: 'little', encoding: 'raw' };
  const attached = (fields, data = DATA) => ({ 'a.nrrd': nrrd({ ...BASICS, ...fields }, data) });
  const detached = (fields, files) => ({ 'a.nhdr': nrrd({ ...BASICS, ...fields }), ...files });
  const halves = { 's09.raw': DATA.subarray(8), 's10.raw': DATA.subarray(0, 8) };

  const forms = {
    'big-endian data': attached({ endian: 'big' }, pack('Int16', SAMPLES, false)),
    gzip: attached({ encoding: 'gz' }, gzipSync(DATA)),
    text: attached({ encoding: 'ASCII' }, SAMPLES.join('\n')),
    'hexadecimal text': attached({ encoding: 'hex' }, DATA.toString('hex').replace(/.{5}/g, '$&\n')),
    '64-bit integers': attached({ type: 'long long' }, pack('BigInt64', SAMPLES)),
    doubles: attached({ type: 'double' }, pack('Float64', SAMPLES)),
    'skipped lines and bytes': detached(
      { datafile: 'a b.raw', 'line skip': 1, byteskip: 2 },
      { 'a b.raw': bytes('title\nxx', DATA) },
    ),
    'bytes skipped after expanding': detached(
      { 'data file': 'a.gz', encoding: 'gzip', 'byte skip': 3 },
      { 'a.gz': gzipSync(bytes('xyz', DATA)) },
    ),
    'data at the end of a file': detached(
      { 'data file': 'a.raw', 'byte skip': -1 },
      { 'a.raw': bytes('anything', DATA) },
    ),
    'a pattern of files': detached({ 'data file': 's%02d.raw 10 9 -1 2' }, halves),
    'a list of files': detached({ 'data file': 'LIST\ns10.raw\ns09.raw' }, halves),
  };
  for (const [name, files] of Object.entries(forms)) {
    it(`reads ${name}`, async () =>
      expect(await volumeOf(files)).to.deep.include({ dims: [2, 2, 2], samples: SAMPLES }));
  }

  it('places samples by spacings, by directions or by the ends of axes', async () => {
    expect(await farCorner(attached({ spacings: '2 nan -4' }))).to.deep.equal([2, 1, -4]);
    expect(
      await farCorner(attached({ 'space directions': '(0, 2, 0) (-3,0,0) (0,0,4)', 'space origin': '(10,20,30)' })),
    ).to.deep.equal([7, 22, 34]);
    expect(
      await farCorner(attached({ 'axis mins': '0 0 1', 'axis maxs': '8 8 2', centers: 'cell node node' })),
    ).to.deep.equal([6, 8, 2]);
  });

  it('takes the length of a vector, and the first of several volumes', async () => {
    const vectors = attached(
      { dimension: 4, sizes: '2 1 1 2', kinds: 'vector domain domain domain' },
      pack('Int16', [3, 4, -5, 12]),
    );
    expect(await volumeOf(vectors)).to.deep.include({ dims: [1, 1, 2], samples: [5, 13] });
    const { volume, warnings } = await read(
      attached({ dimension: 4, sizes: '2 2 1 2', kinds: 'space space space time' }),
    );
    expect(volume.samples).to.deep.equal(SAMPLES.slice(0, 4));
    expect(warnings.join()).to.match(/first of its 2 volumes/);
  });

  it('refuses what it cannot read rightly', async () => {
    await expectRefusal(attached({ sizes: '2000 2000 2000' }), /8000000000 values cannot fit/);
    await expectRefusal(attached({ encoding: 'gzip' }, gzipSync(DATA).subarray(0, -6)), /gzip data is cut off/);
    await expectRefusal(attached({ encoding: 'bzip2' }), /a\.nrrd:6: encoding: "bzip2" is not read/);
    await expectRefusal(attached({ spacings: '1 0 1' }), /spacing or directions are zero/);
    await expectRefusal(detached({ 'data file': 's%02d.raw 10 11 1' }, halves), /data file "s11.raw" is missing/);
  });
});

describe('NIfTI', () => {
  const file = (...patches) => ({ 'a.nii': nifti([2, 2, 2], SAMPLES, patches) });
  const qform = [
    [252, 'Int16', [1]],
    [76, 'Float32', [-1]],
    [256, 'Float32', [0, 0, Math.SQRT1_2, 10, 20, 30]],
  ];

  it('reads either byte order, gzipped or not', async () => {
    expect((await volumeOf(file())).samples).to.deep.equal(SAMPLES);
    expect((await volumeOf({ 'a.NII.GZ': gzipSync(nifti([2, 2, 2], SAMPLES, [], false)) })).samples).to.deep.equal(
      SAMPLES,
    );
  });

  it('prefers the sform to the qform, and that to the voxel sizes', async () => {
    expect(await farCorner(file())).to.deep.equal([2, 3, 4]);
    expectNear(await farCorner(file(...qform)), [7, 22, 26]);
    const sform = [
      [254, 'Int16', [2]],
      [280, 'Float32', [0, 5, 0, 1, 6, 0, 0, 2, 0, 0, 7, 3]],
    ];
    expect(await farCorner(file(...qform, ...sform))).to.deep.equal([6, 8, 10]);
  });

  it('scales the samples', async () => {
    expect((await volumeOf(file([112, 'Float32', [0.5, -1]]))).samples).to.deep.equal(
      SAMPLES.map((value) => value / 2 - 1),
    );
  });

  it('refuses a header that claims more than there is', () =>
    expectRefusal(file([42, 'Int16', [30000, 30000, 30000]]), /cut off after 8 of 27000000000000 values/));
});

describe("Equalizer's raw volumes", () => {
  const table = ['TF:', 'size=2', 'r=0', 'g=0', 'b=0', 'a=0', 'r=255', 'g=51', 'b=0', 'a=255'];
  const description = lines('w=4', 'h=2', 'd=1', 'wScale=1', 'hScale=1', 'dScale=2', table);

  it('centres the box, and reads the table as extinction', async () => {
    const { samples, matrix, transfer } = await volumeOf({ 'a.raw': Buffer.from(upTo(8)), 'a.raw.vhf': description });
    expect([samples, transformPoint(matrix, [3, 0, 0])]).to.deep.equal([upTo(8), [0.75, -0.25, 0]]);
    expect(transfer.points[1]).to.deep.equal({ value: 1, color: [1, 0.2, 0], opacity: 1 - Math.exp(-1) });
    expect(transfer.unitDistance).to.equal(0.5);
  });

  it('passes over the gradients of a _d.raw', async () => {
    const { samples } = await volumeOf({ 'a_d.raw': Buffer.from(upTo(32)), 'a_d.raw.vhf': description });
    expect(samples).to.deep.equal(upTo(8).map((i) => 4 * i + 3));
  });

  it('refuses a file with no description, or of another size', async () => {
    await expectRefusal({ 'a.raw': 'data' }, /"a.raw.vhf" is missing/);
    await expectRefusal({ 'a.raw': Buffer.alloc(16), 'a.raw.vhf': description }, /too many for 8 voxels/);
  });
});
