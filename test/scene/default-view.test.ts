// The camera of a scene that gives none, from real files.
import { join } from 'node:path';
import { expect } from 'chai';
import { Scene } from '../../library/index.ts';
import { length, subtract } from '../../common/geometry.ts';
import { folderWith } from '../support/folder.ts';
import { ballSamples, nrrdOf, plyOf, torus } from '../support/models.ts';

const nrrdIn = (space) =>
  `NRRD0004\ntype: uint8\ndimension: 3\nspace: ${space}\nsizes: 2 2 2\nencoding: ascii\n\n0 1 2 3 4 5 6 7\n`;

/** A speck around the sample 84, 12, 44 in an otherwise empty cube of 97. */
function speck() {
  const samples = new Uint8Array(97 ** 3);
  samples[84 + 97 * (12 + 97 * 44)] = 255;
  return nrrdOf(97, samples);
}

describe('the default view', () => {
  let folder;
  before(() => {
    folder = folderWith({
      'a.stl': 'solid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 1\nendfacet\nendsolid\n',
      'a.ply': plyOf(torus(0.3, 300, 100)),
      'lps.nrrd': nrrdIn('left-posterior-superior'),
      'ras.nrrd': nrrdIn('RAS'),
      'ball.nrrd': nrrdOf(8, ballSamples(8)),
      'speck.nrrd': speck(),
    });
  });

  async function cameraOf(nodes, view, options) {
    const scene = new Scene({ cacheFolder: folder, ...options });
    try {
      for (const node of nodes) await scene.add(node);
      return await scene.camera(view);
    } finally {
      await scene.close();
    }
  }
  const model = (name, style) => ({ model: join(folder, name), ...style });
  const volume = (name, style) => ({ volume: join(folder, name), ...style });
  const upOf = async (...given) => 'xyz'[(await cameraOf(...given)).up.indexOf(1)];

  it('has z up if the formats of all files do', async () => {
    expect(await upOf([model('a.stl', { rotate: [0, 0, 1, 30] }), volume('lps.nrrd')])).to.equal('z');
    expect(await upOf([model('a.stl'), volume('ball.nrrd')])).to.equal('y');
  });

  it('has y up if a node tips the file over, the camera has a position, or it is asked for', async () => {
    expect(await upOf([model('a.stl', { rotate: [1, 0, 0, -90] })])).to.equal('y');
    expect(await upOf([model('a.stl')], { camera: { position: [0, 0, 3] } })).to.equal('y');
    expect(await upOf([model('a.stl')], { camera: { up: [0, 1, 0] } })).to.equal('y');
  });

  it('looks a patient in the face', async () => {
    const sideOf = async (name) => Math.sign((await cameraOf([volume(name)], { view: 'front' })).position[1]);
    expect([await sideOf('lps.nrrd'), await sideOf('ras.nrrd')]).to.deep.equal([-1, 1]);
  });

  it('frames what shows of a volume', async () => {
    const { position, target } = await cameraOf([volume('speck.nrrd')]);
    expect(target).to.deep.equal([84, 12, 44]);
    expect(length(subtract(position, target))).to.be.below(30);
  });

  it('frames the whole box of a volume that is full or clear throughout, and of a sequence', async () => {
    const even = (opacity) => volume('speck.nrrd', { transfer: [{ value: 0, color: 'red', opacity }] });
    for (const node of [even(0), even(0.1), { sequence: [join(folder, 'speck.nrrd')] }]) {
      expect((await cameraOf([node])).target).to.deep.equal([48, 48, 48]);
    }
  });

  it('is the same with levels of detail', async () => {
    const nodes = [model('a.ply')];
    expect(await cameraOf(nodes, {}, { detail: true })).to.deep.equal(await cameraOf(nodes));
  });
});
