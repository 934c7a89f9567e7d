import { expect } from 'chai';
import { mat4n } from 'wgpu-matrix';
import { gridIndices } from '../../scene/volume-layout.ts';
import { launch, Scene } from '../../library/index.ts';
import { cube, integrate } from './integral.ts';
import { rayOf, useRig, viewOf, wall } from './rig.ts';

const ramp = (low, high, color = [0, 0, 1]) => [
  { value: low, color: [1, 0, 0], opacity: 0 },
  { value: high, color, opacity: 0.7 },
];
const blob = (place) => Math.max(0, 1 - 2.2 * Math.hypot(...place.map((value) => value - 0.5)));
const AHEAD = { origin: [-1, -1, -4], size: 2, side: 70 };
const view = viewOf({ width: 32, height: 24 });
const isProbed = (x, y) => (x + 3 * y) % 7 === 0;

describe('drawing volumes', () => {
  const rig = useRig();

  async function levelsOff(volumes, { surfaces = [], sheets, ...options } = {}) {
    const items = await Promise.all(volumes.map(({ data, field: _field, ...style }) => rig.volume(data, style)));
    const picture = await rig.picture([...items, ...surfaces], { view, ...options });
    expect(picture.covered).to.be.above(50);
    return picture.levelsFrom((x, y) =>
      isProbed(x, y) ? integrate({ ray: rayOf(view, x, y), far: 5, volumes, sheets }) : undefined,
    );
  }

  for (const [Samples, low, high] of [
    [Uint8Array, 0, 255],
    [Int16Array, -3000, 1000],
    [Uint16Array, 40000, 40900],
    [Float32Array, -1e-7, 1e-7],
  ]) {
    it(`integrates ${Samples.name} samples across bricks`, async () => {
      const volume = cube({ ...AHEAD, Samples, valueAt: (place) => low + (high - low) * blob(place) });
      const transfer = ramp(low + (high - low) / 5, high);
      expect(await levelsOff([{ ...volume, transfer, unitDistance: 0.5 }])).to.be.below(3);
    });
  }

  it("integrates 8-bit samples through the GPU's own filter, as cards do", async () => {
    const volume = cube({ ...AHEAD, Samples: Uint8Array, valueAt: (place) => 255 * blob(place) });
    const renderer = rig.rendererWith({ software: false });
    expect(await levelsOff([{ ...volume, transfer: ramp(50, 255), unitDistance: 0.5 }], { renderer })).to.be.below(3);
  });

  it('integrates from an eye inside, with glass and an opaque wall at their depths', async () => {
    const volume = cube({ origin: [-2, -2, -3], size: 4, side: 40, valueAt: ([x, , z]) => (x + z) / 2 });
    const sheets = [
      { depth: 0.73, color: [0, 1, 0, 0.5] },
      { depth: 1.81, color: [1, 1, 1, 1] },
    ];
    const surfaces = await Promise.all(sheets.map(({ depth, color }) => rig.surface(wall(depth), { color })));
    expect(await levelsOff([{ ...volume, transfer: ramp(0, 1), unitDistance: 1 }], { surfaces, sheets })).to.be.below(
      1,
    );
  });

  it('shows a narrow peak of a transfer function that spans all 16 bits', async () => {
    const { data } = cube({ ...AHEAD, side: 4, Samples: Uint16Array, valueAt: () => 30002 });
    data.samples.set([0, 65535]);
    const transfer = [0, 30000, 30002, 30004, 65535].map((value) => ({
      value,
      color: [1, 1, 1],
      opacity: value === 30002 ? 0.5 : 0,
    }));
    expect((await rig.picture([await rig.volume(data, { transfer })])).at(32, 24)[3]).to.be.closeTo(0.75, 0.005);
  });

  it('integrates nearest samples across bricks', async () => {
    const valueAt = (place) => Number(place.every((at) => Math.abs(at - 0.5) < 23 / 69));
    const volume = { ...cube({ ...AHEAD, valueAt }), transfer: ramp(0, 1), unitDistance: 1, interpolation: 'nearest' };
    expect(await levelsOff([volume])).to.be.below(1.5);
  });

  it('shows a band much thinner than a step evenly, with no wood grain', async () => {
    const { data } = cube({ ...AHEAD, side: 12, valueAt: ([x, y, z]) => z + x / 5 + y / 7 });
    const transfer = [0, 0.02, 0].map((opacity, i) => ({ value: 0.6 + i / 1000, color: [1, 1, 1], opacity }));
    const picture = await rig.picture([await rig.volume(data, { transfer, unitDistance: 6e-5 })], {
      view: viewOf({ orthographic: true }),
    });
    // The band is 0.004 deep, and its mean extinction is just over 0.01.
    expect(picture.levelsFrom(() => [1 - Math.exp((-0.010067 * 0.004) / 6e-5)])).to.be.below(1);
  });

  it('lights equal values alike, whatever else the volume holds', async () => {
    const transfer = [20, 40, 1000].map((value, i) => ({ value, color: [1, 0.6, 0], opacity: i && 0.9 }));
    const pictures = [];
    for (const corner of [0, 1000]) {
      const { data } = cube({ ...AHEAD, side: 20, valueAt: (place) => 60 * blob(place) });
      data.samples[0] = corner;
      pictures.push(await rig.picture([await rig.volume(data, { transfer, shaded: true })], { view }));
    }
    expect(pictures[0].at(16, 12)[3]).to.be.above(0.5);
    expect(pictures[1].levelsFrom((x, y) => (x > 10 ? pictures[0].at(x, y) : undefined))).to.be.below(0.1);
  });

  it('draws more volumes that only touch than may overlap, also when they are turned', async () => {
    const block = await rig.volume(cube({ origin: [0, 0, 0], size: 1, side: 2, valueAt: () => 1 }).data, {
      transfer: [{ value: 0, color: [1, 1, 1], opacity: 0.25 }],
    });
    const turned = mat4n.rotateZ(mat4n.translation([0, 0, -4]), 0.7);
    const places = Array.from({ length: 27 }, (_, i) => gridIndices(i, [3, 3]).map((index) => index - 1.5));
    const blocks = places.map((place) => ({ ...block, matrix: mat4n.translate(turned, place) }));
    const picture = await rig.picture(blocks, { view: viewOf({ orthographic: true }) });
    expect(picture.levelsFrom(() => [1 - 0.75 ** 3])).to.be.below(0.5);
    const piled = await rig.draw(places.map(() => ({ ...blocks[0] }))).catch((error) => error);
    expect(piled.message).to.match(/27 volumes overlap/);
  });

  it('leaves NaN samples empty', async () => {
    const { data } = cube({ ...AHEAD, valueAt: ([x]) => (x < 0.5 ? NaN : 1) });
    const picture = await rig.picture(
      [await rig.volume(data, { transfer: [{ value: 0, color: [1, 1, 1], opacity: 0.5 }] })],
      { view },
    );
    expect(picture.at(13, 12)).to.deep.equal([0, 0, 0, 0]);
    expect(picture.at(17, 12)[3]).to.be.closeTo(0.75, 0.005);
  });

  it('draws the same with room for a few bricks as with room for all, surfaces included', async () => {
    const { data } = cube({ ...AHEAD, side: 130, Samples: Uint8Array, valueAt: (place) => 60 + 190 * blob(place) });
    const glass = await rig.surface(wall(3), { color: [0, 1, 0, 0.4] });
    const items = [await rig.volume(data, { transfer: ramp(0, 255) }), glass, await rig.surface(wall(3.6))];
    const renderer = rig.rendererWith({ memoryMb: 4 });
    const [whole, paged] = [await rig.picture(items), await rig.picture(items, { renderer })];
    expect(paged.levelsFrom(whole.at)).to.be.below(0.2);
  });

  it('reads no brick that is empty or hidden', async () => {
    const { data } = cube({ ...AHEAD, side: 97, valueAt: (place) => Number(place.every((value) => value < 0.2)) });
    const volume = await rig.volume(data, { transfer: ramp(0.5, 1) });
    const renderer = rig.rendererWith({});
    await rig.draw([volume, await rig.surface(wall(1))], { renderer });
    expect(renderer.usage.bricksRead).to.equal(0);
    await rig.draw([volume], { renderer });
    expect(renderer.usage.bricksRead).to.equal(1);
  });

  it("draws a volume longer than the GPU's largest texture", async () => {
    const data = {
      dims: [5001, 2, 2],
      samples: new Uint8Array(20004).fill(9),
      origin: [-5, -5, -2],
      spacing: [0.002, 10, 1],
    };
    const volume = await rig.volume(data, { transfer: [{ value: 0, color: [1, 1, 1], opacity: 0.5 }] });
    const picture = await rig.picture([volume], { view });
    expect(picture.levelsFrom((x, y) => [1 - 0.5 ** Math.hypot(...rayOf(view, x, y))])).to.be.below(0.5);
  });

  it('lights a shaded volume from the upper left', async () => {
    const transfer = [0, 0.99].map((opacity, i) => ({ value: 0.2 + i / 10, color: [0.8, 0.8, 0.8], opacity }));
    const volume = await rig.volume(cube({ ...AHEAD, valueAt: blob }).data, {
      transfer,
      unitDistance: 0.02,
      shaded: true,
    });
    const picture = await rig.picture([volume]);
    expect(picture.at(29, 20)[0] - picture.at(35, 28)[0]).to.be.above(0.25);
  });

  it('clips a volume at a plane', async () => {
    const volume = await rig.volume(cube({ ...AHEAD, valueAt: () => 1 }).data, {
      transfer: [{ value: 0, color: [1, 1, 1], opacity: 0.5 }],
    });
    const picture = await rig.picture([volume], { renderList: { clipPlanes: [{ normal: [0, 0, 1], offset: -3 }] } });
    expect(picture.at(32, 24)[3]).to.be.closeTo(0.5, 0.002);
  });

  for (const [workers, transparency] of [
    [1, 'channels'],
    [3, 'channels'],
    [2, 'tiled'],
  ]) {
    it(`mixes two overlapping volumes, one turned, on ${workers} workers (${transparency})`, async () => {
      const first = { ...cube({ ...AHEAD, valueAt: blob }), transfer: ramp(0, 1), unitDistance: 0.3 };
      const own = cube({ origin: [-0.6, -0.6, -0.6], size: 1.2, side: 21, valueAt: ([x]) => x });
      // A quarter turn about z takes the volume's x to the world's y.
      const field = ([x, y, z]) => own.field([y - 0.2, -(x - 0.3), z + 2.8]);
      const second = { data: own.data, field, transfer: ramp(0, 1, [0, 1, 0]), unitDistance: 0.8 };
      const scene = new Scene();
      await scene.addVolume(first.data, { transfer: first.transfer, unitDistance: first.unitDistance });
      const turned = await scene.addVolume(second.data, {
        transfer: second.transfer,
        unitDistance: second.unitDistance,
      });
      scene.set(turned, { rotate: [0, 0, 1, 90], translate: [0.3, 0.2, -2.8] });
      const fov = (360 / Math.PI) * Math.atan(view.window.top);
      scene.configure({
        background: [0, 0, 0],
        camera: { position: [0, 0, 0], target: [0, 0, -3], up: [0, 1, 0], fov },
      });
      const cluster = await launch(scene, { workers, transparency });
      try {
        const { pixels, plan } = await cluster.render({ size: [view.width, view.height] });
        expect(new Set(plan.tasks.filter(({ kind }) => kind === 'draw').map(({ worker }) => worker)).size).to.equal(
          workers,
        );
        for (let i = 0; i < view.width * view.height; i += 5) {
          const ray = rayOf(view, i % view.width, Math.floor(i / view.width));
          const expected = integrate({ ray, far: 5, volumes: [first, second] });
          for (const k of [0, 1, 2]) expect(pixels[4 * i + k], `pixel ${i}`).to.be.closeTo(255 * expected[k], 2);
        }
      } finally {
        await cluster.close();
        await scene.close();
      }
    });
  }
});
