import { expect } from 'chai';
import { unproject } from '../../common/view.ts';
import { configText } from './configs.ts';
import { draws, expectExact, planOf, plannerOf, samplesAt, spaceWith } from './rays.ts';

/** It stands in the scene at (0.1, 0.2, 0.3) and looks along +x, so the observer's (x, y, z) is the world's (-z, y, x). */
const camera = { position: [0.1, 0.2, 0.3], target: [2.1, 0.2, 0.3], up: [0, 1, 0], fov: 90, orthographic: false };
const inWorld = ([x, y, z]) => [0.1 - z, 0.2 + y, 0.3 + x];

const planFor = (display, { compounds = '', window, ...request } = {}) =>
  planOf(plannerOf(configText(compounds, { display, window })), { camera, ...request });
const canvasOf = (body, view = '') => `layout { view { ${view} } } canvas { layout 0 ${body} }`;
const wall = (bottomLeft, bottomRight, topLeft) =>
  `wall { bottom_left [ ${bottomLeft.join(' ')} ] bottom_right [ ${bottomRight.join(' ')} ] top_left [ ${topLeft.join(' ')} ] }`;
const rectsOf = ({ pictures }) => pictures.map(({ rect }) => Object.values(rect));

function expectNear(found, wanted) {
  for (const [axis, value] of wanted.entries()) expect(found[axis]).to.be.closeTo(value, 1e-9);
}

/** The view must look from `eye`, with three of its corners at those of a wall `distance` away. All in the observer's space. */
function expectFrustum(view, eye, distance, [bottomLeft, bottomRight, topLeft]) {
  expectNear(view.eye, inWorld(eye));
  expectNear(unproject(view, 0, view.height, distance), inWorld(bottomLeft));
  expectNear(unproject(view, view.width, view.height, distance), inWorld(bottomRight));
  expectNear(unproject(view, 0, 0, distance), inWorld(topLeft));
}

describe('displays', () => {
  it("give an empty wall the camera's angle and the picture's proportions", () => {
    const [{ view }] = draws(planFor(canvasOf('wall {} segment { channel "c0" }')));
    expectFrustum(view, [0, 0, 0], 1, [
      [-1.6, -1, -1],
      [1.6, -1, -1],
      [-1.6, 1, -1],
    ]);
  });

  it('show without perspective what that angle spans at the target', () => {
    const [{ view }] = draws(
      planFor(canvasOf('segment { channel "c0" }'), { camera: { ...camera, orthographic: true } }),
    );
    expectFrustum(view, [0, 0, 0], 5, [
      [-3.2, -2, -5],
      [3.2, -2, -5],
      [-3.2, 2, -5],
    ]);
  });

  it("send the rays of one channel through a wall's segments, at a size that they do not divide", () => {
    const thirds = [0, 0.33333, 0.66666].map(
      (x, index) => `segment { channel "c${index}" viewport [ ${x} 0 .33333 .5 ] }`,
    );
    const size = [67, 41];
    const plan = planFor(canvasOf(`${thirds.join(' ')} segment { channel "c3" viewport [ 0 .5 1 .5 ] }`), { size });
    const [single] = draws(planFor(canvasOf('segment { channel "c0" }'), { size }));
    expect(rectsOf(plan)).to.deep.equal([
      [0, 21, 22, 20],
      [22, 21, 23, 20],
      [45, 21, 22, 20],
      [0, 0, 67, 21],
    ]);
    for (const [index, { view }] of draws(plan).entries()) {
      const { x, y, width, height } = plan.pictures[index].rect;
      expectNear(unproject(view, 0, 0, 1), unproject(single.view, x, y, 1));
      expectNear(unproject(view, width, height, 1), unproject(single.view, x + width, y + height, 1));
    }
  });

  it('give each eye a frustum through each wall of a CAVE', () => {
    const walls = [
      [
        [-1, -1, 1],
        [-1, -1, -1],
        [-1, 2, 1],
      ],
      [
        [-1, -1, -1],
        [1, -1, -1],
        [-1, 2, -1],
      ],
      [
        [-1, -1, 1],
        [1, -1, 1],
        [-1, -1, -1],
      ],
    ];
    const segments = walls.map((corners, index) => `segment { channel "c${index}" ${wall(...corners)} }`);
    const eyes = [
      [-0.03, 0.5, 0.25],
      [0.03, 0.5, 0.25],
    ];
    const observer = `observer { eye_left [ ${eyes[0].join(' ')} ] eye_right [ ${eyes[1].join(' ')} ] }`;
    const views = draws(planFor(`${observer} ${canvasOf(segments.join(' '), 'mode STEREO observer 0')}`)).map(
      ({ view }) => view,
    );
    expect(views).to.have.length(6);
    for (const [side, eye] of eyes.entries())
      for (const [index, distance] of [1 + eye[0], 1 + eye[2], 1 + eye[1]].entries())
        expectFrustum(views[3 * side + index], eye, distance, walls[index]);
  });

  it('turn a projection left by its heading, and up by its pitch', () => {
    const viewOf = (hpr) =>
      draws(planFor(canvasOf(`projection { distance 2 fov [ 90 90 ] hpr [ ${hpr} ] } segment { channel "c0" }`)))[0]
        .view;
    expectFrustum(viewOf('90 0 0'), [0, 0, 0], 2, [
      [-2, -2, 2],
      [-2, -2, -2],
      [-2, 2, 2],
    ]);
    expectFrustum(viewOf('0 90 0'), [0, 0, 0], 2, [
      [-2, 2, -2],
      [2, 2, -2],
      [-2, 2, 2],
    ]);
  });

  it('keep both eyes of two destination compounds when compounds are generated', () => {
    const compounds = ['LEFT', 'RIGHT'].map((eye) => `compound { channel ( view 0 ) eye [ ${eye} ] }`).join(' ');
    const text = configText(compounds, { display: canvasOf('segment { channel "c0" }', 'mode STEREO') });
    const { tasks } = planOf(plannerOf(text, { transparency: 'ranged' }));
    expect(tasks.find(({ kind }) => kind === 'anaglyph').masks).to.deep.equal([1, 6]);
  });

  it('move the plane where both eyes agree to the focus distance', () => {
    const observer = 'observer { eye_base .2 focus_distance 3 focus_mode relative_to_observer }';
    const display = canvasOf(
      `${wall([-1, -1, -1], [1, -1, -1], [-1, 1, -1])} segment { channel "c0" }`,
      'mode STEREO observer 0',
    );
    for (const [index, { view }] of draws(planFor(`${observer} ${display}`)).entries())
      expectFrustum(view, [index ? 0.1 : -0.1, 0, 0], 3, [
        [-3, -3, -3],
        [3, -3, -3],
        [-3, 3, -3],
      ]);
  });

  it("take a view's wall before its segment's, and a child compound's before both", () => {
    const [small, large] = [1, 2].map((half) => [
      [-half, -half, -1],
      [half, -half, -1],
      [-half, half, -1],
    ]);
    const display = canvasOf(`segment { channel "c0" ${wall(...large)} }`, wall(...small));
    const viewWith = (body) =>
      draws(planFor(display, { compounds: `compound { channel ( view 0 ) ${body} }` }))[0].view;
    expectFrustum(viewWith(wall(...large)), [0, 0, 0], 1, small);
    expectFrustum(viewWith(`compound { ${wall(...large)} }`), [0, 0, 0], 1, large);
  });

  it('make one anaglyph, one picture for each passive segment, or two for quad buffers', () => {
    const stereo = (segments, mode) =>
      planFor(canvasOf(segments, 'mode STEREO'), {
        compounds: mode && `compound { channel ( view 0 ) attributes { stereo_mode ${mode} } }`,
      });
    const anaglyph = stereo('segment { channel "c0" }');
    expect(anaglyph.tasks.find(({ kind }) => kind === 'anaglyph').masks).to.deep.equal([1, 6]);
    const eyesIn = (plan, picture) => samplesAt(plan, picture, 9, 9).map(([{ ray }]) => Math.sign(ray[0].eye[2] - 0.3));
    expect(eyesIn(anaglyph, 0)).to.deep.equal([-1, 1]);
    const passive = stereo(
      'segment { channel "c0" eye [ LEFT ] } segment { channel "c1" eye [ RIGHT ] } segment { channel "c2" eye [ CYCLOP ] }',
    );
    const quad = stereo('segment { channel "c0" }', 'QUAD');
    expect(quad.pictures.map(({ name }) => name)).to.deep.equal(['c0-left', 'c0-right']);
    for (const plan of [passive, quad]) {
      expect(rectsOf(plan)).to.deep.equal([
        [0, 0, 32, 40],
        [32, 0, 32, 40],
      ]);
      expect([eyesIn(plan, 0), eyesIn(plan, 1)]).to.deep.equal([[-1], [1]]);
    }
  });

  it("have the config's size, gaps between segments included, or else 1280x720", () => {
    const display = canvasOf(
      'segment { channel "c0" viewport [ 0 0 .4 1 ] } segment { channel "c1" viewport [ .6 0 .4 1 ] }',
    );
    expect(rectsOf(planFor(display, { size: undefined, window: 'viewport [ 9 9 400 300 ]' }))).to.deep.equal([
      [0, 0, 400, 300],
      [600, 0, 400, 300],
    ]);
    expect(planFor(display, { size: undefined })).to.include({ width: 1280, height: 720 });
  });

  it('give the views of one channel a picture and a name each', () => {
    const plan = planFor(
      'layout { view { viewport [ 0 0 1 .25 ] } view { viewport [ 0 .25 1 .75 ] } } canvas { layout 0 segment { channel "c0" } }',
    );
    expect(plan.pictures.map(({ name }) => name)).to.deep.equal(['c0-view0', 'c0-view1']);
    expect(rectsOf(plan)).to.deep.equal([
      [0, 30, 64, 10],
      [0, 0, 64, 30],
    ]);
  });

  it('show each segment in miniature on a monitor, without drawing it again', () => {
    const halves = 'segment { channel "c0" viewport [ 0 0 .5 1 ] } segment { channel "c1" viewport [ .5 0 .5 1 ] }';
    const compounds = `compound {
      compound { channel ( segment 0 ) outputframe {} } compound { channel ( segment 1 ) outputframe {} }
      compound { channel ( canvas 1 ) monitor_equalizer {} task [ CLEAR ASSEMBLE ]
        inputframe { name "frame.c0" } inputframe { name "frame.c1" } } }`;
    const plan = planFor(`${canvasOf(halves)} canvas { layout 0 segment { channel "c2" } }`, {
      compounds,
      size: [96, 40],
    });
    expect(draws(plan)).to.have.length(2);
    const places = plan.tasks.filter(({ kind }) => kind === 'resize').map(({ to }) => Object.values(to));
    expect(places).to.have.deep.members([
      [0, 0, 16, 40],
      [16, 0, 16, 40],
    ]);
    expect(expectExact(plan, { space: spaceWith() })).to.equal(96 * 40);
  });
});
