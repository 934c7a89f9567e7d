import { expect } from 'chai';
import { mat4n } from 'wgpu-matrix';
import { AssetStore } from '../../scene/cache/index.ts';
import { describeContents } from '../../scene/graph/contents.ts';
import { assetsFor, graphOf, model } from '../scene/assets.ts';
import { folderWith } from '../support/folder.ts';

describe('the placements of a model', () => {
  let store;
  beforeEach(() => (store = new AssetStore(folderWith())));
  afterEach(() => store.close());

  function addTriangle(sink, corners) {
    const pool = sink.pool();
    pool.append(Float64Array.from(corners));
    const part = sink.part({ pool, primitive: 'triangles', material: { alpha: 'opaque' }, coords: 'none' });
    part.append(Uint32Array.of(0, 1, 2));
    return part;
  }

  function contentsOf(asset) {
    const graph = graphOf(model('m'));
    return describeContents({ graph, assets: assetsFor(graph, () => asset) }, store);
  }

  it('are packed into groups if there are many of one part, and lie where they would alone', async () => {
    const asset = await store.build((sink) => {
      const part = addTriangle(sink, [1e6, 0, 0, 1e6 + 1, 0, 0, 1e6, 1, 0]);
      for (let z = 0; z < 8200; z++) part.place(mat4n.rotateZ(mat4n.translation([0, 0, z]), Math.PI / 2));
    });
    expect(asset.placements.map(({ instances }) => instances?.count)).to.deep.equal([4096, 4096, ...Array(8)]);
    const { triangles, instances, bounds } = await contentsOf(asset);
    expect([triangles, instances]).to.deep.equal([8200, 8200]);
    for (const { min, max } of [bounds, asset.bounds]) {
      [...min, ...max].forEach((value, at) => expect(value).to.be.closeTo([-1, 1e6, 0, 0, 1e6 + 1, 8199][at], 1e-6));
    }
  });

  it('carry the unit of a huge or tiny model, whose stored size is near 1', async () => {
    for (const size of [1e20, 1e-20]) {
      const asset = await store.build((sink) => addTriangle(sink, [0, 0, 0, size, 0, 0, 0, size, 0]).place());
      expect(asset.parts[0].bounds.max[0]).to.be.within(0.5, 2);
      expect((await contentsOf(asset)).bounds.max[0] / size).to.be.closeTo(1, 1e-6);
    }
  });
});
