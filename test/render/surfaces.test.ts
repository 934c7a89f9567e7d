import { expect } from 'chai';
import sharp from 'sharp';
import { mat4n } from 'wgpu-matrix';
import { infiniteBox, splitBox } from '../../common/geometry.ts';
import { joined, pixelsOf, rayOf, sheet, useRig, viewOf, wall } from './rig.ts';

const HALF_WHITE = [1, 1, 1, 0.5];
const [RED, GREEN, NOTHING] = [
  [1, 0, 0, 1],
  [0, 1, 0, 1],
  [0, 0, 0, 0],
];

describe('drawing surfaces', () => {
  const rig = useRig();

  describe('coverage', () => {
    // A pixel drawn twice would be 0.75, and one missed would be 0.
    for (const cells of [1, 4, 32, 256]) {
      it(`draws each pixel of a sheet of ${cells}x${cells} quads once, with edges through pixel centres`, async () => {
        const mesh = sheet([-2 + 1 / 64, -2 + 1 / 64, -1], [4, 0, 0], [0, 4, 0], cells);
        const picture = await rig.picture([await rig.surface(mesh, { color: HALF_WHITE })]);
        expect(picture.levelsFrom(() => [0.5, 0.5, 0.5, 0.5])).to.be.below(0.1);
      });
    }

    for (const cells of [1, 7, 200]) {
      it(`draws a floor of ${cells}x${cells} quads that passes under and behind the eye up to its horizon`, async () => {
        const floor = await rig.surface(sheet([-300, -0.2, 290], [600, 0, 10], [-10, 0, -600], cells), {
          color: HALF_WHITE,
        });
        const picture = await rig.picture([floor]);
        expect(picture.levelsFrom((_, y) => (y >= 24 ? [0.5, 0.5, 0.5, 0.5] : NOTHING))).to.be.below(0.1);
      });
    }

    it('cuts at the near plane', async () => {
      const floor = await rig.surface(sheet([-9, -0.5, 9], [18, 0, 0], [0, 0, -18]));
      const picture = await rig.picture([floor], { view: viewOf({ near: 1 }) });
      expect([picture.at(32, 39)[3], picture.at(32, 40)[3]]).to.deep.equal([1, 0]);
    });

    it('keeps sizes at any depth in an orthographic view', async () => {
      const square = await rig.surface(sheet([0, 0, -50], [0.25, 0, 0], [0, 0.25, 0]));
      expect((await rig.picture([square], { view: viewOf({ orthographic: true }) })).covered).to.equal(64);
    });

    for (const [name, size, shift] of [
      ['a nanometre', 1e-9, 0],
      ['a light year', 1e16, 0],
      ['a metre, far from the origin', 1, 4e9],
    ]) {
      it(`draws a model of ${name}`, async () => {
        const mesh = sheet([shift, shift, shift - size], [size / 2, 0, 0], [0, size / 2, 0]);
        const view = viewOf({ eye: [shift, shift, shift], near: size / 1000 });
        const tile = await rig.draw([await rig.surface(mesh)], { view, content: 'opaque' });
        expect(tile.depth).to.have.length(256);
        expect(tile.depth[100] / size).to.be.closeTo(1, 1e-5);
      });
    }

    it('draws a picture of more pixels than one piece', async () => {
      const view = { ...viewOf(), width: 2000, height: 1200 };
      const tile = await rig.draw([await rig.surface(wall(1))], { view, content: 'opaque' });
      expect([...tile.runs]).to.deep.equal(Array.from({ length: 1200 }, (_, row) => [row, 0, 2000]).flat());
    });
  });

  describe('order', () => {
    it('puts the earlier of two coplanar sheets in front, however they are triangulated', async () => {
      const items = [await rig.surface(wall(1.7, 90), { color: RED }), await rig.surface(wall(1.7), { color: GREEN })];
      expect((await rig.picture(items.toReversed())).levelsFrom(() => RED)).to.equal(0);
    });

    it('shows glass that is coplanar with an opaque sheet only if it is earlier', async () => {
      const before = await rig.surface(wall(2), { color: [1, 0, 0, 0.5] });
      const solid = await rig.surface(wall(2), { color: GREEN });
      const after = await rig.surface(wall(2), { color: [0, 0, 1, 0.5] });
      expect((await rig.picture([before, solid, after])).levelsFrom(() => [0.5, 0.5, 0, 1])).to.be.below(0.1);
    });

    for (const count of [40, 1500]) {
      it(`blends ${count} layers in depth order`, async () => {
        const alpha = Math.round(65535 / count) / 65535;
        const walls = (first) =>
          joined(Array.from({ length: count / 2 }, (_, i) => wall(first + ((i * 7) % (count / 2)) / count)));
        const far = await rig.surface(walls(2), { color: [0, 1, 0, alpha] });
        const near = await rig.surface(walls(1), { color: [1, 0, 0, alpha] });
        const half = 1 - (1 - alpha) ** (count / 2);
        const picture = await rig.picture([far, near], { view: viewOf({ width: 16, height: 12 }) });
        expect(picture.levelsFrom(() => [half, half * (1 - half), 0, half * (2 - half)])).to.be.below(0.5);
      });
    }

    it('finds the first of 70,000 points at one depth in one pixel', async () => {
      const positions = new Float32Array(70000 * 3).map((_, i) => [0.01 + i * 1e-8, 0.01, -1][i % 3]);
      const item = await rig.surface({ positions, primitive: 'points' });
      expect([...(await rig.draw([item], { content: 'opaque' })).place]).to.deep.equal([item.place]);
    });

    it('drops no fragment when there are more than the GPU can list at once', async () => {
      const glass = await rig.surface(joined([1, 2, 3, 4, 5].map((depth) => wall(depth))), { color: [1, 1, 1, 0.2] });
      const { color } = await rig.draw([glass], { view: { ...viewOf(), width: 1600, height: 1200 } });
      expect(color).to.have.length(1600 * 1200 * 4);
      expect(color.every((value) => Math.abs(value / 65535 - (1 - 0.8 ** 5)) < 1e-3)).to.equal(true);
    });

    it('gives each fragment to exactly one box, with a sheet and the eye in the cutting planes', async () => {
      const glass = await rig.surface(wall(2, 3), { color: HALF_WHITE });
      const view = viewOf({ width: 33, height: 21 });
      const boxes = splitBox(infiniteBox(), 2, -2).flatMap((box) => splitBox(box, 0, 0));
      const pictures = [];
      for (const box of boxes) pictures.push(await rig.picture([glass], { view, box, content: 'transparent' }));
      expect(pictures.map(({ covered }) => covered)).to.deep.equal([0, 0, 16 * 21, 17 * 21]);
    });

    it('hides what is behind an occluder, even if the fragments were collected before it came', async () => {
      const items = [
        await rig.surface(wall(1), { color: [1, 0, 0, 0.5] }),
        await rig.surface(wall(3), { color: [0, 1, 0, 0.5] }),
      ];
      const job = rig.job(items, { content: 'transparent' });
      await rig.renderer.collect(job);
      const occluder = await rig.draw([await rig.surface(sheet([0, -9, -2], [9, 0, 0], [0, 18, 0]))], {
        content: 'opaque',
      });
      const picture = pixelsOf((await rig.renderer.draw(job, occluder)).tile);
      expect(picture.levelsFrom((x) => (x < 32 ? [0.5, 0.25, 0, 0.75] : [0.5, 0, 0, 0.5]))).to.be.below(0.1);
    });

    it("hides a draw's own opaque surfaces behind an occluder", async () => {
      const occluder = await rig.draw([await rig.surface(sheet([0, -9, -2], [9, 0, 0], [0, 18, 0]))], {
        content: 'opaque',
      });
      const picture = await rig.picture([await rig.surface(wall(3), { color: RED })], { occluder });
      expect(picture.levelsFrom((x) => (x < 32 ? RED : NOTHING))).to.equal(0);
    });

    it('keeps the layers in front of the opaque surface apart in a layered tile', async () => {
      const items = [
        await rig.surface(joined([wall(2), wall(4), wall(1)]), { color: HALF_WHITE }),
        await rig.surface(wall(3)),
      ];
      const tile = await rig.draw(items, { layered: true, rect: { x: 5, y: 7, width: 1, height: 1 } });
      expect([[...tile.runs], [...tile.counts], [...tile.depth].map((depth) => +depth.toFixed(3))]).to.deep.equal([
        [7, 5, 1],
        [3],
        [1, 2, 3],
      ]);
    });
  });

  describe('looks', () => {
    it('lights both sides alike, and keeps normals true under an uneven scale', async () => {
      const tilted = (flip) =>
        sheet(
          [-9, -9, -1],
          ...(flip
            ? [
                [0, 18, 0],
                [18, 0, -9],
              ]
            : [
                [18, 0, -9],
                [0, 18, 0],
              ]),
        );
      const lit = { unlit: false, color: [0.5, 0.5, 0.5, 1] };
      const squeezed = sheet([-1, -9, -1], [2, 0, -9], [0, 18, 0]);
      const pixels = [];
      for (const item of [
        await rig.surface(tilted(false), lit),
        await rig.surface(tilted(true), lit),
        await rig.surface(squeezed, { ...lit, matrix: mat4n.scaling([9, 1, 1]) }),
        await rig.surface(wall(1), lit),
      ]) {
        pixels.push((await rig.picture([item])).at(32, 24)[0]);
      }
      expect(pixels[1]).to.be.closeTo(pixels[0], 1 / 255);
      expect(pixels[2]).to.be.closeTo(pixels[0], 1 / 255);
      expect(pixels[3] - pixels[0]).to.be.above(0.03);
    });

    it('has no jump in the light where a smoothed normal turns away from the eye', async () => {
      const normals = Float32Array.from([0.5, -0.5, 0.5, -0.5].flatMap((z) => [0, -1, z]));
      const mesh = { ...sheet([-1, -1, -1], [2, 0, 0], [0, 2, -8]), normals };
      const picture = await rig.picture([await rig.surface(mesh, { unlit: false })], {
        view: viewOf({ orthographic: true }),
      });
      expect(picture.levelsFrom((x, y) => (x > 0 ? picture.at(x - 1, y) : undefined))).to.be.below(4);
    });

    it('interpolates vertex colours in the world, not on the screen', async () => {
      const mesh = sheet([-9, -1, -1], [18, 0, 0], [0, 0, -8]);
      const colors = Uint8Array.from([0, 0, 255, 255].flatMap((red) => [red, 0, 0, 255]));
      const picture = await rig.picture([await rig.surface({ ...mesh, colors })]);
      const depthAt = (y) => -1 / rayOf(viewOf(), 0, y)[1];
      expect(picture.levelsFrom((_, y) => (y >= 28 ? [(depthAt(y) - 1) / 8] : undefined))).to.be.below(1);
    });

    const textured = async (texels, side, repeats, alpha) => {
      const image = await sharp(Uint8Array.from(texels), { raw: { width: side, height: side, channels: 4 } })
        .png()
        .toBuffer();
      return rig.surface((sink) => {
        const pool = sink.pool();
        const { positions, indices } = sheet([-0.5, 0.5, -1], [1, 0, 0], [0, -1, 0]);
        pool.append(positions, { coords: Float32Array.of(0, 0, 1, 0, 0, 1, 1, 1).map((value) => value * repeats) });
        const material = {
          texture: sink.texture('image', image, ['repeat', 'repeat']),
          alpha,
          cutoff: 0.5,
          unlit: true,
        };
        const part = sink.part({ pool, primitive: 'triangles', material, coords: 'texture' });
        part.append(indices);
        part.place();
      });
    };

    it('shows a texture upright, with holes where a mask is clear', async () => {
      const quarter = (i) =>
        [RED, GREEN, NOTHING, [0, 0, 1, 1]][(i >> 5) * 2 + ((i >> 2) & 1)].map((value) => value * 255);
      const picture = await rig.picture([
        await textured(Array.from({ length: 64 }, (_, i) => quarter(i)).flat(), 8, 1, 'mask'),
      ]);
      expect([picture.at(24, 16), picture.at(40, 16), picture.at(24, 32)]).to.deep.equal([RED, GREEN, NOTHING]);
    });

    it("puts an item's colour in place of vertex colours and a texture, and keeps their alpha", async () => {
      const style = { color: RED, recolored: true, transparent: true };
      const halfGreen = [0, 255, 0, 102];
      const colors = Uint8Array.from([halfGreen, halfGreen, halfGreen, halfGreen].flat());
      for (const item of [await rig.surface({ ...wall(1), colors }), await textured(halfGreen, 1, 1, 'blend')]) {
        const picture = await rig.picture([{ ...item, ...style }]);
        expect(picture.levelsFrom((x, y) => (x === 32 && y === 24 ? [0.4, 0, 0, 0.4] : undefined))).to.be.below(1);
      }
    });

    it("leaves out a texture's alpha where the material is opaque, even in a node that is not", async () => {
      const item = await textured([255, 0, 0, 100], 1, 1, 'opaque');
      const picture = await rig.picture([{ ...item, color: HALF_WHITE, transparent: true }]);
      expect(picture.at(32, 24)[3]).to.be.closeTo(0.5, 0.001);
    });

    it('averages a texture that is finer than the pixels', async () => {
      const checks = [255, 0, 0, 255].flatMap((grey) => [grey, grey, grey, 255]);
      const picture = await rig.picture([await textured(checks, 2, 77, 'opaque')]);
      expect(picture.levelsFrom((x, y) => (Math.hypot(x - 32, y - 24) < 14 ? [0.5] : undefined))).to.be.below(2);
    });

    it('maps scalars to colours after interpolating them', async () => {
      const mesh = {
        ...sheet([-1, -1, -1], [2, 0, 0], [0, 2, 0]),
        scalars: { name: 'heat', values: [10, 20, 10, 20] },
      };
      const colorMap = { colors: Uint32Array.of(0xff000000, 0xff0000ff, 0xff000000), range: [10, 20] };
      const picture = await rig.picture([await rig.surface(mesh, { colorMap })]);
      expect(picture.levelsFrom((x) => [1 - Math.abs(x - 31.5) / 32])).to.be.below(3);
    });

    for (const size of [1, 5, 32]) {
      it(`draws a point as a square of ${size} pixels at any depth`, async () => {
        const point = await rig.surface({ positions: Float32Array.of(0, 0, -37), primitive: 'points' }, { size });
        expect((await rig.picture([point])).covered).to.equal(size * size);
      });
    }

    it('draws a line of a given width that starts behind the eye', async () => {
      const line = await rig.surface(
        { positions: Float32Array.of(0, -1, 5, 0, -1, -8), primitive: 'lines' },
        { size: 4 },
      );
      const picture = await rig.picture([line]);
      const expected = (x, y) => (y >= 28 || y < 25 ? [Number(y >= 28 && x >= 30 && x < 34)] : undefined);
      expect(picture.levelsFrom(expected)).to.equal(0);
    });

    it('clips at a plane, and fades into haze with distance', async () => {
      const renderList = {
        clipPlanes: [{ normal: [1, 0, 0], offset: 0 }],
        haze: { color: [0, 0, 1], start: 1, end: 5 },
      };
      const picture = await rig.picture([await rig.surface(wall(2), { color: RED })], { renderList });
      const hazeAt = (x, y) => (2 * Math.hypot(...rayOf(viewOf(), x, y)) - 1) / 4;
      expect(picture.levelsFrom((x, y) => (x < 32 ? [1 - hazeAt(x, y), 0, hazeAt(x, y), 1] : NOTHING))).to.be.below(1);
    });
  });

  describe('paging', () => {
    it('never reads pages that are hidden', async () => {
      const items = [
        await rig.surface(wall(1, 400)),
        await rig.surface(sheet([-1, -1, -5], [2, 0, 0], [0, 2, 0], 400)),
      ];
      const renderer = rig.rendererWith({ memoryMb: 16 });
      await rig.draw(items.slice(0, 1), { renderer });
      const before = renderer.usage.pagesRead;
      await rig.draw(items, { renderer });
      expect(renderer.usage.pagesRead).to.equal(before);
    });

    it('draws the same tile with room for one page as with room for all', async () => {
      const slope = (color, lean) =>
        rig.surface(sheet([-3, -3, -3 + lean], [6, 0, -2 * lean], [0, 6, 0], 150), { color });
      const items = [await slope(RED, 1), await slope([0, 1, 0, 0.5], -1)];
      const renderer = rig.rendererWith({ memoryMb: 0.01 });
      const expected = await rig.draw(items);
      for (let frame = 0; frame < 2; frame++) expect(await rig.draw(items, { renderer })).to.deep.equal(expected);
      expect(renderer.usage.trianglesMax).to.be.at.most(8192);
    });

    it('draws what the last frame hid', async () => {
      const [cover, behind] = [
        await rig.surface(wall(1, 20), { color: RED }),
        await rig.surface(wall(2, 60), { color: GREEN }),
      ];
      await rig.draw([behind]);
      expect((await rig.picture([cover, behind])).levelsFrom(() => RED)).to.equal(0);
      expect((await rig.picture([behind])).levelsFrom(() => GREEN)).to.equal(0);
    });
  });
});
