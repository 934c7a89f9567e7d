import { expect } from 'chai';
import { cross, dot, radians, subtract } from '../../common/geometry.ts';
import { cameraFault } from '../../scene/graph/camera.ts';
import {
  centreOn,
  coverView,
  keepOutside,
  targetDistance,
  orbit,
  pan,
  rightAxis,
  forwardAxis,
  withSceneUp,
  withoutUpHint,
  zoom,
} from '../../viewer/navigation.ts';

const UP = [0, 1, 0];
const FRONT = { position: [0, 0, 4], target: [0, 0, 0], up: UP, fov: 90, orthographic: false };

const expectNear = (found, wanted) => wanted.forEach((value, axis) => expect(found[axis]).to.be.closeTo(value, 1e-9));

/** Where a point shows, from the middle of the picture and in heights of it. */
function project(camera, point) {
  const [offset, forward, right] = [subtract(point, camera.position), forwardAxis(camera), rightAxis(camera)];
  const depth = camera.orthographic ? targetDistance(camera) : dot(offset, forward);
  return [right, cross(right, forward)].map(
    (axis) => dot(offset, axis) / (2 * depth * Math.tan(radians(camera.fov) / 2)),
  );
}

describe('navigation', () => {
  it('orbits to the right and upwards at a fixed distance', () => {
    expectNear(orbit(FRONT, UP, Math.PI / 2, 0).position, [4, 0, 0]);
    expectNear(orbit(FRONT, UP, 0, Math.PI / 6).position, [0, 2, Math.sqrt(12)]);
  });

  it('stops short of the pole', () => {
    const above = orbit(FRONT, UP, 0, 10);
    expect(cameraFault(above)).to.equal(undefined);
    expect(above.position[2]).to.be.within(1e-4, 0.01);
  });

  it('leaves a view from the top without a jump', () => {
    const top = { ...FRONT, position: [0, 4, 0], up: [0, 0, -1] };
    expectNear(orbit(top, UP, 0, -Math.PI / 2).position, FRONT.position);
  });

  it('pans so that the target stays under the pointer', () => {
    const { position, target } = pan(FRONT, 0.5, 0.25);
    expectNear(target, [-4, -2, 0]);
    expectNear(position, [-4, -2, 4]);
  });

  it('never zooms onto the target or out of sight', () => {
    expect(targetDistance(zoom(FRONT, 0.5, 1))).to.equal(2);
    expect(targetDistance(zoom(FRONT, 0, 1))).to.equal(1e-3);
    expect(targetDistance(zoom(FRONT, Infinity, 1))).to.equal(1e3);
  });

  it('zooms an orthographic view from outside the scene', () => {
    const bounds = { min: [-1, -1, -1], max: [1, 1, 1] };
    let camera = { ...FRONT, orthographic: true };
    for (let count = 0; count < 8; count++) camera = keepOutside(zoom(camera, 0.5, 1), bounds);
    expect(camera.position[2]).to.be.above(Math.sqrt(3));
    expectNear(project(camera, [0.01, 0, 1]), [(0.01 * 256) / 8, 0]);
  });

  it('keeps the sides of a wide window in a narrower picture', () => {
    expectNear(project(coverView(FRONT, [400, 100], [200, 100]), [16, 0, 0]), [1, 0]);
    expect(coverView(FRONT, [100, 100], [200, 100])).to.deep.equal(FRONT);
  });

  it("gives a view from the top the scene's up axis, and the same picture", () => {
    const top = { ...FRONT, position: [0, 4, 0], up: [0, 0, -1] };
    const saved = withSceneUp(top, UP);
    expect([cameraFault(saved), withoutUpHint(saved.up)]).to.deep.equal([undefined, UP]);
    expectNear(project(saved, [1, 0, 2]), project(top, [1, 0, 2]));
  });

  it('centres on a point without changing how large it looks', () => {
    expectNear(centreOn(FRONT, [1, 1, 1]).position, [1, 1, 4]);
    expectNear(centreOn({ ...FRONT, orthographic: true }, [1, 1, 1]).position, [1, 1, 5]);
  });
});
