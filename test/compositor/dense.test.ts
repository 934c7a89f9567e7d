import { expect } from 'chai';
import { flatTile, layeredTile, mergeLayered, opaqueTile, toDepths, toPicture } from '../../compositor/index.ts';

describe('tiles from whole images', () => {
  const rect = { x: 5, y: 2, width: 2, height: 2 };
  const everywhere = (type, pixel) => type.from([pixel, pixel, pixel, pixel].flat());

  it('cover the pixels that have a depth, and start a run on each row', () => {
    const color = Uint8Array.from({ length: 16 }, (_, i) => i);
    const tile = opaqueTile({ rect, color, depth: Float32Array.of(NaN, 0.5, 0.25, 1), far: 1, place: 3 });
    expect([...tile.runs]).to.deep.equal([2, 6, 1, 3, 5, 1]);
    expect([...tile.place]).to.deep.equal([3, 3]);
    expect([...toDepths(tile)]).to.deep.equal([Infinity, 0.5, 0.25, Infinity]);
    expect([...toPicture([tile], rect)]).to.deep.equal([0, 0, 0, 0, 4, 5, 6, 255, 8, 9, 10, 255, 0, 0, 0, 0]);
  });

  it('read bytes, 16-bit words and floats alike', () => {
    const colors = [
      everywhere(Uint8Array, [51, 0, 0, 102]),
      everywhere(Uint16Array, [13107, 0, 0, 26214]),
      everywhere(Float32Array, [0.2, -1, NaN, 0.4]),
    ];
    for (const color of colors) expect(flatTile({ rect, color }).color).to.deep.equal(colors[1]);
  });

  it('stack into layers that cross', () => {
    const red = { rect, color: everywhere(Float32Array, [0.6, 0, 0, 0.6]), depth: Float32Array.of(1, 3, 1, Infinity) };
    const blue = { rect, color: everywhere(Float32Array, [0, 0, 0.6, 0.6]), depth: everywhere(Float32Array, 2) };
    const picture = toPicture([mergeLayered([layeredTile(red), layeredTile(blue)], rect)], rect, [0, 0, 0, 1]);
    expect([...picture]).to.deep.equal([153, 0, 61, 255, 61, 0, 153, 255, 153, 0, 61, 255, 0, 0, 153, 255]);
  });

  it('refuse an image of the wrong size', () => {
    expect(() => flatTile({ rect, color: new Uint8Array(12) })).to.throw('its color has 12 numbers, not 16');
  });
});
