import { expect } from 'chai';
import fc from 'fast-check';
import { generateTransfer } from '../../scene/graph/transfer.ts';

const CUBE = { radius: 87, thinnestSide: 100, sampleSpacing: 1 };
const generate = (countOf, range = [0, 256], more = {}, size = CUBE) =>
  generateTransfer({ range, histogram: Array.from({ length: 256 }, (_, bin) => countOf(bin)), ...more }, size);
const transferOf = (...args) => generate(...args).points;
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

  it('shows every label of a segmentation alike, each in a bright colour of its own', () => {
    const labels = [0, ...Array.from({ length: 23 }, (_, index) => index + 1), 2035];
    const [background, ...points] = transferOf((bin) => (bin === 0 ? 1e6 : 0), [0, 23], { labels, featureSize: 5 });
    expect(background.opacity).to.equal(0);
    expect(points.map(({ value }) => value)).to.deep.equal(labels.slice(1));
    for (const [index, { color, opacity }] of points.entries()) {
      expect(opacity).to.equal(points[0].opacity).and.to.be.above(0.5);
      expect(Math.max(...color)).to.be.above(0.7);
      for (const other of points.slice(0, index)) {
        expect(Math.max(...color.map((level, k) => Math.abs(level - other.color[k])))).to.be.above(0.1);
      }
    }
  });

  it('makes a lone voxel, and the width of a thin rod, absorb most of the light', () => {
    const absorbed = ({ points, unitDistance }, path) => 1 - (1 - points.at(-1).opacity) ** (path / unitDistance);
    expect(
      absorbed(
        generate((bin) => ({ 0: 1e6, 255: 5e3 })[bin] ?? 0, [0, 1], { featureSize: 1 }),
        1,
      ),
    ).to.be.above(0.8);
    const rod = { radius: 1000, thinnestSide: 15, sampleSpacing: 1 };
    expect(
      absorbed(
        generate((bin) => (bin === 0 ? 1e4 : 100), [0, 1], {}, rod),
        15,
      ),
    ).to.be.above(0.8);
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
