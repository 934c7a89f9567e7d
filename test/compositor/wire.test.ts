import { expect } from 'chai';
import fc from 'fast-check';
import { blend, checkTile, InputError, pixelCountOf, planesOf, tileFromPlanes } from '../../compositor/index.ts';
import { anyTile, randomTile } from './model.ts';

const anyKind = anyTile('opaque', 'flat', 'layered');

describe('tiles on the wire', () => {
  it('come back the same, from planes at any offset', () => {
    const shifted = (plane, offset) => Uint8Array.of(...new Uint8Array(offset), ...plane).subarray(offset);
    const property = fc.property(anyKind, fc.nat(4), (tile, offset) => {
      const planes = planesOf(tile).map((plane) => shifted(plane, offset));
      expect(tileFromPlanes(tile.kind, tile.rect, planes)).to.deep.equal(tile);
    });
    fc.assert(property, { seed: 3, numRuns: 50 });
  });

  it('are refused or usable, whatever was damaged', () => {
    let refusals = 0;
    const property = fc.property(anyKind, fc.nat(), fc.nat(), fc.nat(255), fc.boolean(), (tile, i, at, byte, cut) => {
      const planes = planesOf(tile).map((plane) => plane.slice());
      const index = i % planes.length;
      if (cut) planes[index] = planes[index].subarray(0, at % (planes[index].length + 1));
      else planes[index][at % planes[index].length] = byte;
      try {
        const received = tileFromPlanes(tile.kind, tile.rect, planes);
        const flat = blend([received, received], tile.rect);
        expect(flat.color.length).to.equal(pixelCountOf(received) * 4);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        refusals++;
      }
    });
    fc.assert(property, { seed: 3, numRuns: 400 });
    expect(refusals).to.be.greaterThan(50);
  });

  const rect = { x: 0, y: 0, width: 4, height: 2 };
  const faults = {
    'leaves its rectangle': { runs: Uint32Array.of(0, 0, 4, 1, 2 ** 32 - 1, 4) },
    'out of order': { runs: Uint32Array.of(0, 0, 4, 0, 0, 4) },
    'has no layer': { counts: new Uint32Array(8) },
    'its color has': { counts: new Uint32Array(8).fill(2 ** 31) },
    'not whole pixels': { rect: { ...rect, width: 2 ** 40 } },
    'not an aligned Float32Array': { depth: [] },
    'its kind': { kind: 'constructor' },
  };
  for (const [cause, fault] of Object.entries(faults)) {
    it(`name the cause: ${cause}`, () => {
      expect(() => checkTile({ ...randomTile('layered', rect, 1, 100), ...fault })).to.throw(InputError, cause);
    });
  }
});
