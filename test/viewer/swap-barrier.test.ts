import { expect } from 'chai';
import { SwapBarrier } from '../../viewer/swap-barrier.ts';

describe("a wall's swap barrier", () => {
  let barrier, left, right;
  const present = () => barrier.present((name) => Buffer.from(name));
  function join(name) {
    const display = {
      name,
      got: [],
      send: ({ type, frame }, picture) => display.got.push(`${picture ?? type} ${frame}`),
    };
    barrier.add(display);
    return display;
  }

  beforeEach(() => {
    barrier = new SwapBarrier();
    [left, right] = [join('left'), join('right')];
  });

  it('gives each display its own pixels, and swaps when all are ready', async () => {
    const swapped = present();
    barrier.markReady(left, 1);
    expect([left.got, right.got]).to.deep.equal([['left 1'], ['right 1']]);
    barrier.markReady(right, 1);
    expect([left.got[1], right.got[1]]).to.deep.equal(['swap 1', 'swap 1']);
    await swapped;
  });

  it('waits once for a late display, which then goes on from the newest frame', async () => {
    for (const frame of [1, 2, 3]) {
      const swapped = present();
      barrier.markReady(left, frame);
      expect(left.got.includes(`swap ${frame}`)).to.equal(frame > 1);
      await swapped;
    }
    barrier.markReady(right, 1);
    barrier.markReady(right, 3);
    expect(right.got).to.deep.equal(['right 1', 'swap 1', 'right 3', 'swap 3']);
  });

  it('does not wait for a display that has gone', () => {
    void present();
    barrier.markReady(left, 1);
    barrier.remove(right);
    expect(left.got).to.include('swap 1');
  });
});
