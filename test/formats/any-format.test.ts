// What must hold for every format: ordinary variations change nothing, and damage never does worse than a refusal.
import { createServer } from 'node:http';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { InputError } from '../../common/errors.ts';
import { readModelFile } from '../../formats/index.ts';
import { bytes, expectRefusal, read, write } from './files.ts';
import { record } from './recording-sink.ts';
import { SAMPLES } from './samples.ts';
import { gltf } from './writers.ts';

const RUNS = Number(process.env.SORTLAST_FUZZ_RUNS ?? 100);

const VARIATIONS = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'bare CR': (text) => text.replaceAll('\n', '\r'),
  'a byte-order mark': (text) => `\ufeff${text}`,
  'blanks at the ends of lines': (text) => text.replaceAll('\n', ' \t\n'),
  'tabs between numbers': (text) => text.replace(/(?<=\d) (?=\d)/g, '\t '),
  'no last line end': (text) => text.trimEnd(),
  'blank lines at the end': (text) => `${text}\n\n`,
};

const contentOf = ({ placements, volume, arrays }) => ({
  parts: placements.map(({ part, matrix }) => [matrix, part.material, part.columns, part.pool.columns]),
  volume,
  arrays,
});

const mapFiles = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => change(name, content)));

const place = fc.noBias(fc.nat(1 << 20));
const damage = fc.oneof(
  fc.tuple(place).map(
    ([at]) =>
      (file) =>
        file.subarray(0, at % file.length),
  ),
  fc.tuple(place, fc.nat(255)).map(
    ([at, byte]) =>
      (file) =>
        Buffer.from(file).fill(byte, at % file.length, (at % file.length) + 1),
  ),
  fc.tuple(place, fc.nat(40)).map(
    ([at, count]) =>
      (file) =>
        bytes(file.subarray(0, at % file.length), file.subarray((at % file.length) + count)),
  ),
  fc
    .tuple(place, fc.constantFrom('-1', '0', '7', '0.5', '60000', '4000000000', '1e300', 'nan', 'null', ''))
    .map(([at, number]) => (file) => {
      const pieces = file.toString('latin1').split(/(\d+)/);
      pieces[(at % pieces.length) | 1] = number;
      return Buffer.from(pieces.join(''), 'latin1');
    }),
);

for (const [format, files] of Object.entries(SAMPLES)) {
  describe(`a file of ${format}`, () => {
    it('is read the same however its text is saved, and with its name in upper case', async () => {
      const clean = contentOf(await read(files));
      expect(clean.volume ?? clean.parts[0]).to.exist;
      for (const [variation, vary] of Object.entries(VARIATIONS)) {
        const varied = mapFiles(files, (name, content) => [
          name.toUpperCase(),
          typeof content === 'string' ? vary(content) : content,
        ]);
        expect(contentOf(await read(varied)), variation).to.deep.equal(clean);
      }
    });

    it('gives a valid model or a clean refusal when it is cut or corrupted', async () => {
      const names = Object.keys(files);
      const check = async (victim, harm) => {
        const path = write(
          mapFiles(files, (name, content) => [name, name === victim ? harm(Buffer.from(content)) : content]),
        );
        await record(path).catch((error) => {
          if (!(error instanceof InputError)) throw error;
          expect(error.message)
            .to.include(dirname(path))
            .and.not.match(/\p{Cc}/u);
        });
      };
      await fc.assert(fc.asyncProperty(fc.constantFrom(...names), damage, check), {
        seed: 6,
        numRuns: RUNS,
        endOnFailure: true,
      });
    });

    it('is refused if it or a side file is a Git LFS pointer', async () => {
      const pointer = 'version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n';
      for (const name of Object.keys(files)) await expectRefusal({ ...files, [name]: pointer }, /Git LFS pointer/);
    });
  });
}

describe('any file', () => {
  it('is refused with advice if its format is not read', async () => {
    await expectRefusal({ 'part.IGES': 'S      1' }, /CAD file.*STL, OBJ or glTF.*\.ply .*\.nrrd/);
    await expectRefusal({ 'notes.txt': 'hello' }, /format is not read.*\.ply/);
    await expectRefusal({ 'a.ply': '' }, /the file is empty/);
  });

  it('is read the same in upper or lower case and indented, if its format has keywords', async () => {
    const changes = [(text) => text.toUpperCase(), (text) => text.toLowerCase(), (text) => text.replace(/^/gm, '  ')];
    // The names in an HDF5 file are not keywords.
    const vary = (text, change) => change(text).replace(/(?<=\.h5:)\/\w+/gi, (name) => name.toLowerCase());
    const shown = async (files) => ({ ...contentOf(await read(files)), arrays: undefined });
    for (const format of ['XDMF', 'ASCII EnSight', 'MHD', 'ASCII STL']) {
      for (const change of changes) {
        const varied = mapFiles(SAMPLES[format], (name, text) => [
          name,
          typeof text === 'string' ? vary(text, change) : text,
        ]);
        expect(await shown(varied), `${format}: ${String(change)}`).to.deep.equal(await shown(SAMPLES[format]));
      }
    }
  });

  it('is refused if its text is UTF-16', async () => {
    for (const format of ['ASCII PLY', 'OBJ', 'ASCII STL', 'glTF', 'ASCII VTP', 'ASCII legacy VTK', 'NHDR']) {
      const [[name, text]] = Object.entries(SAMPLES[format]);
      await expectRefusal({ [name]: Buffer.from(`\ufeff${String(text)}`, 'utf16le') }, /UTF-16; save it as UTF-8/);
    }
  });

  it('never makes us fetch anything', async () => {
    let connections = 0;
    const server = createServer((_, response) => response.end()).on('connection', () => connections++);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    try {
      const address = `http://127.0.0.1:${server.address().port}/side`;
      await expectRefusal(
        { 'a.gltf': JSON.stringify(gltf({ buffers: [{ uri: address }] })) },
        /nothing is ever fetched/,
      );
      await expectRefusal({ ...SAMPLES.OBJ, 'a.mtl': `newmtl m\nmap_Kd ${address}` }, /nothing is ever fetched/);
      await expectRefusal({ 'a.pvti': SAMPLES.PVTI['a.pvti'].replace('0.vti', address) }, /nothing is ever fetched/);
      expect(connections).to.equal(0);
    } finally {
      server.close();
    }
  });

  it("stops with the sink's own error when the work is cancelled", async () => {
    const cancelled = new Error('cancelled');
    const ignore = () => ({ append() {}, place() {} });
    const progress = () => {
      throw cancelled;
    };
    const sink = new Proxy({ progress }, { get: (own, method) => own[method] ?? ignore });
    for (const files of Object.values(SAMPLES)) {
      expect(await readModelFile(write(files), sink).catch((error) => error)).to.equal(cancelled);
    }
  });
});
