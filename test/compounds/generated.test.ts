import { expect } from 'chai';
import fc from 'fast-check';
import { InputError } from '../../common/errors.ts';
import { areaOf, infiniteBox, intersectRects } from '../../common/geometry.ts';
import { checkConfig, COMPOSITINGS, configOf, createPlanner, parseConfig, printConfig } from '../../compounds/index.ts';
import { TRANSPARENCIES } from '../../compounds/index.ts';
import { configText, divided } from './configs.ts';
import { expectEachContributionOnce } from './contributions.ts';
import { draws, expectExact, planOf, plannerOf, requestWith, slotsOf, spaceWith } from './rays.ts';

const generated = (count, strategy) => createPlanner({ slots: slotsOf(count), ...strategy });
const drawsOf = (plan, content) => draws(plan).filter((task) => task.content === content);
const workersOf = (tasks) => tasks.map(({ worker }) => worker);
const shareOf = ({ range }) => range[1] - range[0];
const OUTSIDE = { ...requestWith().camera, position: [2.1, 1.4, 3.5] };

describe('generated configs', () => {
  it('print, read back and plan the same full picture, whatever the options, the scene and the eye', () => {
    const coordinate = fc.constantFrom(-2.5, -0.5, 0, 0.25, 1, 3);
    const setups = fc.record({
      count: fc.integer({ min: 1, max: 20 }),
      transparency: fc.constantFrom(...TRANSPARENCIES),
      compositing: fc.constantFrom(undefined, ...COMPOSITINGS),
      costs: fc.constantFrom([1, 1], [1, 0], [0, 1], [1, 30], [30, 1]),
      position: fc.tuple(fc.constantFrom(-2, 0.1, 2), coordinate, coordinate),
      orthographic: fc.boolean(),
      size: fc.constantFrom([3, 2], [37, 23], [257, 131]),
    });
    let rayCount = 0;
    const property = fc.property(setups, ({ count, costs, position, orthographic, size, ...strategy }) => {
      const config = parseConfig(printConfig(configOf({ slots: slotsOf(count), ...strategy })), 'printed.eqc');
      const space = spaceWith(...costs);
      const request = { space, size, camera: { ...OUTSIDE, position, orthographic } };
      const plan = planOf(generated(count, strategy), request);
      expect(checkConfig(config)).to.deep.equal([]);
      expect(JSON.stringify(planOf(createPlanner({ config }), request))).to.equal(JSON.stringify(plan));
      rayCount += expectExact(plan, { space, step: Math.ceil((size[0] * size[1]) / 101), mayMiss: true });
    });
    fc.assert(property, { seed: 2, numRuns: 150 });
    expect(rayCount).to.be.above(1500);
  });

  for (const compositing of COMPOSITINGS)
    it(`give every pixel of a large cluster every contribution once and in order with ${compositing}`, () => {
      const [count, space] = [compositing === 'direct-send' ? 100 : 1024, spaceWith(1, 2)];
      expectEachContributionOnce(
        planOf(generated(count, { compositing }), { size: [400, 240], camera: OUTSIDE, space }),
        space,
      );
    });

  it('give one worker one draw and a present', () => {
    for (const transparency of ['serial', 'tiled', 'ranged', 'channels'])
      expect(planOf(generated(1, { transparency })).tasks.map(({ kind, content }) => content ?? kind)).to.deep.equal([
        'all',
        'present',
      ]);
  });

  it('cut space in the order of merging, so that each round leaves one layer', () => {
    for (const [count, compositing] of [
      [12, 'radix-k'],
      [18, 'radix-k'],
      [6, 'binary-swap'],
    ]) {
      const plan = planOf(generated(count, { compositing }), {
        space: spaceWith(0, 1),
        camera: OUTSIDE,
        size: [640, 400],
      });
      const radix = compositing === 'radix-k' ? 8 : 4;
      for (const { kind, inputs } of plan.tasks) if (kind === 'present') expect(inputs.length).to.be.at.most(radix);
    }
  });

  it('are made anew for the workers that are alive, the destination lost or not', () => {
    for (const transparency of TRANSPARENCIES) {
      const planner = generated(4, { transparency });
      for (const members of [[0, 1, 2, 3], [1, 3], [2], [0, 1, 2, 3, 4, 6]]) {
        const plan = planOf(planner, { members });
        expectExact(plan, { step: 23 });
        expect(new Set(workersOf(draws(plan))).size).to.equal(members.length);
      }
    }
  });

  it("keep a config's nodes and displays when a strategy is given with it", () => {
    const display = `layout { view { mode STEREO } } canvas { layout 0
      segment { channel "c2" viewport [ 0 0 .5 1 ] } segment { channel "c0" viewport [ .5 0 .5 1 ] } }`;
    const text = configText('compound { channel ( segment 1 ) attributes { stereo_mode PASSIVE } }', { display });
    const planner = plannerOf(text, { transparency: 'ranged' });
    const plan = planOf(planner);
    expect(plan.pictures).to.deep.equal(planOf(plannerOf(text)).pictures);
    expect(plan.tasks.filter(({ kind }) => kind === 'anaglyph')).to.have.length(1);
    expect(new Set(workersOf(draws(plan))).size).to.equal(4);
    expectExact(plan, { step: 11 });
  });

  it('refuse a name that a config cannot hold', () => {
    expect(() => printConfig(configOf({ slots: [{ name: 'a', host: 'x" }' }] }))).to.throw(InputError, 'has a quote');
  });
});

describe('strategies', () => {
  const planFor = (transparency, space = spaceWith(3, 1)) =>
    planOf(generated(4, { transparency }), { space, camera: OUTSIDE, size: [128, 80] });

  it('serial: the destination draws all that is transparent, and less that is opaque', () => {
    const plan = planFor('serial', spaceWith(7, 1));
    const [late, ...others] = drawsOf(plan, 'transparent');
    expect(others).to.deep.equal([]);
    expect(late).to.deep.include({ worker: 0, box: infiniteBox() });
    expect(late.inputs.map(({ task }) => [plan.tasks[task].kind, plan.tasks[task].worker])).to.deep.equal([
      ['merge', 0],
    ]);
    expect(drawsOf(plan, 'opaque').map((task) => Math.round(shareOf(task) * 7))).to.deep.equal([1, 2, 2, 2]);
  });

  for (const compositing of COMPOSITINGS.filter((name) => name !== 'gather'))
    it(`tiled: each worker draws all of space in its own tile, over the tile that ${compositing} assembled there`, () => {
      const plan = planOf(generated(6, { transparency: 'tiled', compositing }), { camera: requestWith().camera });
      const tiles = drawsOf(plan, 'transparent');
      expect(workersOf(tiles).toSorted((a, b) => a - b)).to.deep.equal([0, 1, 2, 3, 4, 5]);
      for (const tile of tiles) {
        expect(tile.box).to.deep.equal(infiniteBox());
        expect(tile.inputs.map(({ task }) => plan.tasks[task].worker)).to.deep.equal([tile.worker]);
        expect(tiles.filter(({ rect }) => areaOf(intersectRects(rect, tile.rect)) > 0)).to.deep.equal([tile]);
      }
    });

  it('ranged: the same channels draw a range of each kind, the opaque first', () => {
    const plan = planFor('ranged');
    const [opaque, transparent] = [drawsOf(plan, 'opaque'), drawsOf(plan, 'transparent')];
    expect(workersOf(opaque)).to.deep.equal([0, 1, 2, 3]);
    expect(transparent.map(({ channel }) => channel)).to.have.members(opaque.map(({ channel }) => channel));
    for (const task of transparent) {
      expect(shareOf(task)).to.be.closeTo(0.25, 1e-9);
      expect(task.id).to.be.above(opaque.at(-1).id);
    }
  });

  it('channels: a channel holds one kind, the kinds get workers by cost, and one worker at most has both', () => {
    const sides = (space) => ['opaque', 'transparent'].map((content) => drawsOf(planFor('channels', space), content));
    expect(sides(spaceWith(3, 1)).map(workersOf)).to.deep.equal([[0, 1, 2], [3]]);
    expect(sides(spaceWith(1, 0)).map(workersOf)).to.deep.equal([[0, 1, 2, 3], []]);
    expect(sides(spaceWith(0, 1)).map(workersOf)).to.deep.equal([[], [0, 1, 2, 3]]);
    const [opaque, transparent] = sides(spaceWith(3, 5));
    expect([opaque, transparent].map(workersOf)).to.deep.equal([
      [0, 1],
      [1, 2, 3],
    ]);
    expect(opaque[1].channel).not.to.equal(transparent[0].channel);
  });

  it('channels: works with a destination that only assembles', () => {
    const parts = ['task [ ]', 'content OPAQUE', 'content TRANSPARENT', 'content TRANSPARENT'];
    const plan = planOf(plannerOf(configText(divided(parts, 'transparency CHANNELS load_equalizer { mode DB }'))));
    expect(
      draws(plan).map(({ worker, range }) => [worker, ...range.map((edge) => Number(edge.toFixed(6)))]),
    ).to.deep.equal([
      [1, 0, 1],
      [2, 0, 0.5],
      [3, 0.5, 1],
    ]);
    expectExact(plan, { step: 7 });
  });

  it('layered: divides surfaces by range, needs no depth frames, and refuses a volume', () => {
    const layers = drawsOf(planFor('layered'), 'transparent');
    expect(layers.map(({ layered, range, inputs }) => [layered, range[0], inputs.length])).to.deep.equal(
      [0, 0.25, 0.5, 0.75].map((from) => [true, from, 0]),
    );
    expect(() => planFor('layered', { ...spaceWith(), hasVolumes: true })).to.throw(
      InputError,
      'this scene has a volume',
    );
  });
});
