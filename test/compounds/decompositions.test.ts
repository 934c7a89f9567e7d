import { expect } from 'chai';
import { areaOf } from '../../common/geometry.ts';
import { unproject } from '../../common/view.ts';
import {
  configText,
  destination,
  DIRECT_SEND,
  divided,
  gathered,
  HALVINGS,
  nested,
  source,
  STREAM,
} from './configs.ts';
import { draws, expectExact, planOf, plannerOf, requestWith, samplesAt, spaceWith } from './rays.ts';

const SPACES = [spaceWith(1, 1), spaceWith(1, 0), spaceWith(0, 1)];
const QUARTERS = ['0 .25', '.25 .5', '.5 .75', '.75 1'].map((range) => `range [ ${range} ]`);
const NESTINGS = ['2D DB', 'DB pixel', 'subpixel DB', 'DB subpixel', '2D zoom'].map((pair) => pair.split(' '));
const cameraAt = (position, fields) => ({ ...requestWith().camera, position, ...fields });

function expectExactInEveryScene(text, request = {}) {
  for (const space of SPACES)
    for (const frame of [1, 2]) {
      const plan = planOf(plannerOf(text), { size: [31, 19], space, frame, ...request });
      expectExact(plan, { space, step: 5 });
    }
}

describe('written compounds', () => {
  const written = {
    'gathered ranges': divided(QUARTERS),
    'a stream whose ranges come out of order': STREAM,
    'direct send': DIRECT_SEND,
    'a tile queue': divided(['', '', ''], 'tile_equalizer { size [ 4 4 ] }'),
    'a chunk queue': divided(['', '', ''], 'tile_equalizer { size 0.1 }'),
    'a queue written by hand': divided(
      ['inputtiles { name "q" }', 'inputtiles { name "q" }'],
      'outputtiles { name "q" size [ 8 8 ] }',
    ),
    'a channel for each kind': divided(['content OPAQUE', 'content TRANSPARENT'], 'transparency CHANNELS'),
    'ranges that are merged before they are found to overlap': destination(
      `${source(1, `range [ 0 .5 ] ${source(2, 'range [ 0 .5 ]')} compound { range [ .5 1 ] }`)} ${source(3, 'range [ .25 1 ]')}`,
    ),
    'screen parts that cut the range at different places': destination(
      `${source(1, `viewport [ 0 0 .5 1 ] compound { range [ 0 .3 ] } ${source(2, 'range [ .3 1 ]')}`)}
      compound { viewport [ .5 0 .5 1 ] compound { range [ 0 .6 ] } ${source(3, 'range [ .6 1 ]')} }`,
    ),
    'one range interleaved and one not': destination(
      `compound { range [ 0 .5 ] } compound { range [ .5 1 ] ${source(1, 'pixel [ 0 0 2 1 ]')} ${source(2, 'pixel [ 1 0 2 1 ]')} }`,
    ),
    'screen tiles for a part of the range': destination(
      `compound { range [ 0 .3 ] } ${source(1, `range [ .3 1 ] transparency TILED compound { range [ 0 .5 ] } ${source(2, 'range [ .5 1 ]')}`)}`,
    ),
    'a serial draw over screen parts, of which one is interleaved': destination(
      `transparency SERIAL compound { viewport [ 0 0 .3 1 ] } ${source(1, 'viewport [ .3 0 .4 1 ]')}
      compound { viewport [ .7 0 .3 1 ] ${source(2, 'pixel [ 0 0 1 2 ]')} ${source(3, 'pixel [ 0 1 1 2 ]')} }`,
    ),
    'a group that comes after a draw on the same channel': destination(
      'compound { range [ 0 .5 ] } compound { range [ .5 1 ] compound {} }',
    ),
  };
  for (const [what, compounds] of Object.entries(written))
    it(`gives every pixel its fragments once and in order with ${what}`, () =>
      expectExactInEveryScene(configText(compounds)));

  for (const outer of HALVINGS)
    it(`is exact with every decomposition inside ${outer}`, () => {
      for (const inner of HALVINGS.filter((name) => name !== 'DPlex' || outer !== 'DPlex'))
        for (const keys of ['', 'transparency RANGED']) expectExactInEveryScene(nested(outer, inner, keys));
    });

  for (const strategy of ['SERIAL', 'TILED', 'RANGED', 'LAYERED'])
    it(`is exact when transparency ${strategy} is added to a config`, () => {
      for (const compounds of [divided(QUARTERS), STREAM, DIRECT_SEND])
        expectExactInEveryScene(configText(compounds.replace('( view 0 )', `( view 0 ) transparency ${strategy}`)));
      for (const [outer, inner] of NESTINGS) expectExactInEveryScene(nested(outer, inner, `transparency ${strategy}`));
    });

  it('orders boxes from inside, from a cutting plane and without perspective', () => {
    const cameras = [
      [0.3, -0.2, 0.4],
      [0, 0, 3],
      [-3, 0, 0],
      [0.5, -2, -2],
    ].flatMap((position) => [false, true].map((orthographic) => cameraAt(position, { orthographic })));
    for (const camera of cameras) expectExactInEveryScene(configText(STREAM), { camera });
  });

  it('draws opaque pages whole, and both kinds in one go where there are both', () => {
    const contentsIn = (space) =>
      draws(planOf(plannerOf(configText(divided(QUARTERS))), { space })).map(({ content }) => content);
    expect(contentsIn(spaceWith(1, 0))).to.deep.equal(Array(4).fill('opaque'));
    expect(contentsIn(spaceWith(1, 1))).to.deep.equal(Array(4).fill('all'));
  });

  it('keeps the view of the destination in screen parts', () => {
    const [first, second] = draws(
      planOf(plannerOf(configText(divided(['viewport [ 0 0 1 .25 ]', 'viewport [ 0 .25 1 .75 ]'])))),
    );
    expect(second.view).to.equal(first.view);
    expect([first.rect.y, second.rect.y + second.rect.height]).to.deep.equal([30, 30]);
  });

  it("sends interleaved pixels along the destination's own rays", () => {
    const parts = [0, 1, 2].map((x) => `pixel [ ${x} 0 3 1 ]`);
    const plan = planOf(plannerOf(configText(gathered(parts))), { size: [31, 19] });
    const [{ view }] = draws(planOf(plannerOf(configText('')), { size: [31, 19] }));
    for (const column of [14, 15, 16]) {
      const [[{ ray }]] = samplesAt(plan, 0, column, 9);
      const [found, wanted] = [unproject(ray[0], ray[1] + 0.5, ray[2] + 0.5, 1), unproject(view, column + 0.5, 9.5, 1)];
      for (const axis of [0, 1, 2]) expect(found[axis]).to.be.closeTo(wanted[axis], 1e-12);
    }
  });

  it('gives time-multiplexed frames to their sources in turn', () => {
    const planner = plannerOf(configText(gathered([0, 1, 2].map((phase) => `period 3 phase ${phase}`))));
    const workers = [1, 2, 3, 4].map((frame) => planOf(planner, { frame }).tasks.map(({ worker }) => worker));
    expect(workers).to.deep.equal([
      [1, 1],
      [2, 2],
      [0, 0],
      [1, 1],
    ]);
  });

  it("moves a lost pipe's work to the others, or to a worker that has joined", () => {
    const planner = plannerOf(configText(divided(QUARTERS)));
    for (const members of [[1, 2, 3], [0, 3], [2], [1, 2, 3, 7]]) {
      const plan = planOf(planner, { members });
      expectExact(plan, { step: 7 });
      expect(new Set(draws(plan).map(({ worker }) => worker)).size).to.equal(members.length);
    }
  });

  it('marks the pipes that no active compound uses', () => {
    const { slots } = plannerOf(configText(destination(source(2))));
    expect(slots.map(({ idle }) => idle)).to.deep.equal([false, true, false, true]);
  });
});

describe('requests', () => {
  const planner = plannerOf(configText(DIRECT_SEND));

  it('averages samples that each have a row and a column of the pixel', () => {
    const plan = planOf(planner, { samples: 4 });
    expectExact(plan, { step: 13 });
    const [{ window }] = draws(planOf(planner)).map(({ view }) => view);
    const shifts = samplesAt(plan, 0, 32, 20).map(([{ ray }]) => [
      ((ray[0].window.left - window.left) / (window.right - window.left)) * 64,
      ((ray[0].window.top - window.top) / (window.top - window.bottom)) * 40,
    ]);
    for (const axis of [0, 1])
      expect(shifts.map((shift) => Math.round(shift[axis] * 8)).toSorted((a, b) => a - b)).to.deep.equal([
        -3, -1, 1, 3,
      ]);
  });

  it('draws at a lower resolution and enlarges the joined result once', () => {
    const plan = planOf(planner, { resolution: 0.5 });
    expectExact(plan, { step: 7 });
    for (const { view } of draws(plan)) expect(view).to.deep.include({ width: 32, height: 20, density: [0.5, 0.5] });
    expect(plan.tasks.filter(({ kind }) => kind === 'resize')).to.have.length(1);
  });

  it('plans only what a scissor shows', () => {
    const scissor = { x: 20, y: 12, width: 10, height: 16 };
    const plan = planOf(planner, { scissor });
    for (const { rect } of draws(plan)) expect(areaOf(rect)).to.be.at.most(areaOf(scissor));
    expect(plan.tasks.reduce((sum, { kind, rect }) => sum + (kind === 'present' ? areaOf(rect) : 0), 0)).to.equal(160);
    expect(samplesAt(plan, 0, 25, 27)).to.deep.equal(samplesAt(planOf(planner), 0, 25, 27));
  });

  it('picks with one pixel of all surfaces', () => {
    const [draw, probe] = planOf(planner, { pick: [30, 7] }).tasks;
    expect(draw).to.deep.include({
      layered: true,
      content: 'all',
      range: [0, 1],
      rect: { x: 30, y: 7, width: 1, height: 1 },
    });
    expect(probe).to.deep.include({ kind: 'probe', inputs: [{ task: 0, rect: draw.rect }] });
    expect(planOf(planner, { pick: [64, 7] }).tasks).to.deep.equal([]);
  });

  it('draws nothing for a camera that faces away', () => {
    const plan = planOf(planner, { camera: cameraAt([0, 0, 3], { target: [0, 0, 9] }) });
    expect(new Set(plan.tasks.map(({ kind }) => kind))).to.deep.equal(new Set(['present']));
  });
});
