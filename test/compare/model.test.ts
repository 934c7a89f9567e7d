import { expect } from 'chai';
import { modelTimeline } from '../../cli/compare/critical-path.ts';
import { compareWithReference } from '../../cli/compare/pictures.ts';
import { planTrials } from '../../cli/compare/trials.ts';
import { listWarnings, recommend } from '../../cli/compare/findings.ts';
import { measureScene } from '../../cli/compare/measure.ts';

describe('the modelled critical path', () => {
  /** Each step is [kind, worker, inputs, ms, megabytes sent]. They are timed one after another. */
  function modelledMs(steps, linkGbits) {
    const tasks = steps.map(([kind, worker, inputs], id) => ({
      id,
      kind,
      worker,
      inputs: inputs.map((task) => ({ task })),
    }));
    const activities = steps.flatMap(([kind, worker, , ms, megabytes = 0], task) => [
      { task, worker, phase: 'wait', startMs: 0, endMs: 1000 * task, bytes: 0 },
      { task, worker, phase: kind === 'draw' ? 'draw' : 'assemble', startMs: 0, endMs: ms, bytes: 0 },
      { task, worker, phase: 'send', startMs: 0, endMs: 0, bytes: megabytes * 1e6 },
    ]);
    return Math.max(...modelTimeline(tasks, activities, linkGbits).map(({ endMs }) => endMs));
  }

  it('overlaps workers, and charges bytes at the speed of the link', () => {
    const steps = [
      ['draw', 0, [], 30],
      ['draw', 1, [], 20, 5],
      ['present', 0, [0, 1], 4, 1],
    ];
    expect(modelledMs(steps, 8)).to.equal(30 + 4 + 1);
    expect(modelledMs(steps, 1)).to.equal(20 + 40 + 4 + 8);
  });

  it('draws one thing at a time on a device, but assembles beside it', () => {
    const steps = [
      ['draw', 0, [], 10],
      ['draw', 0, [], 10],
      ['merge', 0, [0], 7],
      ['present', 0, [1, 2], 1],
    ];
    expect(modelledMs(steps, 8)).to.equal(21);
  });

  it('starts collecting fragments before their occluder is there', () => {
    const tasks = [0, 1].map((id) => ({ id, kind: 'draw', worker: id, inputs: id ? [{ task: 0 }] : [] }));
    const draw = (task, endMs) => ({ task, worker: task, phase: 'draw', startMs: 0, endMs, bytes: 0 });
    expect(modelTimeline(tasks, [draw(0, 30), draw(1, 20), draw(1, 5)], 8).at(-1).endMs).to.equal(35);
  });

  it('queues the messages that one worker receives', () => {
    const steps = [
      ['draw', 1, [], 10, 3],
      ['draw', 2, [], 10, 3],
      ['present', 0, [0, 1], 1],
    ];
    expect(modelledMs(steps, 8)).to.equal(17);
  });
});

describe('which workers share a device', () => {
  const shares = (workers, pinnedHost) =>
    planTrials(['tiled'], [workers.length], workers, pinnedHost).at(-1).sharesDevice;
  const on = (host, card) => ({ host, card, software: card === 'cpu' });

  it('assumes that they do, unless their hosts or cards differ', () => {
    expect(shares([on('a', '1'), on('a', '2'), on('b', '1')])).to.equal(false);
    expect(shares([on('a', 'cpu'), on('b', 'cpu')])).to.equal(false);
    expect(shares([on('a', '1'), on('a', '1')])).to.equal(true);
    expect(shares([on('a', '1'), on('a')])).to.equal(true);
    expect(shares([on('a', 'cpu'), on('a', 'cpu')])).to.equal(true);
  });

  it('is not misled by pinning more workers than there are cores', () => {
    expect(
      shares(
        Array.from({ length: 1024 }, () => on('a', 'cpu')),
        'a',
      ),
    ).to.equal(true);
  });
});

describe('the recommendation', () => {
  /** A run whose five frames all take `ms`, unless their times are listed. */
  function run(transparency, workers, ms, rest = {}) {
    const framesMs = Array.isArray(ms) ? ms : Array(5).fill(ms);
    const timeline = [{ worker: 0, phase: 'draw', startMs: 0, endMs: framesMs[0] - 2 }];
    return { transparency, workers, measured: { framesMs, timeline }, bytes: [1e6], exact: true, ...rest };
  }
  const sceneWith = (runs, rest = {}) => ({
    runs: [run('serial', 1, 100), ...runs],
    refused: new Map(),
    transparentContent: { isEmpty: false, bytes: 8e6 },
    ...rest,
  });
  function adviceFor(...scenes) {
    const { headline, explanation } = recommend({ scenes });
    return [headline, explanation, ...listWarnings({ scenes })].join(' ');
  }
  const advice = (...runs) => adviceFor(sceneWith(runs));

  it('is one option for the most workers, with its reason and its memory', () => {
    const text = advice(run('tiled', 2, 60), run('ranged', 2, 90), run('tiled', 4, 80), run('ranged', 4, 50));
    expect(text).to.match(/^Use --transparency ranged\. On 4 workers it takes 50\.0 ms/);
    expect(text).to.include('1.60 times as fast as the next, tiled').and.include('draws for 48.0 ms against 78.0');
    expect(text).to.include('about 2.00 MB of the 8.00 MB');
  });

  it('goes by the modelled time where there is one', () => {
    const modelled = (ms) => ({ modelled: run('', 0, ms).measured });
    const runs = [
      run('serial', 1, 9, modelled(99)),
      run('tiled', 2, 9, modelled(80)),
      run('ranged', 2, 70, modelled(50)),
    ];
    expect(adviceFor(sceneWith([], { runs }))).to.include('Use --transparency ranged');
  });

  it('names no winner whose lead is below the noise', () => {
    const contenders = [run('tiled', 2, 50), run('channels', 2, 80)];
    expect(advice(...contenders)).to.include('Use --transparency tiled');
    const text = advice(run('tiled', 1, 190), ...contenders);
    expect(text).to.include('too close to call').and.include('Keep the default').and.include('differ by 90%');
  });

  it('names no winner within the spread of the frames, or from too few of them', () => {
    const overlapping = advice(run('ranged', 2, [40, 50, 60, 70, 80]), run('tiled', 2, [30, 40, 50, 60, 70]));
    expect(overlapping).to.include('too close to call').and.include('less memory than --transparency ranged');
    expect(advice(run('serial', 2, [80]), run('tiled', 2, [50]))).to.match(/too close to call.*raise --repeats/);
  });

  it('ranks nothing in a scene with nothing transparent', () => {
    const scene = sceneWith([run('serial', 2, 80), run('tiled', 2, 50)], { transparentContent: { isEmpty: true } });
    expect(adviceFor(scene)).to.include('Nothing in this scene is transparent').and.not.include('tiled');
  });

  it('passes over a wrong picture', () => {
    const text = advice(
      run('serial', 2, 80),
      run('ranged', 2, 60),
      run('tiled', 2, 5, { exact: false, wrongPixels: 900 }),
    );
    expect(text).to.include('900 pixels wrong').and.include('Use --transparency ranged');
  });

  it('of a sweep is the share from which a parallel strategy stays ahead', () => {
    const sweep = (...times) =>
      times.map((ms, i) => sceneWith([run('serial', 2, 50), run('ranged', 2, ms)], { transparentShare: i / 4 }));
    expect(adviceFor(...sweep(60, 40, 50, 40, 30))).to.include('share of 75% on');
    expect(adviceFor(...sweep(40, 40, 60))).to.include('No parallel strategy');
  });
});

describe('the timed frames', () => {
  it('show the time step of the reference picture', async () => {
    const steps = [];
    const frame = { step: 3, width: 1, height: 1, pixels: new Uint8Array(4), timeline: [], plan: { tasks: [] } };
    const cluster = {
      reconfigure() {},
      stats: () => ({ workers: [{ state: 'ready' }] }),
      render: async ({ step }) => steps.push(step) && { ...frame, transparentContent: {} },
    };
    const trials = [{ transparency: 'serial', workers: 1 }];
    await measureScene({ cluster, view: {}, setting: { warmup: 1, repeats: 1 }, trials, onTrial() {} });
    expect(steps).to.deep.equal([undefined, 3, 3, 3]);
  });
});

describe('the difference from one worker', () => {
  it('allows rounding, and more of it with a volume', async () => {
    const reference = Uint8Array.of(9, 9, 9, 255, 9, 9, 9, 255, 9, 9, 9, 255);
    const frame = { width: 3, height: 1, pixels: Uint8Array.of(11, 9, 9, 255, 9, 13, 9, 255, 9, 9, 15, 255) };
    expect(await compareWithReference(frame, reference, false)).to.include({ wrongPixels: 2, exact: false });
    expect(await compareWithReference(frame, reference, true)).to.include({ wrongPixels: 1 });
  });
});
