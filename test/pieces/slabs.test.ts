// A volume that is built in slabs has the very bricks of one that is built whole.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { readModelFile } from '../../formats/index.ts';
import { useStore } from '../pages/support.ts';

/** Just large enough for two slabs. */
const RAW_DIMS = [256, 256, 100];

function samplesOf(Type, [width, height, depth], valueAt, [left, bottom, front] = [0, 0, 0]) {
  const samples = new Type(width * height * depth);
  for (let z = 0, at = 0; z < depth; z++) {
    for (let y = 0; y < height; y++)
      for (let x = 0; x < width; x++) samples[at++] = valueAt(left + x, bottom + y, front + z);
  }
  return samples;
}

describe('a volume in slabs', () => {
  const context = useStore();
  const write = (name, ...parts) => {
    const bytes = parts.map((part) => Buffer.from(part.buffer ?? part));
    fs.writeFileSync(join(context.folder, name), Buffer.concat(bytes));
    return join(context.folder, name);
  };

  async function expectAsWhole(path, options = {}) {
    const warnings = [[], []];
    const told = (at) => ({ ...options, onWarning: (text) => warnings[at].push(text) });
    const spread = await context.store.open(path, told(0));
    const whole = await context.store.build((sink) => readModelFile(path, sink, options), told(1));
    const describe = ({ id: _id, distribution: { featureSize: _size, ...distribution }, levels, ...asset }) => ({
      ...JSON.parse(JSON.stringify({ ...asset, distribution })),
      levels: levels.map(({ dims, bricks }) => [dims, bricks.map(({ range, blob }) => [range, blob.checksum])]),
    });
    expect(describe(spread)).to.deep.equal(describe(whole));
    expect(warnings[0]).to.deep.equal(warnings[1]);
    return {
      ...spread,
      warnings: warnings[0],
      slabs: new Set(spread.levels[0].bricks.map(({ blob }) => blob.file)).size,
    };
  }

  it('of a NRRD file shares its fill value, which only one slab has', async () => {
    write(
      'a.dat',
      samplesOf(Int16Array, RAW_DIMS, (x, y, z) => (z === 99 && x < 9 ? -32768 : x + y + z)),
    );
    const fields = ['type: short', 'dimension: 3', `sizes: ${RAW_DIMS.join(' ')}`, 'encoding: raw', 'endian: little'];
    const { slabs, range, warnings } = await expectAsWhole(
      write('a.nhdr', `NRRD0004\n${fields.join('\n')}\ndata file: a.dat\n`),
    );
    expect([slabs, range, warnings.length]).to.deep.equal([2, [0, 609], 1]);
  });

  it("of a NIfTI file's second step has the labels of all slabs", async () => {
    const header = new DataView(new ArrayBuffer(352));
    header.setInt32(0, 348, true);
    [4, ...RAW_DIMS, 2].forEach((size, at) => header.setInt16(40 + 2 * at, size, true));
    header.setInt16(70, 2, true);
    for (const at of [80, 84, 88]) header.setFloat32(at, 1, true);
    header.setUint32(344, 0x6e2b3100);
    const labels = samplesOf(Uint8Array, RAW_DIMS, (x, y, z) => (x < 99 && y < 99 ? 1 + 5 * (z >> 5) : 0));
    const path = write('a.nii', header, new Uint8Array(labels.length), labels);
    const { slabs, distribution } = await expectAsWhole(path, { step: 1 });
    expect([slabs, distribution.labels]).to.deep.equal([2, [0, 1, 6, 11, 16]]);
  });

  it('of an Equalizer file has its transfer function', async () => {
    write('a.raw.vhf', `w=${RAW_DIMS[0]}\nh=${RAW_DIMS[1]}\nd=${RAW_DIMS[2]}\nTF:\nsize=1\nr=1\ng=2\nb=3\na=4\n`);
    const { slabs, transfer } = await expectAsWhole(
      write(
        'a.raw',
        samplesOf(Uint8Array, RAW_DIMS, (x, y, z) => x ^ y ^ z),
      ),
    );
    expect([slabs, transfer.points.length]).to.deep.equal([2, 1]);
  });

  it('of a MetaImage file is read twice, and no more', async () => {
    write(
      'a.dat',
      samplesOf(Uint8Array, RAW_DIMS, (x, y, z) => x ^ y ^ z),
    );
    const path = write(
      'a.mhd',
      `NDims = 3\nDimSize = ${RAW_DIMS.join(' ')}\nElementType = MET_UCHAR\nElementDataFile = a.dat\n`,
    );
    expect((await expectAsWhole(path)).slabs).to.equal(2);
    expect(context.store.jobs.local.readCount.bytesRead / (256 * 256 * 100)).to.be.within(2, 2.1);
  });

  for (const on of ['Point', 'Cell']) {
    it(`of a parallel image with ${on.toLowerCase()} data is joined from pieces in any order`, async () => {
      const grid = 'Origin="1 2 3" Spacing="0.5 1 2"';
      const extents = [
        [20, 45, 3, 9, 30, 70],
        [4, 20, 3, 9, 30, 70],
        [4, 45, 3, 9, -2, 30],
        [0, -1, 0, -1, 0, -1],
      ];
      const pieces = extents.map((extent, at) => {
        const dims = [0, 2, 4].map((k) => Math.max(0, extent[k + 1] - extent[k] + Number(on === 'Point')));
        const values = samplesOf(Int32Array, dims, (x, y, z) => 1e9 + x * y - 7 * z, [extent[0], extent[2], extent[4]]);
        const array = `<DataArray Name="v" type="Int32">${values.join(' ')}</DataArray>`;
        const piece = `<Piece Extent="${extent.join(' ')}"><${on}Data>${array}</${on}Data></Piece>`;
        write(`${at}.vti`, `<VTKFile><ImageData ${grid}>${piece}</ImageData></VTKFile>`);
        return `<Piece Extent="${extent.join(' ')}" Source="${at}.vti"/>`;
      });
      const path = write('a.pvti', `<VTKFile><PImageData ${grid}>${pieces.join('')}</PImageData></VTKFile>`);
      const { bounds } = await expectAsWhole(path, { detail: true });
      expect(bounds).to.deep.equal({ min: [3, 5, -1], max: [23.5, 11, 143] });
      expect(context.store.jobs.local.readCount.piecesRead).to.equal(extents.length + 1);
    });
  }
});
