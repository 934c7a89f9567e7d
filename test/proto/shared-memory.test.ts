import { closeSync, openSync, readdirSync } from 'node:fs';
import { expect } from 'chai';
import { paint } from '../../compositor/blend.ts';
import { allocateFresh } from '../../compositor/buffer-pool.ts';
import { finalTilePlanes } from '../../compositor/wire.ts';
import { ProtocolError } from '../../proto/message.ts';
import { readSharedParts, SenderEndedError, SharedMemoryWriter } from '../../proto/shared-memory.ts';
import { readSharedBands } from '../../proto/tile.ts';

const partsOf = (byte) => [new Uint8Array(12).fill(byte), new Uint8Array(0), new Uint8Array(100_000).fill(byte + 1)];
const read = (shared) => readSharedParts(shared, allocateFresh);

describe('shared memory', () => {
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });

  it("keeps a frame's parts until the coordinator has that frame, and then uses its file again", () => {
    const writer = new SharedMemoryWriter();
    const written = [1, 1, 2].map((frame, index) => writer.write(frame, partsOf(index)));
    expect(written.map(read)).to.deep.equal([0, 1, 2].map(partsOf));
    writer.releaseBefore(2);
    const third = writer.write(3, partsOf(7));
    expect(third).to.include({ fd: written[0].fd, offset: 0 });
    expect([written[2], third].map(read)).to.deep.equal([2, 7].map(partsOf));
    expect(readdirSync('/dev/shm').filter((name) => name.startsWith('sortlast-tiles'))).to.deep.equal([]);
  });

  it('gives a finished tile in bands that paint the same picture, and refuses one whose planes disagree', () => {
    const rect = { x: 3, y: 5, width: 700, height: 300 };
    const rows = Array.from({ length: 200 }, (_, i) => [100 + i, 3 + i, 100, 100 + i, 400, 303]);
    const tile = { rect, runs: Uint32Array.from(rows.flat()), color: new Uint32Array(200 * 403).map((_, i) => i) };
    const shared = new SharedMemoryWriter().write(1, finalTilePlanes(tile));
    const [whole, banded] = [0, 1].map(() => new Uint32Array(700 * 300));
    paint(tile, [1, 0, 0, 1], whole, rect);
    for (const band of readSharedBands(shared, rect)) paint(band, [1, 0, 0, 1], banded, rect);
    expect(Buffer.from(banded.buffer).equals(Buffer.from(whole.buffer))).to.equal(true);
    expect(() => [...readSharedBands({ ...shared, lengths: [shared.lengths[0], 8] }, rect)]).to.throw('do not agree');
  });

  it('leaves small messages to the socket', () => {
    expect(new SharedMemoryWriter().write(1, [new Uint8Array(100)])).to.equal(undefined);
  });

  it('reads no other file and nothing past the end, and tells when the sender has ended', () => {
    const shared = new SharedMemoryWriter().write(1, partsOf(0));
    const fd = openSync(new URL(import.meta.url), 'r');
    expect(() => read({ ...shared, fd, lengths: [4] })).to.throw(ProtocolError, 'not in shared memory');
    closeSync(fd);
    expect(() => read({ ...shared, offset: 8 })).to.throw(ProtocolError, 'cut short');
    expect(() => read({ ...shared, lengths: [2 ** 31] })).to.throw(ProtocolError, 'oversized');
    closeSync(shared.fd);
    expect(() => read(shared)).to.throw(SenderEndedError);
  });
});
