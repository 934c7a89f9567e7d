import { expect } from 'chai';
import fc from 'fast-check';
import { defaultTransfer } from '../../scene/graph/transfer.ts';

const transferOf = (countOf, range = [0, 256]) =>
  defaultTransfer({ range, histogram: Array.from({ length: 256 }, (_, bin) => countOf(bin)) }, 'viridis');
const opacityAt = (points, value) => (points.find((point) => point.value >= value) ?? points.at(-1)).opacity;

describe('the default transfer function', () => {
  it('leaves a background clear, and shows what lies on either side of it', () => {
    const points = transferOf((bin) => (bin === 128 ? 1e6 : 100));
    expect(opacityAt(points, 128)).to.equal(0);
    for (const value of [5, 250]) expect(opacityAt(points, value)).to.be.above(0.2);
  });

  it('shows a mask and not its surroundings, even if the mask is the larger', () => {
    const points = transferOf((bin) => ({ 0: 400, 255: 600 })[bin] ?? 0);
    expect(opacityAt(points, 0)).to.equal(0);
    expect(opacityAt(points, 255)).to.be.above(0.2);
  });

  it('shows every label of a segmentation alike, whatever its number', () => {
    const points = transferOf((bin) => ({ 0: 1e6, 18: 900, 36: 400, 255: 100 })[bin] ?? 0, [0, 14]);
    expect(points[0].opacity).to.equal(0);
    expect(opacityAt(points, 1)).to.be.above(0.2);
    for (const label of [2, 14]) expect(opacityAt(points, label)).to.equal(opacityAt(points, 1));
  });

  it("leaves air clear in a CT scan, and the padding around the scanner's circle", () => {
    const [air, tissue] = [125, 189];
    const near = (bin, peak, count) => (Math.abs(bin - peak) < 3 ? count : 0);
    const countOf = (bin) => (bin === 0 ? 3e5 : near(bin, air, 5e4) + near(bin, tissue, 8e4) + (bin > air ? 200 : 0));
    const points = transferOf(countOf, [-3024, 1100]);
    expect([-3024, -1000].map((value) => opacityAt(points, value))).to.deep.equal([0, 0]);
    expect(opacityAt(points, 900)).to.be.above(0.2);
  });

  it('shows the low values of an even field too, with gaps to see them through', () => {
    const points = transferOf(() => 100);
    expect(opacityAt(points, 32)).to.be.above(0.2);
    expect(opacityAt(points, 192)).to.be.below(0.01);
  });

  it('is not stretched by one stray sample', () => {
    const points = transferOf((bin) => (bin === 0 ? 1e6 : bin < 30 ? 1e4 : Number(bin === 255)));
    expect(points.at(-1).value).to.be.within(25, 31);
  });

  it('is sorted, finite and not clear throughout, whatever the histogram', () => {
    const bins = fc.dictionary(fc.nat(255).map(String), fc.integer({ min: 1, max: 1e9 }), { maxKeys: 12 });
    const holds = (counts, low, width) => {
      const points = transferOf((bin) => counts[bin] ?? 0, [low, low + width]);
      const values = points.map(({ value }) => value);
      expect(values.filter(Number.isFinite)).to.deep.equal(values.toSorted((a, b) => a - b));
      for (const { opacity } of points) expect(opacity).to.be.within(0, 1);
      expect(points.some(({ opacity }) => opacity > 0)).to.equal(true);
    };
    fc.assert(fc.property(bins, fc.integer(), fc.nat(), holds), { seed: 1, numRuns: 60 });
  });
});
