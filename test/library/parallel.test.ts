// The faults that parallel renderers are known for, on one cluster of real workers.
import { expect } from 'chai';
import { launch, ROOT, Scene, TRANSPARENCIES } from '../../library/index.ts';
import { ballSamples, quad, torus } from '../support/models.ts';
import { differingPixels, expectSamePicture, pixelAt } from '../support/pictures.ts';

const WORKERS = 9;
const FRONT = { position: [0, 0, 4], target: [0, 0, 0], up: [0, 1, 0], fov: 40 };
const VIEW = { size: [96, 64], camera: FRONT, background: [0, 0, 0] };
const [RED, GREEN, BLUE] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

const expectPixel = (frame, [x, y], color, what) =>
  color.forEach((value, at) => expect(pixelAt(frame, x, y)[at], what).to.be.closeTo(value * 255, 2));

describe('a cluster of nine workers', () => {
  let scene, cluster;
  const add = (mesh, color, opacity = 1, more = {}) => scene.addMesh(mesh, { color, opacity, unlit: true, ...more });
  const render = (options) => cluster.render({ ...VIEW, ...options });

  /** Calls `check` with the picture of each strategy on each of some numbers of workers. */
  async function onEach(counts, options, check) {
    for (const transparency of TRANSPARENCIES) {
      cluster.reconfigure({ transparency });
      for (const workers of counts) await check(await render({ ...options, workers }), `${transparency} on ${workers}`);
    }
  }

  async function expectSameOnEach(counts, options) {
    const alone = await render({ ...options, workers: 1 });
    await onEach(counts, options, (frame, what) => expectSamePicture(frame, alone, { what }));
    return alone;
  }

  async function addRings() {
    await add(torus(0.15), RED, 1, { rotate: [1, 0, 0, 50], unlit: false });
    await add(torus(0.35), GREEN, 0.4, { rotate: [1, 0, 0, 50] });
    await add(torus(0.25), BLUE, 0.5, { rotate: [0, 0, 1, 70], unlit: false });
  }

  before(async () => {
    scene = new Scene();
    cluster = await launch(scene, { workers: WORKERS });
  });

  afterEach(() => {
    for (const id of scene.graph.node(ROOT).children) scene.remove(id);
    cluster.reconfigure({ transparency: null });
  });

  after(async () => {
    await cluster?.close();
    await scene.close();
  });

  it('draws fewer triangles than it has workers', async () => {
    await add({ positions: Float32Array.of(-1, -1, 0, 1, -1, 0, 0, 1, 0) }, RED);
    await add({ positions: Float32Array.of(-1, -1, 1, 1, -1, 1, 0, 1, 1) }, BLUE, 0.5);
    expectPixel(await expectSameOnEach([WORKERS]), [48, 32], [0.5, 0, 0.5]);
  });

  it('draws the background alone for an empty scene, and for a camera that faces away', async () => {
    const options = { camera: { ...FRONT, target: [0, 0, 9] }, background: [0.2, 0.4, 0.6] };
    const isBlank = ({ pixels }, what) => expect(new Set(pixels), what).to.have.all.keys(51, 102, 153, 255);
    await onEach([3], options, isBlank);
    await addRings();
    await onEach([1, 4], options, isBlank);
  });

  it('blends two quads that cross in an X in the order of each side', async () => {
    await add(quad([0, 0, 0], [1, 0, 1], [0, 1, 0]), RED, 0.5);
    await add(quad([0, 0, 0], [1, 0, -1], [0, 1, 0]), BLUE, 0.5);
    await onEach([1, 2, 5], {}, (frame, what) => {
      expectPixel(frame, [55, 32], [0.5, 0, 0.25], what);
      expectPixel(frame, [40, 32], [0.25, 0, 0.5], what);
    });
  });

  for (const [opacity, color] of [
    [1, RED],
    [0.5, [0.5, 0.25, 0.125]],
  ]) {
    it(`puts the earlier of coplanar sheets in front, at opacity ${String(opacity)}`, async () => {
      // Their centres differ, so they go to different workers.
      for (const [x, sheet] of [
        [0.5, RED],
        [-0.5, GREEN],
        [0, BLUE],
      ])
        await add(quad([x, 0, 0], [1, 0, 0], [0, 1, 0]), sheet, opacity);
      await onEach([1, 2, 3], {}, (frame, what) => {
        for (let x = 39; x < 57; x++) expectPixel(frame, [x, 30], color, what);
      });
    });
  }

  it('draws with the eye exactly in a cutting plane', async () => {
    await addRings();
    cluster.reconfigure({ transparency: 'ranged' });
    const { plan } = await render({ workers: 2 });
    const { min } = plan.tasks.find(
      ({ content, box }) => content === 'transparent' && box.min.some(Number.isFinite),
    ).box;
    const axis = min.findIndex(Number.isFinite);
    const [position, target] = [
      [2.5, 2.5, 2.5],
      [0, 0, 0],
    ].map((point) => point.with(axis, min[axis]));
    const options = { camera: { position, target }, size: [95, 63] };
    const alone = await render({ ...options, workers: 1 });
    const cuts = [];
    await onEach([2], options, (frame, what) => {
      cuts.push(...frame.plan.tasks.map(({ box }) => box?.min[axis]));
      return expectSamePicture(frame, alone, { what });
    });
    expect(cuts).to.include(position[axis]);
  });

  for (const size of [
    [257, 131],
    [3, 2],
  ]) {
    it(`gives the same picture of ${size.join('x')} on 2 to ${WORKERS} workers`, async () => {
      await addRings();
      const counts = Array.from({ length: WORKERS - 1 }, (_, index) => index + 2);
      const alone = await expectSameOnEach(counts, { size, camera: { ...FRONT, fov: 30 } });
      expect(new Set(alone.pixels).size).to.be.above(3);
    });
  }

  it('does transparent work where each strategy says', async () => {
    await addRings();
    const drawn = {};
    await onEach([4], {}, ({ plan, spans }) => {
      const ran = new Set(spans.filter(({ phase }) => phase === 'draw').map(({ task }) => plan.tasks[task]));
      const of = (content) => [...ran].filter((task) => task.content === content);
      drawn[cluster.setup.transparency] = { solid: of('opaque'), glass: of('transparent'), plan };
    });
    const workersOf = (tasks) => [...new Set(tasks.map(({ worker }) => worker))];
    const isCut = ({ box }) => [...box.min, ...box.max].some(Number.isFinite);
    const { serial, tiled, ranged, channels } = drawn;

    expect(workersOf(serial.glass)).to.deep.equal(
      workersOf(serial.plan.tasks.filter(({ kind }) => kind === 'present')),
    );
    expect(workersOf(serial.glass)).to.have.length(1);
    expect(workersOf(tiled.glass)).to.have.length(4);
    expect(tiled.glass.filter(isCut)).to.deep.equal([]);
    expect(tiled.glass.reduce((sum, { rect }) => sum + rect.width * rect.height, 0)).to.be.at.most(96 * 64);
    expect(workersOf(ranged.glass.filter(isCut)))
      .to.have.length(4)
      .and.include.members(workersOf(ranged.solid));
    expect(workersOf(channels.glass.filter(isCut)).length).to.be.above(1);
    expect(
      workersOf(channels.glass).filter((worker) => workersOf(channels.solid).includes(worker)).length,
    ).to.be.at.most(1);
    expect(channels.solid.map(({ channel }) => channel)).to.not.include.members([channels.glass[0].channel]);
  });

  it('gives the same picture in pieces as whole, with a volume and antialiasing too', async () => {
    await addRings();
    await scene.addVolume({
      dims: [9, 9, 9],
      samples: ballSamples(9),
      spacing: [0.2, 0.2, 0.2],
      origin: [-0.8, -0.8, -0.8],
    });
    for (const samples of [1, 4]) {
      const options = { size: [131, 77], workers: 2, samples };
      const [whole, pieces] = [await render(options), await render({ ...options, piecePixels: 48 * 48 })];
      expect(
        pieces.timeline.filter(({ what, phase }) => what === 'present' && phase === 'assemble').length,
      ).to.be.above(4);
      await expectSamePicture(pieces, whole, { levels: samples === 1 ? 2 : 5 });
    }
  });

  it('carries nothing over between the frames of a fast orbit, or of a camera that jumps', async () => {
    await addRings();
    await add(quad([0, 0, 1.5], [0.8, 0, 0], [0, 0.8, 0]), [1, 1, 0]);
    const jumps = [
      [0, 0, 4],
      [0, 0, -4],
      [0.1, 0.2, 0.3],
      [0, 0, 40],
      [0, 0, 1.6],
      [3, 3, 0],
    ];
    for (const film of [{ orbit: 67 }, { camera: (index) => ({ ...FRONT, position: jumps[index] }) }]) {
      const frames = [];
      for await (const frame of cluster.frames({ ...VIEW, ...film, count: jumps.length, workers: 3 }))
        frames.push(frame);
      expect(differingPixels(frames[0], frames[1])).to.not.be.empty;
      // Another worker count, in another order, shares no history with the film.
      for (const frame of frames.reverse()) {
        await expectSamePicture(frame, await render({ camera: frame.camera, workers: 1 }), {
          what: `frame ${frame.index}`,
        });
      }
    }
  });

  it('picks the node, the triangle and the point, whichever worker drew it', async () => {
    const left = await add(quad([-1, 0, 0], [0.9, 0, 0], [0, 1, 0]), RED);
    const right = await add(quad([1, 0, 0], [0.9, 0, 0], [0, 1, 0]), BLUE, 0.5);
    const hits = await Promise.all(
      [
        [30, 45],
        [60, 20],
        [48, 2],
      ].map((pixel) => cluster.pick(pixel, VIEW)),
    );
    const perPixel = (4 * Math.tan(Math.PI / 9)) / 32;
    expect(hits[0]).to.include({ node: left, primitive: 0 });
    expect(hits[1]).to.include({ node: right, primitive: 1 });
    [12.5 * perPixel, 11.5 * perPixel, 0].forEach((value, axis) =>
      expect(hits[1].point[axis]).to.be.closeTo(value, 1e-4),
    );
    expect(hits[2]).to.equal(undefined);
  });
});
