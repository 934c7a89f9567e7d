// Ray queries, on pages but without a cluster.
import { expect } from 'chai';
import { castRays, checkRays } from '../../library/rays.ts';
import { AssetStore } from '../../scene/cache/index.ts';
import { buildRenderList } from '../../scene/graph/index.ts';
import { writeMeshData } from '../../scene/loading/from-arrays.ts';
import { seeded, sheet } from '../render/rig.ts';
import { folderWith } from '../support/folder.ts';
import { assetsFor, CAMERA, graphOf, model } from './assets.ts';

describe('ray queries', () => {
  let store, slope;
  // It has several pages, and is at the height y = x / 2.
  before(async () => {
    store = new AssetStore(folderWith());
    slope = await store.build((sink) => writeMeshData(sink, sheet([0, 0, 0], [8, 4, 0], [0, 0, 8], 96)));
  });
  after(() => store.close());
  const cast = (graph, rays) =>
    castRays(
      rays,
      buildRenderList(
        graph,
        assetsFor(graph, () => slope),
        CAMERA,
        0,
      ),
      store,
    );
  const down = (x, z, rest) => ({ origin: [x, 100, z], direction: [0, -3, 0], ...rest });

  it('find the height of terrain far from the origin, also on the edges of its triangles', async () => {
    const random = seeded(3);
    const places = Array.from({ length: 400 }, (_, i) => (i % 2 ? [16 * random(), 16 * random()] : [i / 25, 4]));
    const hits = await cast(
      graphOf(model('m', { scale: 2, translate: [1e6, 0, 0] })),
      places.map(([x, z]) => down(1e6 + x, z)),
    );
    hits.forEach(({ node, point, distance, normal }, i) => {
      expect(node).to.equal('m');
      expect(point[1]).to.be.closeTo(places[i][0] / 2, 1e-5);
      expect(distance).to.be.closeTo(100 - point[1], 1e-9);
      expect(normal[1]).to.be.closeTo(2 / Math.sqrt(5), 1e-4);
    });
  });

  it('take the nearest surface that is not clipped, within their reach', async () => {
    const upper = model('upper', { translate: [0, 10, 0], clip: { normal: [1, 0, 0], offset: 4 } });
    const rays = [
      down(2, 1),
      down(6, 1),
      down(6, 1, { maxDistance: 90 }),
      down(9, 1),
      down(2, 1, { direction: [0, 1, 0] }),
    ];
    const hits = await cast(graphOf(model('lower'), upper), rays);
    expect(hits.map((hit) => hit?.node)).to.deep.equal(['upper', 'lower', undefined, undefined, undefined]);
  });

  it('refuse a ray with no direction', () => {
    expect(() => checkRays([down(0, 0, { direction: [0, 0, 0] })])).to.throw('a direction cannot be');
  });
});
