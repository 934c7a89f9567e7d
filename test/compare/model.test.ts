import { expect } from 'chai';
import { modelTimeline } from '../../cli/compare/critical-path.ts';
import { compareWithReference } from '../../cli/compare/pictures.ts';
import { planTrials } from '../../cli/compare/trials.ts';
import { listCrossovers, listFindings } from '../../cli/compare/findings.ts';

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

  it('takes them to, unless their hosts or cards differ', () => {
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

describe('verdicts', () => {
  function run(transparency, workers, framesMs, rest = {}) {
    const timeline = [{ worker: 0, phase: 'draw', startMs: 0, endMs: framesMs[0] - 2 }];
    return { transparency, workers, measured: { framesMs, timeline }, bytes: [1e6], exact: true, ...rest };
  }
  const caseOf = (runs, transparentShare) => ({
    runs: [run('serial', 1, [100]), ...runs],
    refused: new Map(),
    transparentShare,
  });
  const said = (...runs) => listFindings(caseOf(runs)).join(' ');

  it('name the fastest, the reason, the speed-up and the cost of layers', () => {
    const text = said(run('serial', 2, [80]), run('tiled', 2, [50]), run('layered', 2, [75], { bytes: [3e6] }));
    expect(text).to.include('tiled is fastest at 50.0 ms. It is 1.60 times as fast as serial');
    expect(text).to.include('draws for 48.0 ms against 78.0').and.include('over one worker is 2.00');
    expect(text).to.include('1.50 times the time and 3.0 times the bytes of tiled');
  });

  it('warn that a few frames show no spread', () => {
    expect(said(run('serial', 2, [80]), run('tiled', 2, [50]))).to.include('any lead may be chance');
    const steady = [run('serial', 1, Array(5).fill(100)), run('tiled', 2, Array(5).fill(50))];
    expect(listFindings({ runs: steady, refused: new Map() }).join()).not.to.include('chance');
  });

  it('claim no lead that is within the spread', () => {
    expect(said(run('serial', 2, [40, 60, 80]), run('tiled', 2, [30, 50, 70]))).to.include(
      'not clearly ahead of serial',
    );
  });

  it('give no measured speed-up on a shared device', () => {
    expect(said(run('tiled', 2, [50], { sharesDevice: true })))
      .to.include('shared device')
      .and.not.include('speed-up');
  });

  it('do not rank a wrong picture', () => {
    const text = said(run('serial', 2, [80]), run('tiled', 2, [5], { exact: false, wrongPixels: 900 }));
    expect(text).to.include('900 pixels wrong').and.include('serial is fastest');
  });

  it('say when repeats of one plan disagree', () => {
    expect(said(run('tiled', 1, [150]))).to.include('differ by 50%');
  });

  it('put the crossover where parallel stays ahead', () => {
    const sweep = (...times) => times.map((ms, i) => caseOf([run('serial', 2, [50]), run('ranged', 2, [ms])], i / 4));
    expect(listCrossovers(sweep(60, 40, 50, 40, 30)).at(-1)).to.include('share of 75% on');
    expect(listCrossovers(sweep(40, 40, 60)).at(-1)).to.include('no parallel strategy');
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
