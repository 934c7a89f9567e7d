import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { Scene } from '../../library/index.ts';
import { folderWith } from '../support/folder.ts';
import { ballSamples, nrrdOf, plyOf, torus } from '../support/models.ts';

describe('a scene file of release 0.1.0', () => {
  it('opens whole, with the node ids that it had', async () => {
    const text = readFileSync(new URL('../scene/samples/release-0.1.0.json', import.meta.url), 'utf8');
    const folder = folderWith({ 's.json': text, 'ring.ply': plyOf(torus()), 'ball.nrrd': nrrdOf(4, ballSamples(4)) });
    const scene = new Scene({ cacheFolder: folder });
    try {
      expect(await scene.open(join(folder, 's.json'))).to.deep.equal(['n1', 'n9', 'n10']);
      expect(JSON.parse(JSON.stringify(scene.describe(folder)))).to.deep.equal(JSON.parse(text));
    } finally {
      await scene.close();
    }
  });
});
