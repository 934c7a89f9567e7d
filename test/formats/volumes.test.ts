import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { transformPoint } from '../../common/geometry.ts';
import { readFileTimes } from '../../formats/index.ts';
import { bytes, expectNear, expectRefusal, lines, pack, read, upTo, write } from './files.ts';
import { nifti, nrrd } from './writers.ts';

const SAMPLES = [2570, -2, 3, 4, 5, 6, 7, 300];
const DATA = pack('Int16', SAMPLES);
const volumeOf = async (files, options) => (await read(files, options)).volume;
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

  it('takes the ends of an axis for the faces of cells, unless its centering is node', async () => {
    const { matrix, cellCentred } = await volumeOf(attached({ 'axis mins': '0 0 0', 'axis maxs': '2 4 8' }));
    expect([transformPoint(matrix, [1, 1, 1]), cellCentred]).to.deep.equal([
      [1.5, 3, 6],
      [true, true, true],
    ]);
    expect(await farCorner(attached({ 'axis maxs': '2 4 8', spacings: '1 1 2' }))).to.deep.equal([1.5, 3.5, 7]);
  });

  const fourAxes = (sizes, kinds, values, more) =>
    attached({ dimension: 4, sizes, kinds, ...more }, more?.encoding ? values : pack('Int16', values));

  it("takes a vector's length, whichever axis holds it", async () => {
    const files = [
      fourAxes('2 1 1 2', 'vector domain domain domain', [3, 4, -5, 12]),
      fourAxes('1 1 2 2', 'domain domain domain vector', [3, -5, 4, 12]),
    ];
    for (const file of files) expect(await volumeOf(file)).to.deep.include({ dims: [1, 1, 2], samples: [5, 13] });
  });

  it('takes three bytes for a colour', async () => {
    const image = attached(
      { type: 'uchar', sizes: '3 2 1', kinds: 'RGB-color domain domain' },
      Buffer.of(1, 0, 0, 0, 0, 1),
    );
    expect(await volumeOf(image)).to.deep.include({ dims: [2, 1, 1], colors: true, samples: [1, 65536] });
  });

  it('reads a time or list axis as steps, wherever it stands and however the data is stored', async () => {
    const eight = pack('Int16', upTo(8));
    const secondSteps = [
      [fourAxes('2 2 2 1', 'list domain domain domain', upTo(8)), [1, 3, 5, 7]],
      [fourAxes('2 2 2 1', 'domain time domain domain', upTo(8)), [2, 3, 6, 7]],
      [fourAxes('2 2 1 2', 'space space space time', upTo(8)), [4, 5, 6, 7]],
      [fourAxes('2 2 1 2', 'space space space time', gzipSync(eight), { encoding: 'gzip' }), [4, 5, 6, 7]],
      [fourAxes('2 2 1 2', 'space space space time', upTo(8).join(' '), { encoding: 'text' }), [4, 5, 6, 7]],
    ];
    for (const [files, samples] of secondSteps) {
      expect(await readFileTimes(write(files))).to.deep.equal([0, 1]);
      expect(await volumeOf(files, { step: 1 })).to.deep.include({ dims: [2, 2, 1], samples });
    }
    const timeFirst = { 'space directions': '(0,0,0,2.5) (1,0,0,0) (0,1,0,0) (0,0,1,0)', 'space origin': '(0,0,0,10)' };
    const files = attached({ dimension: 4, sizes: '2 2 2 1', space: 'RAST', ...timeFirst });
    expect(await readFileTimes(write(files))).to.deep.equal([10, 12.5]);
  });

  it('flattens the layers of a segmentation, and tells apart segments that share a label', async () => {
    const layered = (...labels) => {
      const pairs = labels.map((label, k) => `Segment${k}_Layer:=${k}\nSegment${k}_LabelValue:=${label}`);
      const values = [labels[0], 0, 0, labels[1], ...labels, 0, 0];
      return fourAxes('2 2 2 1', `list domain domain domain\n${pairs.join('\n')}`, values);
    };
    expect(await volumeOf(layered(3, 4))).to.deep.include({ labels: true, samples: [3, 4, 4, 0] });
    expect((await volumeOf(layered(1, 1))).samples).to.deep.equal([1, 2, 2, 0]);
  });

  it('passes over comments and values of any length', async () => {
    const long = 'x'.repeat(1e5);
    expect((await volumeOf(attached({ content: `${long}\n#${long}\nfiles:=${long}` }))).samples).to.deep.equal(SAMPLES);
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

  it('reads the fourth axis as steps, and the fifth as a vector', async () => {
    const content = nifti([2, 1, 1, 2, 2], [0, 0, 3, -5, 0, 0, 4, 12], [[92, 'Float32', [1.5]]]);
    for (const files of [{ 'a.nii': content }, { 'a.nii.gz': gzipSync(content) }]) {
      expect(await readFileTimes(write(files))).to.deep.equal([0, 1.5]);
      expect(await volumeOf(files, { step: 1 })).to.deep.include({ dims: [2, 1, 1], samples: [5, 13] });
    }
  });

  it('reads a pair of files by either name, and Analyze without its fields of orientation', async () => {
    const headerWith = (magic) =>
      bytes(nifti([2, 2, 2], [], [...qform, [108, 'Float32', [0]]]).subarray(0, 344), `${magic}\0`);
    const [header, analyze] = [headerWith('ni1'), headerWith('\0\0\0')];
    expect((await volumeOf({ 'a.hdr': header, 'a.img': DATA })).samples).to.deep.equal(SAMPLES);
    expectNear(await farCorner({ 'a.img.gz': gzipSync(DATA), 'a.hdr': header }), [7, 22, 26]);
    expect(await farCorner({ 'a.hdr': analyze, 'a.img.gz': gzipSync(DATA) })).to.deep.equal([2, 3, 4]);
    await expectRefusal({ 'a.hdr': header }, /data file "a.img" is missing/);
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
