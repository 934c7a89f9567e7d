// What must not change the picture: the kind of device, its size, and whether draws are speculative.
import { expect } from 'chai';
import sharp from 'sharp';
import { mat4n } from 'wgpu-matrix';
import { torus } from '../support/models.ts';
import { joined, sheet, useRig, viewOf, wall } from './rig.ts';

describe('the renderer on any device', () => {
  const rig = useRig();
  const view = { ...viewOf(), width: 200, height: 150 };
  let items;

  before(async () => {
    const at = (x, angle) => mat4n.rotateX(mat4n.translation([x, 0, -3]), angle);
    items = [
      await rig.surface(torus(0.3, 200, 60), { unlit: false, matrix: at(-0.4, 0.9) }),
      await rig.surface(torus(0.3, 12, 6), { unlit: false, color: [1, 0.5, 0, 1], matrix: at(0.4, -0.4) }),
      await rig.surface(torus(0.4), { unlit: false, color: [0, 0.5, 1, 0.5], matrix: at(0, 1.4) }),
    ];
  });

  const tunings = {
    "a card's settings": {
      pagesInTables: false,
      workgroupSize: 64,
      workgroupsMin: 64,
      logBlock: 1,
      shadeRun: 1,
      buffersFragments: false,
      flattenPixels: 4,
    },
    '32-bit atomics alone': { wideAtomics: false },
    'small regions': { regionPixelsMax: 5000 },
    'small queues': { queueEntriesMax: 6000 },
  };
  for (const [name, tuning] of Object.entries(tunings)) {
    it(`draws the same tile with ${name}`, async () => {
      expect(await rig.draw(items, { view, renderer: rig.rendererWith({ tuning }) })).to.deep.equal(
        await rig.draw(items, { view }),
      );
    });
  }

  it('settles exact ties by the place in the scene, also among many items', async () => {
    const first = await rig.surface(wall(1, 3), { color: [1, 0, 0, 1] });
    const copies = Array.from({ length: 2000 }, (_, i) => ({
      ...first,
      color: [0, 1, 0, 1],
      place: first.place + 18 * (i + 1),
    }));
    const picture = await rig.picture([first, ...copies].toReversed(), { view: viewOf({ width: 8, height: 8 }) });
    expect(picture.levelsFrom(() => [1, 0, 0, 1])).to.equal(0);
  });

  describe('when it speculates', () => {
    const countsDuring = async ({ graph }, work) => {
      const before = { ...graph.counts };
      await work();
      return { submits: graph.counts.submits - before.submits, waits: graph.counts.waits - before.waits };
    };
    const steady = async (job) => {
      const renderer = rig.rendererWith({ tuning: { speculates: true } });
      for (let frame = 0; frame < 3; frame++) await renderer.draw(job);
      return renderer;
    };

    it('makes a steady draw with one submit and one wait', async () => {
      const job = rig.job(items, { view });
      const renderer = await steady(job);
      expect(await countsDuring(renderer, () => renderer.draw(job))).to.deep.equal({ submits: 1, waits: 1 });
    });

    it('lets the next draw start before the last is read, and still draws what was missing', async () => {
      const behind = await rig.surface(wall(1, 50), { matrix: mat4n.rotationY(Math.PI) });
      const job = rig.job([...items, behind], { view });
      const turned = { ...job, task: { ...job.task, view: { ...view, right: [-1, 0, 0], forward: [0, 0, 1] } } };
      const expected = [(await rig.renderer.draw(job)).tile, (await rig.renderer.draw(turned)).tile];
      const renderer = await steady(job);
      const second = [];
      const first = await renderer.draw({ ...job, onSubmitted: () => second.push(renderer.draw(turned)) });
      expect([first.tile, (await second[0]).tile]).to.deep.equal(expected);
    });

    it('loads the pages beside a moving view with the first that it misses, but not for a still', async () => {
      const walls = [];
      for (const x of [0, 5, 7])
        walls.push(await rig.surface(wall(1 + x / 1000, 3), { matrix: mat4n.translation([x, 0, 0]) }));
      const job = rig.job(walls);
      const from = (x) => ({ ...job, task: { ...job.task, view: { ...job.task.view, eye: [x, 0, 0] } } });
      const renderer = await steady(job);
      expect(renderer.usage.pagesRead).to.equal(1);
      await renderer.draw(from(3));
      expect(renderer.usage.pagesRead).to.equal(3);
    });
  });

  it('merges the slices of a bucket again once culling has thinned it out', async () => {
    const front = await rig.surface(wall(4, 2));
    const ring = await rig.surface(torus(0.3, 60, 30), { matrix: mat4n.translation([0, 0, -5.5]) });
    const rings = Array.from({ length: 400 }, (_, i) => ({ ...ring, place: ring.place + 3600 * i }));
    const renderer = rig.rendererWith({ tuning: { queueEntriesMax: 8000 } });
    const dispatchesOf = async (job) => {
      const before = renderer.graph.counts.dispatches;
      await renderer.draw({ ...job });
      return renderer.graph.counts.dispatches - before;
    };
    const job = rig.job([front, ...rings], { view: viewOf({ width: 16, height: 16 }) });
    const counts = [];
    for (let frame = 0; frame < 5; frame++) counts.push(await dispatchesOf(job));
    expect(counts[4]).to.be.below(counts[1]);
  });

  describe('with textures', () => {
    const textured = async (width, height, texel, { mesh, coords, filter }) => {
      const texels = new Uint32Array(width * height).map(
        (_, i) => texel(i % width, Math.floor(i / width)) | 0xff000000,
      );
      const raw = { width, height, channels: 4 };
      const image = await sharp(new Uint8Array(texels.buffer), { raw }).png({ compressionLevel: 0 }).toBuffer();
      const item = await rig.surface((sink) => {
        const pool = sink.pool();
        pool.append(mesh.positions, { coords: Float32Array.from(coords) });
        const material = { texture: sink.texture('image', image, ['clamp-to-edge', 'repeat']), alpha: 'opaque' };
        const part = sink.part({ pool, primitive: 'triangles', material, coords: 'texture' });
        part.append(mesh.indices);
        part.place();
      });
      return { ...item, texture: { ...item.texture, filter } };
    };
    const screen = sheet([-1, 0.75, -1], [2, 0, 0], [0, -1.5, 0]);
    const stretch = (from, to) => [from, 0, to, 0, from, 1, to, 1];

    it('shows every texel of one that is wider than 8,192, across the borders of its tiles', async () => {
      const item = await textured(9000, 1, (x) => (x % 2) * 255, {
        mesh: screen,
        coords: stretch(8800 / 9000, 8864 / 9000),
      });
      expect((await rig.picture([item])).levelsFrom((x) => [x % 2])).to.be.below(2);
    });

    it('keeps a hard edge between texels with nearest filtering', async () => {
      const item = await textured(2, 1, (x) => x * 255, { mesh: screen, coords: stretch(0, 1), filter: 'nearest' });
      expect((await rig.picture([item])).levelsFrom((x) => [Number(x >= 32)])).to.equal(0);
    });

    it('reads only the tiles that show of one that is larger than the budget', async () => {
      const item = await textured(2304, 2304, (x) => x & 255, {
        mesh: screen,
        coords: [0, 0, 1, 0, 0, 1, 1, 1].map((c) => c / 64),
      });
      const reads = [];
      const blobs = { read: (blob) => (reads.push(blob), rig.blobs.read(blob)) };
      const picture = await rig.picture([item], { renderer: rig.rendererWith({ memoryMb: 1, blobs }) });
      expect(picture.levelsFrom((x) => [Math.max(((x + 0.5) * 36) / 64 - 0.5, 0) / 255])).to.be.below(1);
      expect(reads.length).to.be.at.most(3);
    });

    it('takes as many dispatches for forty as for one', async () => {
      const tiles = [];
      for (let i = 0; i < 40; i++) {
        const mesh = joined([sheet([i / 20 - 1, 0.5, -1], [0.05, 0, 0], [0, -1, 0])]);
        tiles.push(await textured(2, 2, () => 6 * i, { mesh, coords: stretch(0, 1) }));
      }
      const dispatchesFor = async (job) => {
        await rig.renderer.draw(job);
        const before = rig.renderer.graph.counts.dispatches;
        await rig.renderer.draw(job);
        return rig.renderer.graph.counts.dispatches - before;
      };
      expect(await dispatchesFor(rig.job(tiles))).to.equal(await dispatchesFor(rig.job(tiles.slice(0, 1))));
      const picture = await rig.picture(tiles);
      expect(
        picture.levelsFrom((x, y) => (y === 24 && x % 8 === 0 ? [(6 * Math.floor((x + 0.5) / 1.6)) / 255] : undefined)),
      ).to.be.below(0.1);
    });
  });
});
