import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { UNACKNOWLEDGED_FRAMES_MAX, FrameStream, IDLE_MS, SLOW_FRAME_MS } from '../../viewer/frame-stream.ts';

/** Lets promises run, but no timer, so that the view cannot become idle by chance. */
async function settle() {
  for (let turn = 0; turn < 20; turn++) await Promise.resolve();
}

const untilIdle = () => sleep(IDLE_MS + 5);

/** A stream whose draws end when the test says so. */
function openStream() {
  const [draws, sent, failures] = [[], [], []];
  const draw = (view, moving, signal) =>
    new Promise((resolve, reject) => draws.push({ view, moving, signal, resolve, reject }));
  const stream = new FrameStream({
    preview: (view, signal) => draw(view, true, signal),
    refine: ({ view }, signal) => draw(view, false, signal),
    send: async ({ view }, lossless) => void sent.push(`${view} ${lossless ? 'lossless' : 'cheap'}`),
    fail: (error) => failures.push(error.message),
  });
  const finish = ({ exact = true } = {}) => {
    const { view, resolve } = draws.at(-1);
    resolve({ view, exact });
    return settle();
  };
  return { stream, draws, sent, failures, finish };
}

describe("a browser's frames", () => {
  it('skip the cameras that came during a draw, all but the newest', async () => {
    const { stream, draws, sent, finish } = openStream();
    for (const view of ['a', 'b', 'c', 'd']) stream.invalidate(view);
    await finish();
    await finish();
    expect(draws.map(({ view }) => view)).to.deep.equal(['a', 'd']);
    expect(sent).to.deep.equal(['a cheap', 'd cheap']);
  });

  it('send an exact frame again without loss when idle, and then draw nothing', async () => {
    const { stream, draws, sent, finish } = openStream();
    stream.invalidate('a');
    await finish();
    await untilIdle();
    stream.acknowledge();
    await untilIdle();
    expect(sent).to.deep.equal(['a cheap', 'a lossless']);
    expect(draws).to.have.length(1);
  });

  it('draw again when idle if detail was given up, but not while the view is held', async () => {
    const { stream, draws, sent, finish } = openStream();
    stream.hold(true);
    stream.invalidate('a');
    await finish({ exact: false });
    await untilIdle();
    expect(draws).to.have.length(1);
    stream.hold(false);
    await finish();
    expect(draws.map(({ moving }) => moving)).to.deep.equal([true, false]);
    expect(sent).to.deep.equal(['a cheap', 'a lossless']);
  });

  it('cancel an exact frame when the view moves on', async () => {
    const { stream, draws, sent, failures, finish } = openStream();
    stream.invalidate('a');
    await finish({ exact: false });
    await untilIdle();
    stream.invalidate('b');
    draws[1].reject(draws[1].signal.reason);
    await settle();
    await finish();
    expect(sent).to.deep.equal(['a cheap', 'b cheap']);
    expect(failures).to.deep.equal([]);
  });

  it("give way to another browser's moves if they are slow, and are drawn afterwards", async () => {
    const { stream, draws, sent, finish } = openStream();
    stream.invalidate('a');
    await finish({ exact: false });
    await untilIdle();
    await sleep(SLOW_FRAME_MS + 5);
    stream.giveWay();
    expect(draws[1].signal.aborted).to.equal(true);
    draws[1].reject(draws[1].signal.reason);
    await settle();
    expect(draws).to.have.length(2);
    await untilIdle();
    await finish();
    expect(sent).to.deep.equal(['a cheap', 'a lossless']);
  });

  it('take nothing from the cluster for a browser that falls behind, and go on from its newest camera', async () => {
    const { stream, draws, finish } = openStream();
    for (let view = 0; view < 10; view++) {
      stream.invalidate(view);
      await finish();
    }
    expect(draws).to.have.length(UNACKNOWLEDGED_FRAMES_MAX);
    stream.acknowledge();
    expect(draws.at(-1).view).to.equal(9);
  });

  it('report a failed draw once, and try again only after a change', async () => {
    const { stream, draws, sent, failures, finish } = openStream();
    stream.invalidate('a');
    draws[0].reject(new Error('no workers'));
    await untilIdle();
    expect([failures, draws.length]).to.deep.equal([['no workers'], 1]);
    stream.invalidate();
    await finish();
    expect(sent).to.deep.equal(['a cheap']);
  });

  it('draw nothing before the first view, or after the browser has left', async () => {
    const { stream, draws } = openStream();
    stream.invalidate();
    stream.close();
    stream.invalidate('a');
    await untilIdle();
    expect(draws).to.deep.equal([]);
  });
});
