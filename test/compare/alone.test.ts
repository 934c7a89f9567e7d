import { expect } from 'chai';
import { launch, Scene } from '../../library/index.ts';
import { folderWith } from '../support/folder.ts';
import { torus } from '../support/models.ts';
import { expectSamePicture } from '../support/pictures.ts';

describe('frames for measuring', () => {
  let scene, cluster;
  before(async () => {
    scene = new Scene({ cacheFolder: folderWith() });
    await scene.addMesh(torus(0.3, 400, 100));
    scene.set(await scene.addMesh(torus(0.3, 400, 100), { opacity: 0.5 }), { rotate: [1, 0, 0, 80] });
    cluster = await launch(scene, { workers: 3 });
  });
  after(async () => {
    await cluster.close();
    await scene.close();
  });

  it('run one task at a time, on the workers asked for, and give the same picture', async () => {
    const size = [160, 120];
    const [single, alone] = [await cluster.render({ size, workers: 1 }), await cluster.render({ size, alone: true })];
    await expectSamePicture(alone, single);
    expect([single, alone].map(({ timeline }) => new Set(timeline.map(({ worker }) => worker)).size)).to.deep.equal([
      1, 3,
    ]);
    const work = alone.timeline.filter(({ phase }) => phase !== 'wait' && phase !== 'send');
    expect(work.toSorted((a, b) => a.startMs - b.startMs).map(({ task }) => task)).to.deep.equal(
      work.map(({ task }) => task).toSorted((a, b) => a - b),
    );
  });
});
