import { setImmediate } from 'node:timers/promises';
import { expect } from 'chai';
import { StepQueue } from '../../scene/streams/step-queue.ts';

function openQueue(whenBusy) {
  const queue = new StepQueue();
  for (const rank of [0, 1]) queue.open({ name: 'flow', rankCount: 2, whenBusy }, { rank });
  const publish = (rank, step, kind = 'mesh') => queue.publish(rank, { step, time: step, piece: { kind, bytes: 1 } });
  return { queue, publish, take: () => queue.take(() => true) };
}

const isPending = async (promise) => (await Promise.race([promise, setImmediate('pending')])) === 'pending';
const failureOf = (promise) => promise.catch(({ message }) => message);

describe('the steps of a stream', () => {
  it('are given out once all ranks have published them, in the order of the ranks', async () => {
    const { publish, take } = openQueue('wait');
    const taking = take();
    await publish(1, 0);
    expect(await isPending(taking)).to.equal(true);
    await publish(0, 0);
    expect((await taking).pieces.map(({ rank }) => rank)).to.deep.equal([0, 1]);
  });

  it('make a fast rank wait, and are kept until they are released', async () => {
    const { queue, publish, take } = openQueue('wait');
    for (const step of [0, 1]) await publish(0, step);
    const third = publish(0, 2);
    await publish(1, 0);
    expect(await isPending(third)).to.equal(true);
    await take();
    expect(await third).to.deep.equal([0, 1, 2]);
    queue.release(0);
    expect(await publish(1, 1)).to.deep.equal([1, 2]);
  });

  it('are dropped for all ranks alike', async () => {
    const { publish, take } = openQueue('drop');
    for (const rank of [0, 1]) for (const step of [0, 1, 2]) expect(await publish(rank, step)).not.to.include(2);
    for (const rank of [1, 0]) expect(await publish(rank, 3)).to.deep.equal([1, 3]);
    expect([(await take()).index, (await take()).index]).to.deep.equal([1, 3]);
  });

  it('hold the ranks until the last has been drawn', async () => {
    const { queue, publish, take } = openQueue('wait');
    for (const rank of [0, 1]) await publish(rank, 0);
    const closing = Promise.all([queue.close(0, 1), queue.close(1, 1)]);
    await take();
    expect(await isPending(closing)).to.equal(true);
    expect(await take()).to.equal(undefined);
    expect(await isPending(closing)).to.equal(false);
  });

  it('end for everyone when a rank closes early', async () => {
    const { queue, publish, take } = openQueue('wait');
    const messages = await Promise.all([take(), queue.close(1, 0), publish(0, 0)].map(failureOf));
    for (const message of messages) expect(message).to.contain('Rank 1 of the stream "flow" has closed it');
  });

  it('cannot mix images and meshes', async () => {
    const { publish } = openQueue('wait');
    await publish(0, 0, 'image');
    expect(await failureOf(publish(1, 0))).to.contain('only one has published an image');
  });
});
