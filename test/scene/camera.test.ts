import { expect } from 'chai';
import fc from 'fast-check';
import { cross, dot, subtract, unit } from '../../common/geometry.ts';
import { orbited } from '../../scene/graph/camera.ts';
import { measureDisplays, pictureFrustum } from '../../scene/graph/display-frustum.ts';
import { frameCamera as frameDisplays, VIEW_NAMES } from '../../scene/graph/framing.ts';
import { CAMERA } from './assets.ts';

const frameCamera = (boxes, { aspect, ...rest }) =>
  frameDisplays(boxes, { ...rest, displays: [pictureFrustum(40, aspect)] });
const backOf = ({ position, target }) => unit(subtract(position, target));
const expectNear = (actual, expected) => actual.forEach((value, at) => expect(value).to.be.closeTo(expected[at], 1e-9));

/** How far towards the edge of the picture a box reaches: 1 is the edge, and Infinity is behind the eye. */
function reachOf(camera, { min, max }, aspect) {
  const back = backOf(camera);
  const right = unit(cross(camera.up, back));
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) =>
    [0, 1, 2].map((axis) => ((bits >> axis) & 1 ? max : min)[axis]),
  );
  const reaches = corners.map((corner) => {
    const offset = subtract(corner, camera.position);
    const depth = -dot(camera.orthographic ? subtract(camera.target, camera.position) : offset, back);
    const half = depth * Math.tan((camera.fov * Math.PI) / 360);
    const across = Math.max(Math.abs(dot(offset, right)) / aspect, Math.abs(dot(offset, cross(back, right))));
    return dot(offset, back) < 0 ? across / half : Infinity;
  });
  return Math.max(...reaches);
}

describe('framing', () => {
  const side = fc.integer({ min: 2, max: 9 });
  const box = fc.tuple(fc.constantFrom(0, 1e7), side, side, side).map(([far, ...sides]) => ({
    min: [far, 0, 0],
    max: [far + sides[0], sides[1], sides[2]],
  }));
  const framing = fc.record({
    aspect: fc.constantFrom(0.1, 1, 16 / 9, 12),
    view: fc.option(fc.constantFrom(...VIEW_NAMES), { nil: undefined }),
    up: fc.constantFrom([0, 1, 0], [0, 0, 1], [-1, 0, 0]),
    orthographic: fc.boolean(),
  });

  it('shows all of the scene and fills the picture, for any proportions and side', () => {
    const holds = (bounds, wanted) =>
      void expect(reachOf(frameCamera([bounds], wanted), bounds, wanted.aspect)).to.be.within(0.8, 1);
    fc.assert(fc.property(box, framing, holds), { seed: 1 });
  });

  it('keeps all of the scene in the picture through a whole turn', () => {
    const holds = (bounds, wanted, degrees) => {
      const camera = orbited(frameCamera([bounds], { ...wanted, turning: true }), degrees);
      expect(reachOf(camera, bounds, wanted.aspect)).to.be.below(1);
    };
    fc.assert(fc.property(box, framing, fc.nat(359), holds), { seed: 1 });
  });

  it('fits a wall of several screens, whatever its shape and wherever it stands', () => {
    const holds = (bounds, [left, bottom], [width, height], orthographic) => {
      const screen = (from) => {
        const window = { left: from, right: from + width / 2, bottom, top: bottom + height };
        return { ...pictureFrustum(40, 1), window };
      };
      const displays = measureDisplays(() => [[screen(left), screen(left + width / 2)]], 40);
      const camera = frameDisplays([bounds], { displays, orthographic, view: 'front' });
      const shares = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) => {
        const corner = [0, 1, 2].map((axis) => ((bits >> axis) & 1 ? bounds.max : bounds.min)[axis]);
        const [x, y, z] = subtract(corner, camera.position);
        const depth = orthographic ? camera.position[2] - camera.target[2] : -z;
        return [(x / depth - left) / width, (y / depth - bottom) / height];
      });
      expect(Math.min(...shares)).to.be.above(0);
      expect(Math.max(...shares)).to.be.below(1);
      expect(Math.max(...shares.map((share) => Math.abs(share - 0.5)))).to.be.above(0.2);
    };
    const [corner, size] = [fc.constantFrom(-0.3, -0.1, 0.2), fc.constantFrom(0.2, 0.6)];
    fc.assert(fc.property(box, fc.tuple(corner, corner), fc.tuple(size, size), fc.boolean(), holds), { seed: 1 });
  });

  it('shows a flat model nearly face on, whichever way it lies', () => {
    for (const flat of [0, 1, 2]) {
      const bounds = { min: [0, 0, 0], max: [0, 1, 2].map((axis) => (axis === flat ? 0 : 1)) };
      for (const up of [
        [0, 1, 0],
        [0, 0, 1],
      ])
        expect(Math.abs(backOf(frameCamera([bounds], { aspect: 1, up }))[flat])).to.be.above(0.8);
    }
  });

  it('names sides as graphics does with y up, and as CAD does with z up', () => {
    const from = (view, up) => backOf(frameCamera([{ min: [0, 0, 0], max: [1, 1, 1] }], { aspect: 1, view, up }));
    expectNear(from('front'), [0, 0, 1]);
    expectNear(from('top'), [0, 1, 0]);
    expectNear(from('iso'), unit([1, 1, 1]));
    expectNear(from('front', [0, 0, 1]), [0, -1, 0]);
    expectNear(from('right', [0, 0, 1]), [1, 0, 0]);
  });

  it('gives a view of an empty scene, of one point, and from straight above', () => {
    const point = { min: [3, 3, 3], max: [3, 3, 3] };
    expect(backOf(frameCamera([], { aspect: 1 })).every(Number.isFinite)).to.equal(true);
    expect(reachOf(frameCamera([point], { aspect: 1 }), point, 1)).to.be.below(1);
    expectNear(frameCamera([point], { aspect: 1, position: [3, 9, 3] }).up, [0, 0, -1]);
  });
});

describe('moving the camera', () => {
  it('orbits right-handed about up', () => {
    expectNear(orbited({ ...CAMERA, position: [1, 0, 5], target: [1, 0, 0] }, 90).position, [6, 0, 0]);
  });
});
