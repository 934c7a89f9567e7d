import { expect } from 'chai';
import fc from 'fast-check';
import { cross, dot, length, subtract, unit } from '../../common/geometry.ts';
import { cameraOnPath } from '../../scene/graph/camera-path.ts';
import { cameraFault } from '../../scene/graph/camera.ts';

const [FRONT, RIGHT, LEFT, BACK] = [
  [0, 0, 5],
  [5, 0, 0],
  [-5, 0, 0],
  [0, 0, -5],
].map((position) => ({ position }));
const TOP = { position: [0, 5, 0], up: [0, 0, -1] };

/** Keyframes 30 frames apart. */
const pathOf = (...stops) =>
  stops.map((stop, at) => ({
    frame: 30 * at,
    target: [0, 0, 0],
    up: [0, 1, 0],
    fov: 40,
    orthographic: false,
    ...stop,
  }));
const fly = (path) => Array.from({ length: path.at(-1).frame + 1 }, (_, frame) => cameraOnPath(path, frame));
const expectNear = (actual, expected) => actual.forEach((value, at) => expect(value).to.be.closeTo(expected[at], 1e-9));

/** The most degrees by which the line of sight or the picture's horizontal turns from one frame to the next. */
function greatestTurn(cameras) {
  const axes = cameras.map(({ position, target, up }) => {
    const back = unit(subtract(position, target));
    return [back, unit(cross(up, back))];
  });
  const cosines = axes.slice(1).flatMap((pair, at) => pair.map((axis, k) => dot(axis, axes[at][k])));
  return (Math.acos(Math.min(1, ...cosines)) * 180) / Math.PI;
}

describe('a camera path', () => {
  it('goes evenly along a line of sight, and rests past the ends', () => {
    const path = pathOf({ position: [0, 0, 9] }, { position: [0, 0, 3] });
    expectNear(
      [-5, 0, 10, 15, 30, 99].map((frame) => cameraOnPath(path, frame).position[2]),
      [9, 9, 7, 6, 3, 3],
    );
  });

  it('has no corner at a keyframe, and stands still between equal ones', () => {
    const path = pathOf(...[0, 1, 9, 9, 0].map((x) => ({ position: [x, 0, 5] })));
    const [before, at, after] = [29.999, 30, 30.001].map((frame) => cameraOnPath(path, frame).position[0]);
    expect((after - at) / (at - before)).to.be.closeTo(1, 0.01);
    for (const frame of [61, 75, 89]) expectNear(cameraOnPath(path, frame).position, [9, 0, 5]);
  });

  it('swings round its target, and takes half a turn the way it was going', () => {
    for (const path of [pathOf(FRONT, RIGHT, LEFT), pathOf(FRONT, LEFT, RIGHT)]) {
      for (const { position } of fly(path)) expectNear([length(position), position[1]], [5, 0]);
      expect(cameraOnPath(path, 45).position[2]).to.be.below(-4.9);
    }
  });

  it('goes over the top without a flip, and loops without a roll', () => {
    expect(greatestTurn(fly(pathOf(FRONT, TOP, BACK)))).to.be.below(10);
    for (const { position } of fly(pathOf(FRONT, TOP, { ...BACK, up: [0, -1, 0] }))) expectNear([position[0]], [0]);
  });

  it('stays in place while it only looks around', () => {
    for (const { position } of fly(pathOf(FRONT, { ...FRONT, target: [9, 1, 8] }))) expectNear(position, [0, 0, 5]);
  });

  it('turns gradually through any keyframes', () => {
    const vector = fc.tuple(...[0, 1, 2].map(() => fc.integer({ min: -2, max: 2 })));
    const stop = fc.record({ position: vector, target: vector, up: vector }).filter((camera) => !cameraFault(camera));
    const holds = (stops) => void expect(greatestTurn(fly(pathOf(...stops)))).to.be.below(20);
    fc.assert(fc.property(fc.array(stop, { minLength: 2, maxLength: 5 }), holds), { seed: 1, numRuns: 200 });
  });
});
