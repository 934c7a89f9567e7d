import { expect } from 'chai';
import fc from 'fast-check';
import { mat4n } from 'wgpu-matrix';
import * as geometry from '../../common/geometry.ts';
import { costModelFor } from '../../compounds/cost-model/index.ts';
import { seeded } from '../pages/support.ts';

const { centreOf, infiniteBox, containsPoint, intersectBoxes, isEmptyBox, splitBox } = geometry;

const pageOf = (min, max, primitives = 100) => ({ bounds: { min, max }, primitives, error: 0, children: [] });
const itemOf = (pages, transparent = false) => ({
  part: { primitive: 'triangles', pages },
  matrix: mat4n.identity(),
  transparent,
  size: 1,
});
const renderListOf = (content) => ({ surfaces: [], volumes: [], custom: [], camera: { up: [0, 1, 0] }, ...content });

function scatteredPages(count, seed) {
  const random = seeded(seed);
  return Array.from({ length: count }, () => {
    const min = [random(), random() ** 3, random()];
    return pageOf(
      min,
      min.map((value) => value + 0.1 * random()),
    );
  });
}

/** Halves a box again and again. */
function divide(model, content, levels, box = infiniteBox()) {
  if (levels === 0) return [box];
  const { axis, at } = model.cut(box, content, 0.5);
  return splitBox(box, axis, at).flatMap((half) => divide(model, content, levels - 1, half));
}

describe('the cost model', () => {
  it('divides opaque pages evenly by their centres, across `up` first', () => {
    const pages = scatteredPages(2048, 1);
    const model = costModelFor(renderListOf({ surfaces: [itemOf(pages)] }));
    expect(model.cut(infiniteBox(), 'opaque', 0.3).axis).to.equal(1);
    for (const box of divide(model, 'opaque', 5)) {
      expect(pages.filter(({ bounds }) => containsPoint(box, centreOf(bounds))).length).to.be.closeTo(64, 12);
    }
  });

  it('spreads a transparent page over its bounds, and does not cut a sheet along itself', () => {
    const model = costModelFor(renderListOf({ surfaces: [itemOf([pageOf([0, 5, 0], [8, 5, 4])], true)] }));
    const { axis, at } = model.cut(infiniteBox(), 'transparent', 0.25);
    expect([axis, model.cost('opaque')]).to.deep.equal([0, 0]);
    expect(at).to.be.closeTo(2, 0.02);
  });

  it('puts no plane on a sheet, even in the middle of a symmetric model', () => {
    const sheets = [-1, 0, 1].map((height) => pageOf([-1, height, -1], [1, height, 1]));
    const { axis, at } = costModelFor(renderListOf({ surfaces: [itemOf(sheets, true)] })).cut(
      infiniteBox(),
      'transparent',
      0.5,
    );
    expect(axis).to.equal(1);
    expect(at).to.be.within(0.002, 0.01);
  });

  it('looks at no item in a frame whose lists are those of the last', () => {
    let looks = 0;
    const item = new Proxy(itemOf(scatteredPages(3, 5)), { get: (target, key) => (looks++, target[key]) });
    const list = renderListOf({ surfaces: [item] });
    const first = costModelFor(list);
    looks = 0;
    expect(costModelFor({ ...list, camera: { up: [0, 2, 0] } })).to.equal(first);
    expect(looks).to.equal(0);
  });

  it('cuts inside the box, in the order of the fractions and on one axis, and bounds all that a box draws', () => {
    const face = fc.oneof(fc.double({ min: -0.5, max: 1.5, noNaN: true }), fc.constant(undefined));
    const boxes = fc.array(fc.tuple(face, face), { minLength: 3, maxLength: 3 }).map((sides) => {
      const sorted = sides.map(([a = -Infinity, b = Infinity]) => [Math.min(a, b), Math.max(a, b)]);
      return { min: sorted.map(([low]) => low), max: sorted.map(([, high]) => high) };
    });
    const holds = (box, count, content) => {
      const pages = scatteredPages(count, count);
      const model = costModelFor(renderListOf({ surfaces: [itemOf(pages, content === 'transparent')] }));
      const cuts = [0, 0.1, 0.5, 0.500001, 0.9, 1].map((fraction) => model.cut(box, content, fraction));
      cuts.forEach(({ axis, at }, index) => {
        expect([axis, Number.isFinite(at)]).to.deep.equal([cuts[0].axis, true]);
        expect(at).to.be.within(cuts[index - 1]?.at ?? box.min[axis], box.max[axis]);
      });
      const extent = model.extent(box, content);
      for (const { bounds } of pages) {
        const drawn =
          content === 'opaque' ? containsPoint(box, centreOf(bounds)) && bounds : intersectBoxes(bounds, box);
        if (drawn && !isEmptyBox(drawn)) expect(intersectBoxes(extent, drawn)).to.deep.equal(drawn);
      }
    };
    fc.assert(fc.property(boxes, fc.nat(150), fc.constantFrom('opaque', 'transparent', 'all'), holds), {
      seed: 3,
      numRuns: 60,
    });
  });

  it('keeps its axis while a box wavers around the thickness at which it would change', () => {
    const model = costModelFor(renderListOf({ surfaces: [itemOf([pageOf([0, 0, 0], [7, 7, 3])], true)] }));
    let axis;
    const axisAt = (top) => (axis = model.cut(splitBox(infiniteBox(), 1, top)[0], 'transparent', 0.5, axis).axis);
    expect([1.1, 0.9, 1.05, 0.85, 0.3].map(axisAt)).to.deep.equal([1, 1, 1, 1, 0]);
  });

  it('counts only the bricks that the transfer function shows, and custom content by its bounds', () => {
    const bricks = [{ range: [0, 10] }, { range: [0, 200] }, {}];
    const transfer = [
      { value: 50, opacity: 0 },
      { value: 100, opacity: 1 },
    ];
    const volume = { asset: { levels: [{ dims: [97, 2, 2], bricks }] }, matrix: mat4n.identity(), transfer };
    const custom = { bounds: { min: [-9, 0, 0], max: [-1, 1, 1] }, transparent: false };
    const model = costModelFor(renderListOf({ volumes: [volume], custom: [custom] }));
    expect(model.cut(infiniteBox(), 'transparent', 0.5).at).to.be.closeTo(48, 0.2);
    expect(model.extent(infiniteBox(), 'opaque').min[0]).to.be.closeTo(-9, 0.1);
    expect(model.bounds).to.deep.equal({ min: [-9, 0, 0], max: [96, 1, 1] });
  });

  it('is worked out again when something moves, and not when only the camera does', () => {
    const item = itemOf(scatteredPages(10, 1));
    const model = costModelFor(renderListOf({ surfaces: [item] }));
    expect(costModelFor(renderListOf({ surfaces: [{ ...item, matrix: mat4n.identity() }] }))).to.equal(model);
    const moved = costModelFor(renderListOf({ surfaces: [{ ...item, matrix: mat4n.translation([5, 0, 0]) }] }));
    expect(moved.bounds.min[0]).to.be.closeTo(model.bounds.min[0] + 5, 1e-9);
  });
});
