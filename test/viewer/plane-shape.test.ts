import { expect } from 'chai';
import { mat4n } from 'wgpu-matrix';
import { length, subtract } from '../../common/geometry.ts';
import { cutBox, measurePlane } from '../../viewer/plane-shape.ts';

const BOUNDS = { min: [-1, -1, -1], max: [1, 1, 1] };
const SPACE = { bounds: BOUNDS, matrix: mat4n.identity() };

/** One of two displays side by side, which together show 10 pixels a unit. */
const half = (left, x) => ({
  eye: [0, 0, 9],
  right: [1, 0, 0],
  up: [0, 1, 0],
  forward: [0, 0, -1],
  orthographic: true,
  window: { left, right: left + 10, bottom: -5, top: 5 },
  width: 100,
  height: 100,
  rect: { x, y: 0, width: 100, height: 100 },
});

describe("a plane's shape in the picture", () => {
  it('is outlined where it cuts the box', () => {
    const corners = cutBox({ normal: [1, 1, 1], offset: 0 }, BOUNDS);
    const sides = corners.map((corner, index) => length(subtract(corner, corners.at(index - 1))));
    expect(sides).to.deep.equal(Array(6).fill(Math.SQRT2));
    expect(cutBox({ normal: [0, 0, 1], offset: 2 }, BOUNDS)).to.deep.equal([]);
  });

  it('has its handles on the display that shows it, and follows a drag', () => {
    const { slider, tilter } = measurePlane({ normal: [2, 0, 0], offset: 2 }, SPACE, [half(-10, 0), half(0, 130)]);
    expect(slider.at).to.deep.equal([140, 50]);
    expect(slider.move([-15, 7]).offset).to.be.closeTo(-0.5, 1e-9);
    expect(tilter.move([slider.at[0] - tilter.at[0], -20]).normal[1]).to.be.closeTo(1, 1e-9);
  });

  it('keeps its handles apart when it faces the eye', () => {
    const { slider, tilter } = measurePlane({ normal: [0, 0, 1], offset: 0 }, SPACE, [half(-5, 0)]);
    expect(tilter.at[0] - slider.at[0]).to.be.above(4);
    expect(slider.move([0, 10]).offset).to.be.above(0);
  });
});
