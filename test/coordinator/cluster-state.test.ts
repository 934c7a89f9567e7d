import { expect } from 'chai';
import fc from 'fast-check';
import { finalTileFromPlanes, finalTilePlanes } from '../../compositor/wire.ts';
import { ClusterError, GpuError, GpuOutOfMemoryError, InputError } from '../../common/errors.ts';
import { COMPOSITINGS, TRANSPARENCIES } from '../../compounds/index.ts';
import { plannerFor, World } from './simulation.ts';
import { expectedPixel, SIZE } from './symbolic-tiles.ts';

function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

function started(workerCount, traits) {
  const world = new World(plannerFor(workerCount, traits));
  world.runFor(1000);
  return world;
}

const workersOf = ({ plan }) => [...new Set(plan.tasks.map(({ worker }) => worker))].sort((a, b) => a - b);
const losses = (world) => world.events.filter(({ kind }) => kind === 'lost');

const FAULTS = {
  crash: (world, process) => world.crash(process),
  freeze: (_, process) => (process.running = false),
  cutOff: (_, process) => (process.linked = false),
  cutFromOne: (_, process, other) => process !== other && process.cutFrom.add(other),
  delay: (world, process) => world.delay(process, 8000),
  busy: (_, process) => (process.drawMs = 15_000),
  join: (world) => world.join(),
};
const HARMLESS = ['delay', 'busy', 'join'];

describe('the coordinator, on a simulated network', () => {
  it('delivers every frame once, whole and in order in 150 seeded runs of up to 40 workers', () => {
    const FRAMES = 8;
    const fault = fc.record({
      kind: fc.constantFrom(...Object.keys(FAULTS)),
      afterMs: fc.nat(400),
      victim: fc.nat(),
      other: fc.nat(),
    });
    const run = fc.record({
      seed: fc.nat(),
      workerCount: fc.oneof({ arbitrary: fc.integer({ min: 1, max: 9 }), weight: 9 }, fc.integer({ min: 17, max: 40 })),
      transparency: fc.constantFrom(...TRANSPARENCIES),
      compositing: fc.constantFrom(undefined, ...COMPOSITINGS.filter((name) => name !== 'direct-send')),
      samples: fc.constantFrom(1, 1, 1, 3),
      framesInFlight: fc.integer({ min: 1, max: 4 }),
      faults: fc.array(fault, { maxLength: 8 }),
    });
    let [redrawn, largest] = [0, 0];
    const check = ({ seed, workerCount, samples, faults, ...options }) => {
      const planner = plannerFor(workerCount, options);
      const world = new World(planner, seeded(seed));
      world.runUntil(() => world.state.membership.members());
      // A slot has four lives, and one fault ends at most one.
      const survivable = faults.slice(0, workerCount * 4 - 1);
      for (const { kind, afterMs, victim, other } of survivable) {
        world.after(afterMs, () => {
          const ready = (world.state.membership.members() ?? []).map((worker) => world.processes.get(worker));
          if (ready.length > 0) FAULTS[kind](world, ready[victim % ready.length], ready[other % ready.length]);
        });
      }
      for (let frame = 1; frame <= FRAMES; frame++) world.request(frame >> 1, samples);
      world.finish();

      expect(world.settled.map(({ frame }) => frame)).to.deep.equal([1, 2, 3, 4, 5, 6, 7, 8]);
      for (const drawn of world.settled) {
        const expected = Array(SIZE[0] * SIZE[1]).fill(expectedPixel(drawn.frame, drawn.frame >> 1));
        expect(drawn.canvas.pixelsFor(drawn.plan).join()).to.equal(expected.join());
      }
      expect(planner.observed).to.have.length(FRAMES);
      expect(losses(world).length).to.be.at.most(survivable.filter(({ kind }) => !HARMLESS.includes(kind)).length);
      redrawn += Number(world.state.frames.epoch > 0);
      largest = Math.max(largest, workerCount);
    };
    fc.assert(fc.property(run, check), { seed: 8, numRuns: 150 });
    expect(redrawn).to.be.above(40);
    expect(largest).to.be.above(35);
  });

  it('holds the first frame until every worker has started or failed to', () => {
    const world = new World(plannerFor(1));
    world.startMs = (worker) => (worker === 2 ? Infinity : 5000);
    world.state.setPlanner(plannerFor(3));
    world.request();
    world.finish();
    expect(workersOf(world.settled[0])).to.deep.equal([0, 1]);
    expect(losses(world).map(({ message }) => message.split('\n')[0])).to.deep.equal([
      'Worker w2 did not start: it was not ready in time.',
    ]);
  });

  it('starts an idle slot only when a planner needs it, and leaves out those that it does not', () => {
    const [first, second] = [plannerFor(2), plannerFor(2)];
    first.slots[1].idle = second.slots[0].idle = true;
    const world = new World(first);
    expect(world.launches).to.deep.equal([0]);
    world.state.setPlanner(second);
    world.request();
    world.finish();
    expect(world.launches).to.deep.equal([0, 1]);
    expect(workersOf(world.settled[0])).to.deep.equal([1]);
  });

  it('keeps no more frames in flight than the planner allows', () => {
    const world = started(2, { framesInFlight: 3 });
    for (let frame = 0; frame < 9; frame++) world.request();
    world.finish();
    const inFlightAt = (ms) => world.settled.filter(({ startMs, endMs }) => startMs <= ms && ms < endMs).length;
    expect(Math.max(...world.settled.map(({ startMs }) => inFlightAt(startMs)))).to.equal(3);
  });

  it('drops a frozen worker within 30 seconds, and keeps one that is busy for ten minutes', () => {
    const world = started(3);
    world.processes.get(0).drawMs = 1_200_000;
    world.processes.get(1).running = false;
    world.request();
    world.finish();
    expect(losses(world).map(({ worker }) => worker)).to.deep.equal([1]);
    expect(losses(world)[0].atMs).to.be.below(30_000);
    expect(world.settled[0].endMs).to.be.above(600_000);
  });

  it('starts a lost worker again three times, and then goes on without it', () => {
    const world = started(2);
    for (let life = 0; life < 4; life++) {
      world.crash(world.processes.get(1));
      world.runFor(60_000);
    }
    world.request();
    world.finish();
    expect(losses(world).map(({ restarting }) => restarting)).to.deep.equal([true, true, true, false]);
    expect(world.events.filter(({ again }) => again)).to.have.length(3);
    expect(workersOf(world.settled[0])).to.deep.equal([0]);
  });

  it('does not start a worker again that had too little memory for any budget', () => {
    const world = started(2);
    world.state.membership.markLost(1, new GpuOutOfMemoryError('full'));
    world.runFor(60_000);
    expect(world.launches).to.deep.equal([0, 1]);
  });

  it('drops the one worker that no other can exchange tiles with', () => {
    const world = started(5);
    world.processes.get(4).cutFrom = new Set(world.processes.values());
    world.request();
    world.finish();
    expect(losses(world).map(({ worker }) => worker)).to.deep.equal([4]);
  });

  it('gives work to a worker that joins, from the next frame on', () => {
    const world = started(2);
    expect(world.join()).to.equal(2);
    world.runFor(1000);
    world.request();
    world.finish();
    expect(workersOf(world.settled[0])).to.deep.equal([0, 1, 2]);
  });

  it('stops with the cause when robustness is off', () => {
    const world = started(3, { robust: false });
    world.request();
    world.crash(world.processes.get(2));
    world.finish();
    expect(world.settled[0]).to.be.instanceOf(ClusterError);
    expect(world.settled[0].message).to.match(/w2 was lost: crash\n.*robustness OFF/);
    expect(world.launches).to.have.length(3);
  });

  it('stops with the cause when no worker is left', () => {
    const world = started(1);
    while (!world.failure) {
      world.crash(world.processes.get(0));
      world.runFor(2000);
    }
    world.request();
    expect(world.settled[0].message).to.equal('No workers are left. Worker w0 was lost: crash');
  });

  it('says it once, and as the error that it was, when no worker can start', () => {
    const world = new World(plannerFor(3));
    for (const worker of [0, 1, 2]) world.state.membership.markLost(worker, new GpuError('no driver'));
    expect(world.failure).to.be.instanceOf(GpuError);
    expect(world.events).to.deep.equal([]);
  });

  it('fails only the frame that is at fault, in its turn', () => {
    const world = started(2, { framesInFlight: 3 });
    for (let frame = 0; frame < 3; frame++) world.request();
    world.state.frames.onFailure(1, { frame: 2, sceneVersion: 0, epoch: 0 }, new InputError('bad'));
    world.finish();
    expect(world.settled.map(({ frame, message }) => frame ?? message)).to.deep.equal([1, 'bad', 3]);
    expect(losses(world)).to.deep.equal([]);
  });

  it('refuses a wrong tile, and "done" from a worker that has left one out', () => {
    const world = started(1);
    world.request();
    const stamp = { frame: 1, sceneVersion: 0, epoch: 0 };
    const take = (id, ...run) => {
      const planes = finalTilePlanes({ runs: Uint32Array.from(run), color: new Uint32Array(1) });
      return () => world.state.frames.onPresented(0, stamp, id, (rect) => [finalTileFromPlanes(rect, planes)]);
    };
    expect(take(0, 0, 0, 1)).to.throw(/not asked for/);
    expect(take(1, 500, 0, 1)).to.throw(/leaves its rectangle/);
    expect(take(1)).to.throw(/color has 1 numbers/);
    expect(() => world.state.frames.onDone(0, stamp, [])).to.throw(/tile missing/);
  });
});
