import { expect } from 'chai';
import { mat4n } from 'wgpu-matrix';
import { InputError } from '../../common/errors.ts';
import {
  BLOCK_CELLS,
  BRICK_CELLS,
  BRICK_HEADER_BYTES,
  BRICK_SIDE,
  countBricksAlong,
} from '../../scene/brick-format.ts';
import { useStore } from './support.ts';

const placeOf = (index, [width, height]) => [
  index % width,
  Math.floor(index / width) % height,
  Math.floor(index / width / height),
];
const samplesOf = (Type, dims, field) =>
  new Type(dims[0] * dims[1] * dims[2]).map((_, at) => field(...placeOf(at, dims)));

describe('bricks', () => {
  const context = useStore();
  const build = (dims, samples, options) =>
    context.store.build((sink) => {
      const volume = sink.volume({ dims, matrix: mat4n.scaling([2, 1, 1]) });
      for (let at = 0; at < samples.length; at += 1001) volume.append(samples.subarray(at, at + 1001));
    }, options);
  const read = async (Type, { blob }) => {
    const { buffer } = await context.store.read(blob);
    return {
      ranges: new Float32Array(buffer, 0, BRICK_HEADER_BYTES / 4),
      samples: new Type(buffer, BRICK_HEADER_BYTES),
    };
  };

  const cases = [
    [Uint8Array, [70, 34, 33]],
    [Int16Array, [33, 1, 40]],
    [Uint16Array, [1, 1, 1]],
    [Float32Array, [5, 66, 2]],
  ];
  for (const [Type, dims] of cases) {
    it(`hold a ${Type.name} of ${dims.join('x')} with the samples around each, and its blocks' ranges`, async () => {
      const all = samplesOf(Type, dims, (x, y, z) => (x === 3 && y < 20 ? NaN : x * 7 - y * 3 + z * z));
      const sampleAt = (place) => {
        const [x, y, z] = place.map((value, k) => Math.max(0, Math.min(dims[k] - 1, value)));
        return all[(z * dims[1] + y) * dims[0] + x];
      };
      const asset = await build(dims, all);
      const along = dims.map(countBricksAlong);
      expect(asset.levels[0].bricks).to.have.length(along[0] * along[1] * along[2]);
      for (const [index, brick] of asset.levels[0].bricks.entries()) {
        const first = placeOf(index, along).map((place) => place * BRICK_CELLS);
        const cube = (side, offset) =>
          samplesOf(Type, [side, side, side], (...place) =>
            sampleAt(place.map((value, k) => first[k] + offset[k] + value)),
          );
        const { ranges, samples } = await read(Type, brick);
        expect(Buffer.from(samples.slice().buffer).equals(Buffer.from(cube(BRICK_SIDE, [-1, -1, -1]).buffer))).to.equal(
          true,
        );
        for (const block of [0, 6, 27, 63]) {
          const finite = cube(
            BLOCK_CELLS + 1,
            placeOf(block, [4, 4]).map((place) => place * BLOCK_CELLS),
          ).filter(Number.isFinite);
          expect([ranges[2 * block], ranges[2 * block + 1]]).to.deep.equal([Math.min(...finite), Math.max(...finite)]);
        }
      }
      const sorted = all.filter(Number.isFinite).sort();
      expect(asset.range).to.deep.equal([sorted[0], sorted.at(-1)]);
      expect(asset.distribution.histogram.reduce((sum, count) => sum + count)).to.equal(sorted.length);
      expect(asset.bounds.max).to.deep.equal([2 * (dims[0] - 1), dims[1] - 1, dims[2] - 1]);
    });
  }

  it('share one blob where they are empty', async () => {
    const dims = [200, 8, 8];
    const { levels } = await build(
      dims,
      samplesOf(Uint8Array, dims, (x) => (x === 10 ? 9 : 0)),
    );
    expect(new Set(levels[0].bricks.map(({ blob }) => blob.offset)).size).to.equal(2);
  });

  it('have coarser levels that keep a ramp where it was', async () => {
    const [dims, ramp] = [[100, 37, 2], (x, y, z) => x + 10 * y + 100 * z];
    const { levels } = await build(dims, samplesOf(Float32Array, dims, ramp), { detail: true });
    expect(levels.map((level) => level.dims)).to.deep.equal([dims, [51, 19, 2], [26, 10, 2]]);
    const { samples } = await read(Float32Array, levels[2].bricks[0]);
    for (let at = 0; at < 26 * 10 * 2; at++) {
      const [x, y, z] = placeOf(at, [26, 10]);
      expect(samples[((z + 1) * BRICK_SIDE + y + 1) * BRICK_SIDE + x + 1]).to.be.closeTo(
        ramp((x * 99) / 25, y * 4, z),
        1e-3,
      );
    }
  });

  it('are refused if samples are missing', async () => {
    expect(await build([4, 4, 4], new Uint8Array(63)).catch((error) => error)).to.be.instanceOf(InputError);
  });
});
