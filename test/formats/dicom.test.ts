import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import loadCharLs from '@cornerstonejs/codec-charls/wasmjs';
import loadOpenJpeg from '@cornerstonejs/codec-openjpeg/wasmjs';
import { expect } from 'chai';
import sharp from 'sharp';
import { InputError } from '../../common/errors.ts';
import { listPieces, readFileTimes } from '../../formats/index.ts';
import { stampFile } from '../../scene/cache/identity.ts';
import { AssetStore } from '../../scene/cache/index.ts';
import { dicom, encodeLosslessJpeg, encodeRle, PATIENT, SYNTAX } from './dicom-writer.ts';
import { bytes, expectNear, pack, upTo, write } from './files.ts';
import { record } from './recording-sink.ts';

const WORDS = [1, 300, 2, 4000, 9000, 40000];

const folderWith = (files) => dirname(write(files));
const readFolder = (files, options) => record(folderWith(files), options);
const filled = (value, more) => dicom({ pixels: Array(6).fill(value), ...more });
const stack = (heights, more) =>
  Object.fromEntries(heights.map((z, at) => [`IM${at}`, filled(z, { position: [0, 0, z], ...more })]));
const firstOfEachSlice = ({ volume }) => volume.samples.filter((_, at) => at % 6 === 0);

async function refusalOf(files) {
  const error = await readFolder(files).catch((thrown) => thrown);
  expect(error).to.be.instanceOf(InputError);
  expect(error.message).not.to.include(PATIENT);
  return error.message;
}

async function encodeWith(load, name, configure = () => {}) {
  const encoder = new (await load({ print() {}, printErr() {} }))[name]();
  const frame = { width: 3, height: 2, bitsPerSample: 16, componentCount: 1, isSigned: false };
  encoder.getDecodedBuffer(frame).set(pack('Uint16', WORDS));
  configure(encoder);
  encoder.encode();
  return Buffer.from(encoder.getEncodedBuffer());
}

describe('a DICOM series', () => {
  it('is stacked by position, whatever its names, numbers and thickness say, among other files', async () => {
    const slice = (z, instance) =>
      filled(z, { position: [5, 6, z], instance, spacing: [2, 3], thickness: 1, uid: `1.${z}` });
    const files = { a: slice(14, 1), b: slice(10, 2), 'b copy': slice(10, 2), c: slice(12, 3), 'notes.txt': 'text' };
    const result = await readFolder({ ...files, DICOMDIR: dicom({ pixels: undefined, allocated: undefined }) });
    expect([result.volume.dims, firstOfEachSlice(result), result.patientSpace]).to.deep.equal([
      [3, 2, 3],
      [10, 12, 14],
      'LPS',
    ]);
    expectNear(result.volume.matrix, [3, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 5, 6, 10, 1]);
    expect(JSON.stringify(result)).not.to.include(PATIENT);
  });

  it('counts as changed when a slice is added, but not when a picture is', () => {
    const folder = folderWith(stack([0, 1]));
    const stampWith = (name) => {
      writeFileSync(join(folder, name), filled(2));
      return stampFile(folder);
    };
    const before = stampFile(folder);
    expect([stampWith('scan.png') === before, stampWith('IM2') === before]).to.deep.equal([true, false]);
  });

  it('is sheared by a tilted gantry', async () => {
    const { volume } = await readFolder(stack([0, 2], { orientation: [1, 0, 0, 0, 0.8, -0.6] }));
    expectNear(volume.matrix.slice(0, 12), [1, 0, 0, 0, 0, 0.8, -0.6, 0, 0, 0, 2, 0]);
  });

  it("applies the stored bits, the sign, and each slice's own rescaling", async () => {
    const slice = (z, slope) => filled(0x3fff, { position: [0, 0, z], stored: 12, signed: 1, slope, intercept: -1024 });
    expect(firstOfEachSlice(await readFolder({ a: slice(0, 1), b: slice(1, 2.5) }))).to.deep.equal([-1025, -1026.5]);
  });

  it('plays as time steps if it repeats its positions', async () => {
    const slices = upTo(4).map((at) => [`IM${at}`, filled(at, { position: [0, 0, at % 2], instance: 9 - at })]);
    const folder = folderWith(Object.fromEntries(slices));
    expect(await readFileTimes(folder)).to.deep.equal([0, 1]);
    expect(firstOfEachSlice(await record(folder, { step: 1 }))).to.deep.equal([0, 1]);
  });

  it('is the largest of its folder, unless another is chosen', async () => {
    const files = { ...stack([1, 2], { seriesNumber: 4 }), scout: filled(7, { series: '1.3', seriesNumber: 1 }) };
    const largest = await readFolder(files);
    expect([firstOfEachSlice(largest), largest.arrays.map(({ name }) => name)]).to.deep.equal([
      [1, 2],
      ['series4', 'series1'],
    ]);
    expect(largest.warnings.join()).to.include('2 series').and.not.include(PATIENT);
    expect(firstOfEachSlice(await readFolder(files, { array: 'series1' }))).to.deep.equal([7]);
  });

  it('may be one enhanced file of many frames', async () => {
    const perFrame = [3, 1].map((z) => ({ planePosition: [{ position: [0, 0, z] }] }));
    const shared = [{ pixelMeasures: [{ spacing: [4, 4] }] }];
    const result = await record(write({ 'a.dcm': dicom({ frames: 2, perFrame, shared, pixels: upTo(12) }) }));
    expect(firstOfEachSlice(result)).to.deep.equal([6, 0]);
    expectNear(result.volume.matrix, [4, 0, 0, 0, 0, 4, 0, 0, 0, 0, 2, 0, 0, 0, 1, 1]);
  });

  const encoders = {
    implicit: () => WORDS,
    bigEndian: () => WORDS,
    deflated: () => WORDS,
    rle: () => encodeRle(WORDS),
    losslessJpeg: () => encodeLosslessJpeg(WORDS, 3),
    jpegLs: () => encodeWith(loadCharLs, 'JpegLSEncoder'),
    jpeg2000: () => encodeWith(loadOpenJpeg, 'J2KEncoder', (encoder) => encoder.setDecompositions(0)),
  };
  for (const [name, encode] of Object.entries(encoders)) {
    it(`gives exact pixels in the transfer syntax ${name}, and is refused if they are cut`, async () => {
      const encoded = await encode();
      const toFile = (data) => dicom({ pixels: Array.isArray(data) ? data : { fragments: [data] } }, SYNTAX[name]);
      expect((await readFolder({ a: toFile(encoded) })).volume.samples).to.deep.equal(WORDS);
      expect(await refusalOf({ a: toFile(encoded.slice(0, -4)) })).to.include('cut off or damaged');
    });
  }

  it('may be lossy 8-bit JPEG', async () => {
    const grey = sharp(Buffer.alloc(6, 100), { raw: { width: 3, height: 2, channels: 1 } }).toColourspace('b-w');
    const pixels = { fragments: [await grey.jpeg({ quality: 100 }).toBuffer()] };
    expectNear(
      (await readFolder({ a: dicom({ allocated: 8, pixels }, SYNTAX.jpeg) })).volume.samples,
      Array(6).fill(100),
      1,
    );
  });

  it('is interpolated on an even grid if its spacing changes, with at most four times its slices', async () => {
    const result = await readFolder(stack([10, 20, 30, 60, 80]));
    expect(firstOfEachSlice(result)).to.deep.equal([10, 20, 30, 40, 50, 60, 70, 80]);
    expectNear(result.volume.matrix.slice(8, 15), [0, 0, 10, 0, 0, 0, 10]);
    expect(result.warnings.join()).to.include('unevenly spaced, from 10 to 30 mm');
    expect(firstOfEachSlice(await readFolder(stack([0, 1, 600, 1200])))).to.deep.equal(upTo(13).map((z) => 100 * z));
  });

  it('is listed as runs of slices, which name only their own files and join into the whole', async () => {
    const [rows, columns] = [2048, 2048];
    const slice = (z) =>
      bytes(
        dicom({ rows, columns, allocated: 8, position: [0, 0, 2 * z], uid: `1.987654.${z}`, pixels: undefined }),
        pack('Uint16', [0x7fe0, 0x10]),
        'OB\0\0',
        pack('Uint32', [rows * columns]),
        Buffer.alloc(rows * columns, 10 + z),
      );
    const folder = folderWith({ a: slice(2), b: slice(0), c: slice(1) });
    const pieces = await listPieces(folder, { dependsOn() {}, warn() {} });
    expect(pieces.map(({ files }) => files.map((file) => basename(file)))).to.deep.equal([['b', 'c'], ['a']]);
    expect(JSON.stringify(pieces)).not.to.include('987654');
    const store = new AssetStore(join(folder, 'cache'));
    const { levels, range, bounds, patientSpace } = await store.open(folder).finally(() => store.close());
    expect([levels[0].dims, range, patientSpace]).to.deep.equal([[columns, rows, 3], [10, 12], 'LPS']);
    expect([bounds.min[2], bounds.max[2]]).to.deep.equal([0, 4]);
  });

  it('is refused by name if it cannot be shown as it is', async () => {
    expect(await refusalOf(stack([0, 1, 2, 200]))).to.include('from 1 to 198 mm apart, which is too far');
    expect(await refusalOf({ ...stack([0, 2]), off: filled(1, { position: [4, 0, 1] }) })).to.include('one line');
    expect(await refusalOf({ ...stack([0, 1]), again: filled(1, { instance: 2 }) })).to.include(
      'more slices than others',
    );
    expect(await refusalOf({ ...stack([0, 1]), last: filled(2).subarray(0, -24) })).to.include('cut off');
    expect(await refusalOf(stack([0], { photometric: 'RGB' }))).to.include('colour');
    expect(await refusalOf(stack([0], { imageType: ['ORIGINAL', 'MOSAIC'] }))).to.include('mosaic');
    expect(await refusalOf({ a: dicom({}, SYNTAX.mpeg) })).to.include(SYNTAX.mpeg);
    expect(await refusalOf({ 'notes.txt': 'text' })).to.include('no DICOM image');
  });
});
