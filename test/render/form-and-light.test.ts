// Spheres, tubes, depth cues, lights, shadows and ambient occlusion.
import { expect } from 'chai';
import { joined, rayOf, sheet, useRig, viewOf } from './rig.ts';
import { cross, dot, length, subtract, unit } from '../../common/geometry.ts';

const marks = (primitive, positions) => (sink) => {
  const pool = sink.pool();
  pool.append(Float64Array.from(positions.flat()));
  const part = sink.part({ pool, primitive, material: { alpha: 'opaque', cutoff: 0, unlit: false }, coords: 'none' });
  part.append(
    Uint32Array.from(primitive === 'points' ? positions.keys() : positions.slice(1).flatMap((_, i) => [i, i + 1])),
  );
  part.place();
};
const grey = (alpha) => [alpha, alpha, alpha, alpha];

describe('spheres and tubes', () => {
  const rig = useRig();
  const view = viewOf();

  it('cover the rays that meet them, small or large, with two layers if transparent', async () => {
    for (const [centre, max] of [
      [[0.3, 0.1, -2], 0.9],
      [[-1, 0.5, -3], 0.2],
    ]) {
      const item = await rig.surface(marks('points', [centre]), { radius: { max }, color: [1, 1, 1, 0.5] });
      const covers = (x, y) => length(cross(unit(rayOf(view, x, y)), centre)) < max;
      expect((await rig.picture([item])).levelsFrom((x, y) => grey(covers(x, y) ? 0.75 : 0))).to.be.below(0.1);
    }
  });

  it('cut a surface at their true depth, although their centres are behind it', async () => {
    const ball = await rig.surface(marks('points', [[0, 0, -2.3]]), { radius: { max: 0.5 } });
    const wall = await rig.surface(sheet([-4, -4, -2], [8, 0, 0], [0, 8, 0]), { color: [0, 0, 0, 1] });
    const shows = (x, y) => 2 * Math.hypot(...rayOf(view, x, y).slice(0, 2)) < 0.4;
    expect((await rig.picture([ball, wall])).levelsFrom((x, y) => [Number(shows(x, y))])).to.be.below(0.1);
  });

  it('show no joint inside a transparent tube', async () => {
    const path = [-4, -0.5, -0.3, 0.4, 4].map((x) => [x, x / 2, -2]);
    const item = await rig.surface(marks('lines', path), { radius: { max: 0.3 }, color: [1, 1, 1, 0.5] });
    const axis = subtract(path[1], path[0]);
    const covers = (x, y) => Math.abs(dot(unit(cross(rayOf(view, x, y), axis)), path[0])) < 0.3;
    expect((await rig.picture([item])).levelsFrom((x, y) => grey(covers(x, y) ? 0.75 : 0))).to.be.below(0.1);
  });

  it('darkens the far points of a cloud without normals', async () => {
    const positions = [
      [-1, 0, -2],
      [2, 0, -4],
    ];
    const { at } = await rig.picture([await rig.surface(marks('points', positions), { unlit: false, size: 4 })]);
    expect(at(16, 24)[0]).to.be.closeTo(1, 0.01);
    expect(at(48, 24)[0]).to.be.closeTo(0.45, 0.01);
  });
});

describe('lighting', () => {
  const rig = useRig();
  const view = viewOf({ orthographic: true });
  const lit = (lighting) => ({
    view,
    renderList: { lighting: { lights: [], shadows: false, occlusion: false, ...lighting } },
  });
  const floor = sheet([-2, -2, -3], [4, 0, 0], [0, 4, 0]);

  it('casts the shadow of what is out of view on opaque and transparent surfaces', async () => {
    const plate = await rig.surface(sheet([1.5, -0.5, -1], [1, 0, 0], [0, 1, 0]));
    const options = lit({ shadows: true, lights: [{ direction: [1, 0, 1], color: [1, 1, 1] }] });
    for (const alpha of [1, 0.5]) {
      const ground = await rig.surface(floor, { unlit: false, color: [1, 1, 1, alpha] });
      const { at, levelsFrom } = await rig.picture([ground, plate], options);
      const isShaded = (x, y) => x >= 16 && x < 48 && y >= 8 && y < 40;
      expect(at(32, 24)[0]).to.be.below(0.6 * at(2, 2)[0]);
      expect(levelsFrom((x, y) => (isShaded(x, y) ? at(32, 24) : at(2, 2)))).to.be.below(2);
    }
  });

  it('casts shadows into a volume', async () => {
    const roof = await rig.surface(sheet([-2, 2, -4], [2, 0, 0], [0, 0, 4]));
    const data = { dims: [2, 2, 2], samples: new Uint8Array(8), spacing: [4, 3, 1], origin: [-2, -1.5, -3] };
    const fog = await rig.volume(data, { transfer: [{ value: 0, color: [1, 1, 1], opacity: 0.5 }] });
    const { at } = await rig.picture(
      [roof, fog],
      lit({ shadows: true, lights: [{ direction: [0, 1, 0], color: [1, 1, 1] }] }),
    );
    expect(at(48, 24)[0]).to.be.closeTo(0.5, 0.01);
    expect(at(16, 24)[0]).to.be.below(0.25);
    expect(at(16, 24)[3]).to.be.closeTo(0.5, 0.01);
  });

  it('darkens a trench and not open ground', async () => {
    const walls = [-0.9, -0.7].map((x) => sheet([x, -2, -3], [0, 4, 0], [0, 0, 0.4]));
    const items = [await rig.surface(joined([floor, ...walls]), { unlit: false })];
    const [plain, dark] = [await rig.picture(items, { view }), await rig.picture(items, lit({ occlusion: true }))];
    expect(dark.at(6, 24)[0] / plain.at(6, 24)[0]).to.be.below(0.7);
    expect(dark.at(62, 24)[0] / plain.at(62, 24)[0]).to.be.above(0.97);
  });
});
