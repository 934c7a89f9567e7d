// The equalizers against simulated costs. As in a real run, a frame is planned before the last one's costs are in.
import { expect } from 'chai';
import { areaOf, intersectRects } from '../../common/geometry.ts';
import { createPlanner } from '../../compounds/index.ts';
import { configText, destination, divided, source } from './configs.ts';
import { draws, expectExact, membersOf, planOf, plannerOf, requestWith, slotsOf, spaceWith } from './rays.ts';

const SIZE = [640, 400];
/** From inside, the scene fills the picture. */
const camera = { ...requestWith().camera, position: [0.2, 0.1, 0.6] };
const overlap = ([from, to], [low, high]) => Math.max(0, Math.min(to, high) - Math.max(from, low));
const shareOf = ({ range }) => range[1] - range[0];

/** 100 ms in all, of which nine tenths lie in one corner of the screen or one tenth of the range. */
const CORNER = { x: 0, y: 0, width: 160, height: 100 };
const cornerOfScreen = ({ rect }) =>
  (90 * areaOf(intersectRects(rect, CORNER))) / areaOf(CORNER) + (10 * areaOf(rect)) / (640 * 400);
const cornerOfRange = (task) => 900 * overlap(task.range, [0, 0.1]) + 10 * shareOf(task);

/** Returns each frame's plan, and each worker's time in it. */
function simulate(planner, drawMs, { frames = 20, otherMs = () => 0, ...request } = {}) {
  const history = [];
  for (let frame = 1; frame <= frames; frame++) {
    const plan = planOf(planner, { frame, camera, size: SIZE, ...request });
    const spans = plan.tasks.map((task) => {
      const endMs = task.kind === 'draw' ? drawMs(task, frame) : otherMs(task);
      return { task: task.id, phase: task.kind === 'draw' ? 'draw' : 'assemble', startMs: 0, endMs, bytes: 0 };
    });
    const busyOf = (worker) =>
      spans.reduce((ms, { task, endMs }) => ms + (plan.tasks[task].worker === worker ? endMs : 0), 0);
    const previous = history.at(-1);
    history.push({ plan, spans, busy: (request.members ?? membersOf(planner)).map(busyOf) });
    if (previous) planner.observe(previous.plan, previous.spans);
  }
  return history;
}

const spreadOf = ({ busy }) => Math.max(...busy) / Math.min(...busy);
const balanced = (equalizer, count = 4) =>
  plannerOf(configText(divided(Array(count).fill(''), equalizer), { pipes: count }));

describe('load, tree and tile equalizers', () => {
  const costs = { '2D': cornerOfScreen, VERTICAL: cornerOfScreen, HORIZONTAL: cornerOfScreen, DB: cornerOfRange };
  for (const [mode, drawMs] of Object.entries(costs))
    for (const count of [2, 4, 7])
      it(`mode ${mode} brings ${count} workers within 15% in 20 frames, with nine tenths of the cost in a corner`, () => {
        const history = simulate(balanced(`load_equalizer { mode ${mode} }`, count), drawMs);
        expect(spreadOf(history[0])).to.be.above(5);
        expect(spreadOf(history[19])).to.be.below(1.15);
        for (const { plan } of [history[4], history[19]]) expectExact(plan, { step: 1999 });
      });

  it('the tree equalizer follows a slower worker', () => {
    const history = simulate(
      balanced('tree_equalizer { mode DB }'),
      (task) => shareOf(task) * (task.worker === 2 ? 300 : 100),
    );
    expect(spreadOf(history[19])).to.be.below(1.1);
  });

  it('a tile queue hands out whole tiles, and fewer to a slower worker', () => {
    const { plan } = simulate(
      balanced('tile_equalizer { size [ 32 40 ] }', 2),
      ({ rect, worker }) => areaOf(rect) * (worker ? 3 : 1),
    ).at(-1);
    expect(draws(plan).map(({ rect }) => rect.width)).to.deep.equal([480, 160]);
  });

  it('cuts stay put with damping 1, and on multiples of a boundary', () => {
    const widthsAfter = (keys) =>
      draws(simulate(balanced(`load_equalizer { mode VERTICAL ${keys} }`), cornerOfScreen).at(-1).plan).map(
        ({ rect }) => rect.width,
      );
    expect(widthsAfter('damping 1')).to.deep.equal([160, 160, 160, 160]);
    expect(widthsAfter('boundary [ 16 16 ]').map((width) => width % 16)).to.deep.equal([0, 0, 0, 0]);
  });

  it('the destination draws less by what it assembles, or nothing past its limit', () => {
    const last = simulate(balanced('load_equalizer { mode DB }'), (task) => 100 * shareOf(task), {
      otherMs: () => 12,
    }).at(-1);
    expect(last.busy.map(Math.round)).to.deep.equal([28, 28, 28, 28]);
    const spared = planOf(balanced('load_equalizer { mode DB assemble_only_limit 3 }'));
    expect(draws(spared).map(({ worker }) => worker)).to.have.members([1, 2, 3]);
  });

  it("share a lost worker's part among all the others", () => {
    const last = simulate(balanced('load_equalizer { mode DB }'), cornerOfRange, { members: [1, 2, 3] }).at(-1);
    expect(spreadOf(last)).to.be.below(1.15);
  });
});

describe('balance in generated configs', () => {
  const generated = (count, transparency) => createPlanner({ slots: slotsOf(count), transparency });
  const byKind = (opaque, transparent) => (task) =>
    ({ opaque, transparent })[task.content] * shareOf(task) * (task.rect.height / SIZE[1]);

  for (const transparency of ['channels', 'serial', 'ranged', 'tiled'])
    it(`${transparency} follows measured costs, however wrong the estimate was`, () => {
      const transparentMs = transparency === 'serial' ? 20 : 130;
      const history = simulate(generated(4, transparency), byKind(100, transparentMs), {
        space: spaceWith(1, 0.01),
        otherMs: () => 1,
      });
      expect(spreadOf(history[9])).to.be.below(1.15);
    });

  it('tiled moves the assembled tiles along with the drawn ones', () => {
    const drawMs = (task) => (task.content === 'opaque' ? 10 * shareOf(task) : cornerOfScreen(task));
    const last = simulate(generated(4, 'tiled'), drawMs).at(-1);
    expect(spreadOf(last)).to.be.below(1.25);
    for (const { worker, inputs } of draws(last.plan))
      for (const { task } of inputs) expect(last.plan.tasks[task].worker).to.equal(worker);
    expectExact(last.plan, { step: 1999 });
  });

  it('never gives one of four workers over a third of the data', () => {
    const history = simulate(generated(4), cornerOfRange, { space: spaceWith(1, 0) });
    expect(Math.max(...history.flatMap(({ plan }) => draws(plan).map(shareOf)))).to.be.within(0.3, 0.33);
  });

  it('keeps all that a worker has had in the last few frames under that limit too, however costs jump', () => {
    const drawMs = (task, frame) => shareOf(task) * ((Math.floor(frame / 3) + task.worker) % 4 < 2 ? 100 : 10);
    const ranges = simulate(generated(4), drawMs, { space: spaceWith(1, 0), frames: 40 }).map(({ plan }) =>
      draws(plan).map(({ range }) => range),
    );
    expect(new Set(ranges.map(String)).size).to.be.above(10);
    for (let frame = 0; frame < 35; frame++)
      for (const worker of [0, 1, 2, 3]) {
        const edges = ranges.slice(frame, frame + 5).flatMap((all) => all[worker]);
        expect(Math.max(...edges) - Math.min(...edges)).to.be.below(0.32);
      }
  });

  it('moves no cut for a slow first frame, a single hiccup or a little noise', () => {
    const extraMs = ({ worker }, frame) =>
      worker === 1 && (frame === 1 || frame === 9) ? 900 : Math.sin(frame * 2.4 + worker);
    const history = simulate(generated(2), (task, frame) => 100 * shareOf(task) + extraMs(task, frame), {
      space: spaceWith(1, 0),
    });
    expect(new Set(history.map(({ plan }) => draws(plan)[0].range[1])).size).to.equal(1);
  });
});

describe('the view equalizer', () => {
  it('lends the pipe of an idle segment to a busy one', () => {
    const display = `layout { view {} } canvas { layout 0
      segment { channel "c0" viewport [ 0 0 .5 1 ] } segment { channel "c1" viewport [ .5 0 .5 1 ] } }`;
    const half = (own) => `compound { channel ( segment ${own} ) load_equalizer {} compound {} ${source(1 - own)} }`;
    const planner = plannerOf(
      configText(`compound { view_equalizer {} ${half(0)} ${half(1)} }`, { pipes: 2, display }),
    );
    const history = simulate(
      planner,
      ({ rect, channel }) => (areaOf(rect) / 128_000) * (channel.endsWith('c0') ? 90 : 10),
    );
    expect(history[0].busy).to.deep.equal([90, 10]);
    expect(spreadOf(history[19])).to.be.below(1.2);
    expectExact(history[19].plan, { step: 1999 });
  });
});

describe('the DFR equalizer', () => {
  const widthAt = (framerate) => {
    const planner = plannerOf(configText(destination(source(1, `DFR_equalizer { framerate ${framerate} }`))));
    const last = simulate(planner, ({ rect }) => (400 * areaOf(rect)) / (640 * 400), { frames: 30 }).at(-1);
    expectExact(last.plan, { step: 1999 });
    return draws(last.plan)[0].view.width;
  };

  it('zooms until frames take most of their time', () => expect((widthAt(10) / 320) ** 2).to.be.within(0.55, 0.95));
  it('keeps 128 pixels on the shorter side', () => expect(widthAt(1000)).to.equal(205));
  it('grows no larger than its channel', () => expect(widthAt(1)).to.equal(640));
});

describe('the framerate equalizer', () => {
  const intervalAt = (drawMs) => {
    const sources = [0, 1, 2].map((phase) => source(phase + 1, `period 3 phase ${phase}`));
    const planner = plannerOf(configText(destination(`framerate_equalizer {} ${sources.join(' ')}`)));
    return simulate(planner, (_, frame) => (frame <= 3 ? 5000 : drawMs), { frames: 6 }).at(-1).plan.intervalMs;
  };

  it('spaces frames by the time of a source over its period', () => expect(intervalAt(315)).to.be.closeTo(100, 1e-9));
  it('sets no limit above 60 frames a second', () => expect(intervalAt(30)).to.equal(undefined));
});
