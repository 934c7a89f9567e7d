// Coverage and order in each of the rasteriser's paths.
import { expect } from 'chai';
import { mat4n } from 'wgpu-matrix';
import { joined, seeded, sheet, useRig, viewOf, wall } from './rig.ts';

const HALF_WHITE = [1, 1, 1, 0.5];
const [RED, GREEN, NOTHING] = [
  [1, 0, 0, 1],
  [0, 1, 0, 1],
  [0, 0, 0, 0],
];
const large = { ...viewOf(), width: 320, height: 240 };

/** A fan of slivers from one point to a rim that lies partly outside the view and partly behind the eye. */
function fan(count, radius, random) {
  const rim = Array.from({ length: count }, (_, i) => (2 * Math.PI * (i + 0.9 * random())) / count);
  const points = [[0.13, -0.07], ...rim.map((angle) => [radius * Math.cos(angle), radius * Math.sin(angle)])];
  return {
    positions: Float64Array.from(points.flatMap(([x, y]) => [x, y, -1 + 0.3 * x])),
    indices: Uint32Array.from(rim.flatMap((_, i) => [0, 1 + i, 1 + ((i + 1) % count)])),
  };
}

describe('the rasteriser', () => {
  const rig = useRig();

  // A pixel drawn twice would be 0.75, and one missed would be 0.
  for (const [count, radius] of [
    [7, 2000],
    [300, 40],
    [20000, 2.5],
  ]) {
    it(`draws each pixel of a fan of ${count} triangles once`, async () => {
      const item = await rig.surface(fan(count, radius, seeded(count)), { color: HALF_WHITE });
      expect((await rig.picture([item], { view: large })).levelsFrom(() => [0.5, 0.5, 0.5, 0.5])).to.be.below(0.1);
    });
  }

  it('leaves no gap where small, thin and large triangles share edges', async () => {
    const random = seeded(5);
    const mesh = sheet([-1.2, -1, -1], [2.4, 0, 0], [0, 2, 0], 40);
    const warp = (value) => 2 * value * Math.abs(value) ** 3;
    mesh.positions = mesh.positions.map((value, at) => (at % 3 === 2 ? value : warp(value * (1 + 1e-3 * random()))));
    const item = await rig.surface(mesh, { color: HALF_WHITE, matrix: mat4n.rotationZ(0.4) });
    expect((await rig.picture([item], { view: large })).levelsFrom(() => [0.5, 0.5, 0.5, 0.5])).to.be.below(0.1);
  });

  it('gives a rectangle the very pixels that it has in the whole view', async () => {
    const random = seeded(9);
    const point = () => [0, 0, -2].map((centre) => centre + 6 * (random() - 0.5));
    const positions = Float64Array.from(Array.from({ length: 120 }, point).flat());
    const item = await rig.surface(
      { positions, indices: Uint32Array.from({ length: 120 }, (_, i) => i) },
      { unlit: false },
    );
    const rect = { x: 77, y: 41, width: 101, height: 67 };
    const [whole, part] = [
      await rig.picture([item], { view: large }),
      await rig.picture([item], { view: large, rect }),
    ];
    expect(part.covered).to.be.above(3000);
    expect(part.levelsFrom((x, y) => whole.at(rect.x + x, rect.y + y))).to.equal(0);
  });

  it('shows what is a millimetre from the eye above a ground of a thousand kilometres', async () => {
    const ground = await rig.surface(sheet([-5e5, -2, 5e5], [1e6, 0, 0], [0, 0, -1e6]), { color: GREEN });
    const speck = await rig.surface(sheet([0, 0, -1e-3], [1e-3, 0, 0], [0, 1e-3, 0]), { color: RED });
    const view = viewOf({ near: 7e-7 });
    const picture = await rig.picture([ground, speck], { view });
    expect(picture.levelsFrom((x, y) => (y >= 24 ? GREEN : x >= 32 ? RED : NOTHING))).to.equal(0);
    const { depth } = await rig.draw([ground], { view, content: 'opaque' });
    expect(depth.at(-1)).to.be.closeTo((2 * 32) / 23.5, 1e-4);
  });

  describe('on a slanted wall', () => {
    const slanted = (size, cells) => sheet([-size, -size, 0], [2 * size, 0, 0], [0, 2 * size, 0], cells);
    const matrix = mat4n.rotateY(mat4n.rotateX(mat4n.translation([0.1, 0, -2.3]), -0.8), 0.4);
    const lines = { ...slanted(0.7, 3), primitive: 'lines' };
    const points = { positions: slanted(0.7, 5).positions, primitive: 'points' };

    for (const [name, decal, style] of [
      ['a patch', slanted(0.7, 1)],
      ['a patch of small triangles', slanted(0.7, 60)],
      ['lines', lines, { size: 2 }],
      ['points', points, { size: 3 }],
    ]) {
      it(`shows ${name} whole if earlier in the scene, and not at all if later`, async () => {
        const make = (node, mesh, color, more) => rig.surface(mesh, { node, matrix, color, ...more });
        const items = [await make('a', decal, RED, style), await make('b', slanted(1.5, 7), GREEN)];
        const options = { view: large };
        const [alone, together] = [await rig.picture(items.slice(0, 1), options), await rig.picture(items, options)];
        expect(alone.covered).to.be.above(100);
        expect(together.levelsFrom((x, y) => (alone.at(x, y)[3] ? RED : undefined))).to.equal(0);
        const later = await rig.picture([items[1], await make('c', decal, RED, style)], options);
        expect(later.levelsFrom(() => [0])).to.equal(0);
      });
    }

    it('shows a patch that comes earlier in the same mesh', async () => {
      const colors = Uint8Array.from(
        [RED, GREEN].flatMap((color) => Array(4).fill(color).flat()),
        (v) => 255 * v,
      );
      const item = await rig.surface({ ...joined([slanted(0.7, 1), slanted(1.5, 1)]), colors }, { matrix });
      const alone = await rig.picture([await rig.surface(slanted(0.7, 1), { matrix })], { view: large });
      expect(
        (await rig.picture([item], { view: large })).levelsFrom((x, y) => (alone.at(x, y)[3] ? RED : undefined)),
      ).to.equal(0);
    });
  });

  for (const cells of [1, 8, 100]) {
    it(`draws only the front of a single-sided sheet of ${cells}x${cells} quads, mirrored or not`, async () => {
      const item = await rig.surface(sheet([-1, -1, 0], [2, 0, 0], [0, 2, 0], cells));
      const part = { ...item.part, material: { ...item.part.material, singleSided: true } };
      const covered = [];
      for (const scale of [
        [1, 1, 1],
        [-1, 1, 1],
        [-1, 1, -1],
      ]) {
        const matrix = mat4n.scale(mat4n.translation([0, 0, -2]), scale);
        covered.push((await rig.picture([{ ...item, part, matrix }])).covered);
      }
      expect(covered).to.deep.equal([1024, 1024, 0]);
    });
  }

  it("clips an item at its own planes in place of the scene's", async () => {
    const plane = (normal) => ({ normal, offset: 0 });
    const items = [
      await rig.surface(wall(1), { color: RED, clip: [plane([-1, 0, 0]), plane([0, 1, 0])] }),
      await rig.surface(wall(2), { color: GREEN }),
    ];
    const picture = await rig.picture(items, { renderList: { clipPlanes: [plane([1, 0, 0])] } });
    expect(picture.levelsFrom((x, y) => (x < 32 ? GREEN : y >= 24 ? RED : NOTHING))).to.equal(0);
  });

  it('draws a group of instances as it draws their copies, each with its own places', async () => {
    const square = sheet([0, 0, 0], [0.1, 0, 0], [0, 0.1, 0.05]);
    const shifts = Array.from({ length: 200 }, (_, i) => [((i % 20) - 10) / 8, (Math.floor(i / 20) - 5) / 8, -2]);
    const group = await rig.surface((sink) => {
      const pool = sink.pool();
      pool.append(square.positions);
      const part = sink.part({ pool, primitive: 'triangles', material: { alpha: 'opaque' }, coords: 'none' });
      part.append(square.indices);
      for (const shift of shifts) part.place(mat4n.translation(shift));
    });
    expect(group.instances.count).to.equal(200);
    const one = await rig.surface(square);
    const copies = shifts.map((shift, i) => ({ ...one, matrix: mat4n.translation(shift), place: group.place + 2 * i }));
    const [grouped, copied] = [
      await rig.draw([group], { content: 'opaque' }),
      await rig.draw(copies, { content: 'opaque' }),
    ];
    expect(new Set(grouped.place).size).to.be.above(200);
    expect([grouped.runs, grouped.place]).to.deep.equal([copied.runs, copied.place]);
  });
});
