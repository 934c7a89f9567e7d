import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { expect } from 'chai';
import { InputError } from '../../common/errors.ts';
import { opaqueTile } from '../../compositor/index.ts';
import { createAssignments } from '../../proto/assignment.ts';
import { DrawQueue } from '../../worker/draw-queue.ts';
import { Executor } from '../../worker/executor.ts';
import { watchForStall } from '../../worker/watchdog.ts';
import { planOf, RECT, REQUEST, sheet, STAMP } from '../proto/samples.ts';

const [RED, GREEN] = [0xff0000ff, 0xff00ff00];
const GLASS = { content: 'transparent' };

async function settle() {
  for (let turn = 0; turn < 10; turn++) await nextTurn();
}

/** Worker 0 of a plan, with everything that it does written down. */
function rig(plan) {
  const log = { draws: [], collects: [], sent: [], pieces: [], recycled: [], done: [], failed: [] };
  const device = {
    draw: (order, occluder) => new Promise((resolve, reject) => log.draws.push({ order, occluder, resolve, reject })),
    collect: (order) => log.collects.push(order.task.id),
    cancel: () => {},
    recycle: (tiles) => log.recycled.push(...tiles),
  };
  const executor = new Executor(device, {
    sendTiles: (_stamp, _send, tiles) => log.sent.push(...tiles),
    sendPresented: (stamp, _, { color }) => log.pieces.push({ ...stamp, color: color[0], buffer: color.buffer }),
    done: (stamp, spans) => log.done.push({ stamp, spans }),
    failed: (_, error) => log.failed.push(error),
  });
  const start = (stamp = STAMP, oldest = 1) => executor.start(createAssignments(plan, REQUEST, stamp, oldest).get(0));
  const receive = (stamp, tile) => executor.receive({ stamp, send: 0, firstTask: 1, tiles: [tile] });
  const finishDraw = async (index, tile) => {
    log.draws[index].resolve({ tile, spans: [] });
    await settle();
  };
  return { receive, log, start, finishDraw };
}

describe('the executor', () => {
  const gather = planOf(['draw', 0], ['draw', 1], ['merge', 0, [0, 1]], ['present', 0, [2]]);

  it('presents once the last input is there, and records the wait for it', async () => {
    const { receive, log, start, finishDraw } = rig(gather);
    start();
    await finishDraw(0, sheet(RED, 2));
    expect(log.done).to.deep.equal([]);
    receive(STAMP, sheet(GREEN, 1));
    await settle();
    expect(log.pieces.map(({ color }) => color)).to.deep.equal([GREEN]);
    const spans = log.done[0].spans.map(({ task, phase }) => `${task} ${phase}`);
    expect(spans).to.deep.equal(['2 wait', '2 assemble', '3 assemble', '3 send']);
  });

  it('keeps a tile that overtakes its frame, and ignores those of an earlier epoch', async () => {
    const { receive, log, start, finishDraw } = rig(gather);
    const again = { ...STAMP, epoch: 1 };
    start();
    receive(again, sheet(GREEN, 3));
    start(again);
    receive(STAMP, sheet(GREEN, 1));
    await finishDraw(0, sheet(GREEN, 1));
    await finishDraw(1, sheet(RED, 2));
    expect(log.pieces.map(({ epoch, color }) => [epoch, color])).to.deep.equal([[1, RED]]);
  });

  it("sends another worker's draw only the depth under its rectangle", async () => {
    const { log, start, finishDraw } = rig(
      planOf(['draw', 0], ['draw', 1, [{ task: 0, rect: { ...RECT, height: 1 } }]]),
    );
    start();
    await finishDraw(0, sheet(RED, 2));
    expect(log.sent.map((tile) => [tile.depth.length, tile.color.length])).to.deep.equal([[4, 0]]);
  });

  it('collects ahead only when the GPU would idle, and then draws against the merged depth', async () => {
    const { receive, log, start, finishDraw } = rig(planOf(['draw', 0], ['draw', 1], ['draw', 0, [0, 1], GLASS]));
    start();
    await settle();
    expect(log.collects).to.deep.equal([]);
    await finishDraw(0, sheet(RED, 2));
    expect(log.collects).to.deep.equal([2]);
    receive(STAMP, sheet(GREEN, 1));
    expect([...log.draws[1].occluder.depth]).to.deep.equal(Array(8).fill(1));
  });

  it('does not collect for a draw whose occluder is about to be made here', async () => {
    const { log, start, finishDraw } = rig(planOf(['draw', 0], ['merge', 0, [0]], ['draw', 0, [1], GLASS]));
    start();
    await finishDraw(0, sheet(RED, 2));
    expect([log.collects.length, log.draws.length]).to.deep.equal([0, 2]);
  });

  it('uses the memory of a frame again once the coordinator has that frame, and no sooner', async () => {
    const rect = { x: 0, y: 0, width: 128, height: 128 };
    const reading = (...tasks) => tasks.map((task) => ({ task, rect }));
    const rows = [
      ['draw', 0, []],
      ['draw', 1, []],
      ['merge', 0, reading(0, 1)],
      ['present', 0, reading(2)],
    ];
    const { receive, log, start, finishDraw } = rig(planOf(...rows.map((row) => [...row, { rect }])));
    const depth = new Float32Array(128 * 128).fill(1);
    const tiles = [0, 1, 2, 3].map(() => opaqueTile({ rect, color: new Uint8Array(4 * depth.length), depth }));
    for (const [index, oldest] of [1, 1, 2].entries()) {
      const stamp = { ...STAMP, frame: index + 1 };
      start(stamp, oldest);
      receive(stamp, tiles[3]);
      await finishDraw(index, tiles[index]);
    }
    const [first, second, third] = log.pieces.map(({ buffer }) => buffer);
    expect([second === first, third === first]).to.deep.equal([false, true]);
    expect(log.recycled).to.have.ordered.members([tiles[0]]);
  });

  it('reports a failed draw, and finishes nothing more of that frame', async () => {
    const { log, start, finishDraw } = rig(planOf(['draw', 0], ['draw', 0], ['present', 0, [1]]));
    const error = new InputError('too much');
    start();
    log.draws[0].reject(error);
    await finishDraw(1, sheet(RED, 2));
    expect([log.failed, log.pieces, log.done]).to.deep.equal([[error], [], []]);
  });
});

describe('the draw queue', () => {
  const orderOf = (frame, id) => ({ stamp: { ...STAMP, frame }, task: { id, worker: 0 } });

  async function run(give) {
    const [calls, results] = [[], []];
    const renderer = {
      collect: async (job) => calls.push(job),
      draw: async (job) => {
        calls.push(job);
        await nextTurn();
        return { readbackMs: 0 };
      },
    };
    await give(new DrawQueue(renderer, { renderListFor: () => ({}) }, { drawn: (_, result) => results.push(result) }));
    await settle();
    return { calls, results };
  }

  it('draws the oldest frame first, and counts no time in the queue as drawing', async () => {
    const { calls, results } = await run((queue) =>
      [orderOf(2, 0), orderOf(1, 7), orderOf(1, 3)].forEach((order) => queue.draw(order)),
    );
    expect(calls.map(({ task }) => task.id)).to.deep.equal([3, 7, 0]);
    expect(results[1].spans[0].startMs).to.be.at.least(results[0].spans.at(-1).endMs);
  });

  it('starts one more draw while a submitted one is read back, and no third', async () => {
    const finishers = [];
    const renderer = {
      draw: ({ onSubmitted }) => new Promise((resolve) => (finishers.push(resolve), onSubmitted())),
    };
    const queue = new DrawQueue(renderer, { renderListFor: () => ({}) }, { drawn: () => {} });
    for (const id of [0, 1, 2]) queue.draw(orderOf(1, id));
    await settle();
    expect(finishers).to.have.length(2);
    finishers[0]({ readbackMs: 0 });
    await settle();
    expect(finishers).to.have.length(3);
  });

  it('carries on from a collect with the very same job, and counts the collect as drawing', async () => {
    const { calls, results } = await run(async (queue) => {
      queue.collect(orderOf(1, 0));
      await settle();
      queue.draw(orderOf(1, 0));
    });
    expect(calls[1]).to.equal(calls[0]);
    expect(results[0].spans.map(({ phase }) => phase)).to.deep.equal(['draw', 'draw', 'readback']);
  });
});

describe('the watch on the GPU thread', () => {
  it('reports a thread that neither answers nor works', async () => {
    let timer;
    const keepAlive = setInterval(() => {}, 1000);
    await new Promise((resolve) => (timer = watchForStall(new Int32Array(1), resolve, 100)));
    for (const each of [timer, keepAlive]) clearInterval(each);
  });

  it('leaves alone a thread that is too busy to answer', async () => {
    const thread = new Worker('for (;;);', { eval: true });
    let stalled = false;
    const timer = watchForStall(new Int32Array(1), () => (stalled = true), 100);
    await delay(800);
    clearInterval(timer);
    await thread.terminate();
    expect(stalled).to.equal(false);
  });
});
