import { expect } from 'chai';
import { fillFields } from '../../image/figure/notes.ts';
import { listTicks } from '../../image/figure/ticks.ts';
import { launch, Scene } from '../../library/index.ts';
import { folderWith } from '../support/folder.ts';
import { differingPixels, pixelAt } from '../support/pictures.ts';

describe('the numbers of a figure', () => {
  const labelsOf = (range, log, format) =>
    listTicks({ range, log }, 4, format)
      .map(({ label }) => label)
      .join(' ');

  it('are round, and all written in one way', () => {
    expect(labelsOf([-0.03, 1.87])).to.equal('0.0 0.5 1.0 1.5');
    expect(labelsOf([101325.2, 101326.9])).to.equal('101325.5 101326.0 101326.5');
    expect(labelsOf([-1e6, 2.2e6])).to.equal('−1×10⁶ 0 1×10⁶ 2×10⁶');
    expect(labelsOf([0, 0.8], false, '.0%')).to.equal('0% 20% 40% 60% 80%');
    expect(labelsOf([3, 3])).to.equal('3');
  });

  it('are powers of ten on a logarithmic scale, with more between if those are few', () => {
    expect(labelsOf([Math.fround(1e-6), 1e6], true)).to.equal('10⁻⁶ 10⁻³ 10⁰ 10³ 10⁶');
    expect(labelsOf([0.4, 12], true)).to.equal('0.5 1 2 5 10');
  });

  it('give the time with the same decimals through a film, and leave other text alone', () => {
    const moment = { frame: 7, step: 2, times: [0, 0.25, 0.5] };
    expect(fillFields('{time} {time:.1e} {step} {frame} {x} $& <b>', moment)).to.equal('0.50 5.0e-1 2 7 {x} $& <b>');
  });
});

describe('a figure', () => {
  /** It shows x from -2 to 2, at 80 pixels a unit. */
  const camera = { position: [0, 0, 1.25], target: [0, 0, 0], fov: 90, orthographic: true };
  const view = { size: [320, 200], background: 'black' };
  let scene, cluster, node;

  before(async () => {
    scene = new Scene({ cacheFolder: folderWith() });
    const positions = Float32Array.of(-2, -1, 0, 2, -1, 0, 2, 1, 0, -2, 1, 0);
    const scalars = { name: 'T <b>&', values: [1, 101, 101, 1] };
    node = await scene.addMesh({ positions, indices: Uint32Array.of(0, 1, 2, 0, 2, 3), scalars });
    cluster = await launch(scene, { workers: 1 });
  });
  after(() => cluster.close().then(() => scene.close()));

  function draw(state, settings, options = { camera }) {
    scene.set(node, { range: null, log: null, categories: null, colormap: null, opacity: null, ...state });
    scene.configure({ legend: false, annotations: null, ...settings });
    return cluster.render({ ...view, ...options });
  }

  it('has exactly the colours of its map where a lit surface faces the eye', async () => {
    expect(pixelAt(await draw({ range: [1, 50] }), 319, 100)).to.deep.equal([253, 231, 37, 255]);
  });

  it('takes the logarithm after values are interpolated', async () => {
    const frame = await draw({ log: true, colormap: ['black', 'white'] });
    for (const x of [8, 80, 240])
      expect(pixelAt(frame, x, 100)[0]).to.be.closeTo((255 * Math.log(1 + (100 * (x + 0.5)) / 320)) / Math.log(101), 2);
  });

  it('mixes no categories, and shows values that are not listed as grey', async () => {
    const frame = await draw({
      categories: [
        { value: 1, color: 'red' },
        { value: 50, color: 'blue' },
      ],
    });
    const colors = new Set(Array.from({ length: 320 }, (_, x) => pixelAt(frame, x, 100).join()));
    expect([...colors]).to.deep.equal(['255,0,0,255', '153,153,153,255']);
  });

  it('has a legend beside the scene and not over it, in ink that suits the background', async () => {
    for (const [background, ink] of [
      ['black', 242],
      ['white', 20],
    ]) {
      const framed = await draw({}, { legend: true }, { background, view: 'front' });
      const bare = await draw({}, {}, { background, camera: framed.camera });
      const changed = differingPixels(framed, bare);
      expect(new Set(changed.map((pixel) => bare.pixels[4 * pixel]))).to.have.keys(background === 'black' ? 0 : 255);
      expect(changed.map((pixel) => framed.pixels[4 * pixel])).to.include(ink);
    }
  });

  it('has points that grow with the pixel ratio, also past the edge of the scene', async () => {
    const point = await scene.addMesh({ positions: Float32Array.of(0, 0, 0), primitive: 'points' }, { pointSize: 32 });
    const areas = [];
    for (const pixelRatio of [1, 2.5]) {
      const { pixels } = await draw({ opacity: 0 }, {}, { camera, pixelRatio });
      areas.push(pixels.filter((level, at) => at % 4 === 0 && level > 0).length);
    }
    scene.remove(point);
    expect(areas).to.deep.equal([32 ** 2, 80 ** 2]);
  });

  it('has a scale bar of the true length, and axes along the edges of the scene', async () => {
    const bare = await draw();
    const columnsAt = (frame, y) => differingPixels(frame, bare).filter((pixel) => Math.floor(pixel / 320) === y);
    expect(columnsAt(await draw({}, { annotations: [{ scaleBar: 2 }] }), 187).length).to.be.closeTo(160, 1);
    expect(columnsAt(await draw({}, { annotations: [{ axes: true }] }), 180).length).to.be.closeTo(320, 1);
  });
});
