import { expect } from 'chai';
import { BufferPool } from '../../compositor/buffer-pool.ts';
import { composite, present } from '../../compositor/execute.ts';
import { flatTile, opaqueTile } from '../../compositor/index.ts';

describe('the buffer pool', () => {
  it('serves a request from a buffer that fits, and drops buffers that go unused', () => {
    const pool = new BufferPool();
    const buffer = pool.allocate(100_000);
    pool.release([buffer]);
    expect([pool.allocate(20_000), pool.allocate(200_000)]).not.to.include(buffer);
    expect(pool.allocate(110_000)).to.equal(buffer);
    pool.release([buffer]);
    for (let frame = 0; frame < 9; frame++) pool.release([]);
    expect(pool.allocate(100_000)).not.to.equal(buffer);
  });

  it('changes no result, though its buffers are too large and not cleared', () => {
    const rect = { x: 0, y: 0, width: 9, height: 5 };
    const image = (seed) => ({
      rect,
      color: Uint8Array.from({ length: 180 }, (_, index) => (index * seed) % 256),
      depth: Float32Array.from({ length: 45 }, (_, index) => (index * seed) % 5),
    });
    const [near, far, glass] = [opaqueTile(image(3)), opaqueTile(image(7)), flatTile(image(11))];
    const dirty = (byteCount) => new Uint8Array(byteCount + 64).fill(0xab).buffer;
    const inputs = [0, 1].map((task) => ({ task, rect: { ...rect, x: 1, width: 7 } }));
    const background = [0.1, 0.2, 0.3, 1];
    const cases = [
      { kind: 'merge', planes: 'all', tiles: [near, far] },
      { kind: 'blend', tiles: [near, glass] },
      { kind: 'average', weights: [0.5, 0.5], tiles: [near, glass] },
      { kind: 'anaglyph', masks: [1, 6], background, tiles: [near, glass] },
      { kind: 'spread', offset: [1, 0], stride: [2, 1], tiles: [near] },
      { kind: 'resize', from: rect, to: { ...rect, width: 4 }, tiles: [glass] },
    ];
    for (const { tiles, ...fields } of cases) {
      const task = { rect, inputs, ...fields };
      expect(composite(task, tiles, dirty), fields.kind).to.deep.equal(composite(task, tiles));
    }
    const task = { rect, inputs, background };
    expect(present(task, [near, glass], dirty)).to.deep.equal(present(task, [near, glass]));
  });
});
