// A model may use only the files in or below its own folder, or in a folder that the user allows.
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { resolveAllowedFolders } from '../../formats/io/side-files.ts';
import { lines, read, write } from './files.ts';
import { record } from './recording-sink.ts';
import { SAMPLES } from './samples.ts';
import { gltf, nrrd, ply } from './writers.ts';

const failure = (promise) =>
  promise.then(
    () => expect.fail('the file was accepted'),
    ({ message }) => message,
  );

const withMtl = (mtl) => ({ 'model/a.obj': SAMPLES.OBJ['a.obj'], 'model/a.mtl': lines('newmtl m', mtl) });
const header = (name) => nrrd({ type: 'uchar', dimension: 3, sizes: '2 2 2', encoding: 'raw', 'data file': name });
const PLY_ELEMENTS = {
  vertex: ['float x, float y, float z, float s, float t', [0, 0, 0, 0, 0], [1, 0, 0, 1, 0], [0, 1, 0, 0, 1]],
  face: ['list uchar int vertex_indices', [[0, 1, 2]]],
};

/** Each names the file private/secret. */
const NAMING = {
  'an OBJ texture': withMtl('map_Kd ../private/secret'),
  'an OBJ material file': { 'model/a.obj': lines('mtllib ..\\private\\SECRET', 'v 0 0 0') },
  'a PLY texture': { 'model/a.ply': ply('ascii', PLY_ELEMENTS, ['comment TextureFile ../private/secret']) },
  'a glTF buffer': { 'model/a.gltf': JSON.stringify(gltf({ buffers: [{ uri: '%2e%2e/private/secret' }] })) },
  'a NRRD data file': { 'model/a.nhdr': header('sub/../../private/secret') },
};
const SECRET = { 'private/secret': '#'.repeat(36) };

describe('side files', () => {
  for (const [what, files] of Object.entries(NAMING)) {
    it(`reads ${what} outside the model's folder only where it is allowed`, async () => {
      const path = write({ ...files, ...SECRET });
      expect(await failure(record(path))).to.match(/lies outside the model's folder, in .*private; .*--allow-path/);
      const allowedFolders = resolveAllowedFolders([join(dirname(path), '../private')]);
      expect((await record(path, { allowedFolders })).sideFiles.at(-1)).to.match(/secret$/);
    });
  }

  it('resolves links first, and is not misled by a folder whose name starts alike', async () => {
    const path = write({ 'model/a.nhdr': header('link/secret'), 'model2/secret': '12345678' });
    symlinkSync('../model2', join(dirname(path), 'link'));
    expect(await failure(record(path))).to.include('--allow-path');
  });

  it('reads a model that is linked into a folder together with its side files', async () => {
    const path = write(SAMPLES.NHDR);
    const links = join(dirname(path), 'links');
    mkdirSync(links);
    for (const name of Object.keys(SAMPLES.NHDR)) symlinkSync(`../${name}`, join(links, name));
    expect((await record(join(links, 'a.nhdr'))).volume.samples).to.have.length(8);
  });

  it('prefers a copy beside the model to one that is not allowed', async () => {
    const { textures } = await read({ ...NAMING['an OBJ texture'], ...SECRET, 'model/secret': 'copy' });
    expect(`${textures[0].image}`).to.equal('copy');
  });

  it('lets the pieces of a parallel file lie anywhere', async () => {
    const { 'a.pvti': summary, ...pieces } = SAMPLES.PVTI;
    const { volume } = await read({ 'model/a.pvti': summary.replaceAll('Source="', 'Source="../'), ...pieces });
    expect(volume.dims).to.deep.equal([3, 2, 2]);
  });

  it('allows the working folder, unless it is the home folder or above', () => {
    const [before, work] = [process.cwd(), realpathSync(dirname(write({ a: '' })))];
    const allowedFrom = (folder) => {
      process.chdir(folder);
      return resolveAllowedFolders();
    };
    try {
      expect([work, homedir(), '/'].map(allowedFrom)).to.deep.equal([[work], [], []]);
    } finally {
      process.chdir(before);
    }
    expect(() => resolveAllowedFolders([join(work, 'a')])).to.throw(/takes a folder/);
  });
});
