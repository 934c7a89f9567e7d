import { expect } from 'chai';
import { mat4n } from 'wgpu-matrix';
import { uniteDistributions } from '../../scene/distribution.ts';
import { ValueRangeFinder } from '../../scene/value-range.ts';
import { gridIndices } from '../../scene/volume-layout.ts';
import { useStore } from './support.ts';

const ramp = (low, high) => Array.from({ length: 50 }, (_, index) => low + ((high - low) * index) / 49);

function finderOf(...values) {
  const finder = new ValueRangeFinder();
  for (const batch of values) finder.add([batch].flat());
  return finder;
}

describe('fill values', () => {
  for (const fills of [
    [1e20],
    [-1e20],
    [-1e20, 9.96921e36],
    [Number.MAX_VALUE],
    [-9999],
    [Math.fround(-999.9)],
    [-32768],
  ]) {
    it(`${fills.join(' and ')} is left out of the range`, () => {
      const finder = finderOf(fills, ramp(-2, 3), NaN, Infinity, fills);
      expect([finder.range, finder.fillValues]).to.deep.equal([[-2, 3], fills]);
    });
  }

  it('are not found in data that is merely large, spans decades, or reaches that far', () => {
    for (const values of [ramp(0, 1e20), [0, 1e20], [1e-12, 1e-11, 1], ramp(-9999, 0), [...ramp(0, 1), 5000]]) {
      expect(finderOf(values).range).to.deep.equal([values[0], values.at(-1)]);
    }
  });

  it('differ from outliers, which are left out of the core range alone', () => {
    expect(finderOf(ramp(0, 1), 5000, 1e20)).to.deep.include({ range: [0, 5000], coreRange: [0, 1] });
  });
});

describe("the distribution of a volume's values", () => {
  const context = useStore();
  const dims = [24, 24, 24];
  const measure = async (Type, field) => {
    const samples = new Type(24 ** 3).map((_, at) => field(...gridIndices(at, dims)));
    const fill = (sink) => sink.volume({ dims, matrix: mat4n.identity() }).append(samples);
    return (await context.store.build(fill)).distribution;
  };
  const radius = (x, y, z) => Math.hypot(x - 12, y - 12, z - 12);
  const blocks = (x, y, z) => ([x, y, z].every((at) => at % 6 < 4) ? 1 + ((x / 6) | 0) + 4 * ((y / 6) | 0) : 0);

  it('has labels for blocks, nested shells and lone voxels, of any type', async () => {
    expect(await measure(Float32Array, blocks))
      .to.have.property('labels')
      .with.length(17);
    expect(
      (await measure(Int32Array, (...place) => Math.max(0, 3 - Math.floor(radius(...place) / 4)))).labels,
    ).to.deep.equal([0, 1, 2, 3]);
    expect(await measure(Uint8Array, (x, y, z) => (x % 8 === 4 && y === 9 && z === 9 ? 157 : 0))).to.deep.include({
      labels: [0, 157],
      featureSize: 1,
    });
  });

  it('has none for smooth or noisy whole numbers', async () => {
    const fields = [
      (x) => x,
      (...place) => Math.max(0, 200 - 25 * radius(...place)),
      (x, y, z) => (x * 7 + y * y + z * 3) % 5,
    ];
    for (const field of fields) expect((await measure(Uint8Array, field)).labels).to.equal(undefined);
  });

  it('keeps its labels over a film that starts empty, and loses them beside a field', async () => {
    const [empty, labelled, field] = await Promise.all(
      [() => 0, blocks, radius].map((one) => measure(Float32Array, one)),
    );
    expect(uniteDistributions([empty, labelled]).labels).to.deep.equal(labelled.labels);
    expect(uniteDistributions([field, labelled]).labels).to.equal(undefined);
  });
});
