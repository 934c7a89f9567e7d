import { deflateSync } from 'node:zlib';
import { expect } from 'chai';
import { readFileTimes } from '../../formats/index.ts';
import { bytes, expectRefusal, pack, read, upTo, write } from './files.ts';
import { metaImage } from './metaimage-writer.ts';

const VALUES = upTo(8).map((value) => 300 * value - 500);
const DATA = pack('Int16', VALUES);
const halves = { 's1.raw': DATA.subarray(0, 8), 's2.raw': DATA.subarray(8) };

describe('a MetaImage', () => {
  const storages = {
    'after the header': { 'a.mha': metaImage({}, DATA) },
    compressed: { 'a.mha': metaImage({ CompressedData: 'True' }, deflateSync(DATA)) },
    'big-endian': { 'a.mha': metaImage({ ElementByteOrderMSB: 'True' }, pack('Int16', VALUES, false)) },
    'as text': { 'a.mha': metaImage({ binarydata: 'false' }, VALUES.join(' ')) },
    'after a foreign header': {
      'a.mhd': metaImage({ HeaderSize: 3, ElementDataFile: 'a b' }),
      'a b': bytes('abc', DATA),
    },
    'at the end of their file': { 'a.mhd': metaImage({ HeaderSize: -1, ElementDataFile: 'a' }), a: bytes('abc', DATA) },
    'in listed files': { 'a.mhd': metaImage({ ElementDataFile: 'LIST 2D' }, 's1.raw\ns2.raw\n'), ...halves },
    'in numbered files': { 'a.mhd': metaImage({ ElementDataFile: 's%d.raw 1 2 1' }), ...halves },
  };
  for (const [where, files] of Object.entries(storages)) {
    it(`gives its samples ${where}`, async () => expect((await read(files)).volume.samples).to.deep.equal(VALUES));
  }

  it("lies in the patient's space, with a direction for each axis", async () => {
    const keys = { Position: '5 6 7', ElementSize: '9 9 9', ElementSpacing: '1 2 3', Orientation: '0 1 0 0 0 1 1 0 0' };
    const { volume, patientSpace } = await read({ 'a.mha': metaImage(keys, DATA) });
    expect([patientSpace, ...volume.matrix]).to.deep.equal(['LPS', 0, 1, 0, 0, 0, 0, 2, 0, 3, 0, 0, 0, 5, 6, 7, 1]);
  });

  it('may be flat, and have vectors', async () => {
    const keys = { NDims: 2, DimSize: '2 1', ElementNumberOfChannels: 2, TransformMatrix: '0 1 1 0', Offset: '1 2' };
    const { volume } = await read({ 'a.mha': metaImage(keys, pack('Int16', [3, 4, 5, 12])) });
    expect([volume.dims, volume.samples]).to.deep.equal([
      [2, 1, 1],
      [5, 13],
    ]);
    expect(volume.matrix).to.deep.equal([0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 1, 2, 0, 1]);
  });

  it('has time steps on a fourth axis', async () => {
    const keys = { NDims: 4, DimSize: '2 2 1 2', ElementSpacing: '1 1 1 0.5', CompressedData: 'True' };
    const files = { 'a.mha': metaImage(keys, deflateSync(DATA)) };
    expect(await readFileTimes(write(files))).to.deep.equal([0, 0.5]);
    expect((await read(files, { step: 1 })).volume.samples).to.deep.equal(VALUES.slice(4));
  });

  it('is refused by name if it is no image, lies about its size, or names a file elsewhere', async () => {
    await expectRefusal({ 'a.mha': metaImage({ ObjectType: 'Tube' }) }, /"Tube"/);
    await expectRefusal({ 'a.mha': metaImage({ DimSize: '9000 9000 9000' }, DATA) }, /cannot fit/);
    await expectRefusal({ 'in/a.mhd': metaImage({ ElementDataFile: '../a' }), a: DATA }, /--allow-path/);
  });
});
