import { expect } from 'chai';
import { cube } from './integral.ts';
import { useRig, viewOf } from './rig.ts';

const AHEAD = { origin: [-1, -1, -4], size: 2 };

describe("drawing a volume's values and labels", () => {
  const rig = useRig();

  /** A volume from the given values along x, one unit deep, that fills the 64 pixels of an orthographic view. */
  async function stripes(values, style, { Samples = Float32Array, ...header } = {}) {
    const step = 2 / values.length;
    const matrix = [step, 0, 0, 0, 0, 4, 0, 0, 0, 0, 1, 0, step / 2 - 1, -2, -3, 1];
    const samples = Samples.from([values, values, values, values].flat());
    const fill = (sink) => sink.volume({ dims: [values.length, 2, 2], matrix, ...header }).append(samples);
    const picture = await rig.picture([await rig.volume(fill, style)], { view: viewOf({ orthographic: true }) });
    return (x) => picture.at(x, 24);
  }
  const opaque = (...points) => points.map(([value, color]) => ({ value, color, opacity: 1 }));
  const [RED, GREEN, BLUE] = [0, 1, 2].map((axis) => [0, 1, 2].map((k) => Number(k === axis)));
  const expectColors = (at, columns, colors) =>
    columns.forEach((x, i) => colors[i].forEach((level, k) => expect(at(x)[k], `at ${x}`).to.be.closeTo(level, 0.01)));

  for (const [name, values] of Object.entries({
    'decades apart': [1e-9, 1e-8, 1],
    'beside a large offset': [1.7e9, 1.7e9 + 0.01, 1.7e9 + 0.02],
    'past the largest float': [1e300, 2e300, 3e300],
    'below the smallest float': [1e-60, 2e-60, 3e-60],
  })) {
    it(`tells apart doubles ${name}`, async () => {
      const transfer = opaque([values[0], RED], [values[1], GREEN], [values[2], BLUE]);
      const at = await stripes(
        values.flatMap((value) => [value, value]),
        { transfer },
        { Samples: Float64Array },
      );
      expectColors(at, [10, 32, 53], [RED, GREEN, BLUE]);
    });
  }

  it('leaves fill values empty, among whole numbers too', async () => {
    const at = await stripes([3, 4, -32768, -32768], { transfer: opaque([0, RED]) }, { Samples: Int16Array });
    expect([at(16)[3], at(48)[3]]).to.deep.equal([1, 0]);
  });

  it('fills each cell with its value, out to the faces, and mixes no two labels', async () => {
    const style = { transfer: opaque([1, RED], [2, GREEN], [3, BLUE]), interpolation: 'nearest' };
    const at = await stripes([1, 3], style, { Samples: Uint8Array, cellCentred: [true] });
    expectColors(at, [0, 31, 32, 63], [RED, RED, BLUE, BLUE]);
  });

  it('shows a picture in its own colours', async () => {
    const style = { transfer: opaque([0, RED]), ownColors: true };
    expectColors(await stripes([0xff00, 0xff0000], style, { colors: true }), [20, 40], [GREEN, BLUE]);
  });

  it('tints an opaque scan with the labels of an overlay, on its face and on a cut', async () => {
    const scan = await rig.volume(cube({ ...AHEAD, side: 9, valueAt: () => 1 }).data, { transfer: opaque([0, BLUE]) });
    const mask = await rig.volume(cube({ ...AHEAD, side: 9, valueAt: ([x]) => Number(x > 0.5) }).data, {
      transfer: [0, 1].map((value) => ({ value, color: RED, opacity: value / 2 })),
      interpolation: 'nearest',
      overlay: 0.6,
    });
    for (const renderList of [{}, { clipPlanes: [{ normal: [0, 0, 1], offset: -3 }] }]) {
      const picture = await rig.picture([scan, mask], { renderList });
      expectColors((x) => picture.at(x, 24), [28, 36], [BLUE, [0.6, 0, 0.4]]);
    }
  });
});
