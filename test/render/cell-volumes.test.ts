import { mat4n } from 'wgpu-matrix';
import { expect } from 'chai';
import { structuredGrid, piecesOfGrid, unstructuredGrid } from '../fields/grids.ts';
import { write } from '../formats/files.ts';
import { cube, integrate } from './integral.ts';
import { rayOf, useRig, viewOf, wall } from './rig.ts';

const SIDE = 4;
/** The grids fill the cube from 0 to SIDE, which this puts ahead of the eye, 2 wide. */
const PLACE = mat4n.uniformScale(mat4n.translation([-1.1, -0.9, -4]), 2 / SIDE);
const TO_GRID = mat4n.inverse(PLACE);
const ramp = ([x, y, z]) => x + 2 * y + 3 * z;
const ARRAYS = { points: { ramp }, cells: { layer: ([, , z]) => Math.floor(z) } };
const TRANSFER = [
  { value: 6, color: [1, 0, 0], opacity: 0 },
  { value: 12, color: [0, 1, 0], opacity: 0.8 },
  { value: 24, color: [0, 0, 1], opacity: 0.3 },
];
const view = viewOf({ width: 32, height: 24 });

function fieldOf(valueAt, holds = () => true) {
  return (point) => {
    const place = [0, 1, 2].map((k) => point[k] * TO_GRID[0] + TO_GRID[12 + k]);
    return place.every((at) => at >= 0 && at <= SIDE) && holds(place.map(Math.floor)) ? valueAt(place) : NaN;
  };
}

describe('drawing volumes of cells', () => {
  const rig = useRig();

  async function cellVolume(files, array, style, derive) {
    const path = write(files);
    const source = Object.keys(files).find((name) => name.endsWith('.pvtu'));
    const options = { array, derive: { surface: { kind: 'volume' }, ...derive } };
    const asset = await rig.blobs.open(source ? path.replace(/[^/]*$/, source) : path, options);
    const matrix = mat4n.multiply(PLACE, asset.matrix);
    return { node: 'cells', asset, matrix, transfer: TRANSFER, unitDistance: 1, shaded: false, ...style };
  }

  async function levelsOff(items, volumes, { sheets, ...options } = {}) {
    const picture = await rig.picture(items, { view, ...options });
    expect(picture.covered).to.be.above(100);
    const expected = (x, y) => integrate({ ray: rayOf(view, x, y), far: 5, volumes, sheets });
    return picture.levelsFrom((x, y) => ((x + 3 * y) % 7 === 0 ? expected(x, y) : undefined));
  }
  const exact = (field, style) => ({ field, transfer: TRANSFER, unitDistance: 1, ...style });

  for (const [name, files] of Object.entries({
    'a curvilinear grid': () => ({ 'a.vts': structuredGrid('StructuredGrid', SIDE, ARRAYS) }),
    'mixed cells': () => ({ 'a.vtu': unstructuredGrid('mixed', SIDE, ARRAYS) }),
    polyhedra: () => ({ 'a.vtu': unstructuredGrid('polyhedra', SIDE, ARRAYS) }),
    'pieces that interlock, with ghosts': () => piecesOfGrid('a', SIDE, ARRAYS, true),
  })) {
    it(`integrates ${name}`, async () => {
      expect(await levelsOff([await cellVolume(files(), 'ramp')], [exact(fieldOf(ramp))])).to.be.below(2);
    });
  }

  it('finds its way across gaps, with a sheet of glass inside', async () => {
    const holds = ([i, j, k]) => (i + j + k) % 2 === 0;
    const volume = await cellVolume({ 'a.vtu': unstructuredGrid('tetrahedra', SIDE, ARRAYS, holds) }, 'ramp');
    const sheets = [{ depth: 2.9, color: [1, 1, 1, 0.5] }];
    const items = [volume, await rig.surface(wall(2.9), { color: sheets[0].color })];
    expect(await levelsOff(items, [exact(fieldOf(ramp, holds))], { sheets })).to.be.below(2);
  });

  it('draws a row of pieces the same when they take turns in memory', async () => {
    const side = 24;
    const slabs = [0, 1, 2].map((slab) => [
      `${slab}.vtu`,
      unstructuredGrid('tetrahedra', side, ARRAYS, ([i, j, k]) => i >> 3 === slab && j >> 3 === 1 && k >> 3 === 1),
    ]);
    const list = slabs.map(([name]) => `<Piece Source="${name}"/>`).join('');
    const summary = `<VTKFile type="PUnstructuredGrid"><PUnstructuredGrid>${list}</PUnstructuredGrid></VTKFile>`;
    const volume = await cellVolume({ ...Object.fromEntries(slabs), 'a.pvtu': summary }, 'ramp');
    const items = [
      {
        ...volume,
        matrix: mat4n.multiply(mat4n.uniformScale(PLACE, SIDE / side), volume.asset.matrix),
        unitDistance: 0.3,
        transfer: TRANSFER.map((point) => ({ ...point, value: 5 * point.value })),
      },
    ];
    const renderer = rig.rendererWith({ memoryMb: 0.2 });
    const [whole, paged] = [await rig.picture(items, { view }), await rig.picture(items, { view, renderer })];
    expect(whole.covered).to.be.above(50);
    await rig.draw(items, { view, renderer });
    expect(renderer.usage.bricksRead).to.be.above(volume.asset.chunks.length);
    expect(paged.levelsFrom(whole.at)).to.be.below(0.5);
  });

  it('fills each cell with its value, after a threshold', async () => {
    const style = { transfer: TRANSFER.map((point, value) => ({ ...point, value, opacity: 0.4 })) };
    const files = { 'a.vtu': unstructuredGrid('mixed', SIDE, ARRAYS) };
    const volume = await cellVolume(files, 'layer', style, { threshold: { range: [0, 2] } });
    expect(
      await levelsOff(
        [volume],
        [
          exact(
            fieldOf(ARRAYS.cells.layer, ([, , k]) => k < 3),
            style,
          ),
        ],
      ),
    ).to.be.below(2);
  });

  it('mixes with an image, and each keeps its own clipping planes', async () => {
    const image = cube({ origin: [-0.5, -1, -3.5], size: 1.8, side: 9, valueAt: ([x]) => 24 * x });
    const items = [
      await cellVolume(piecesOfGrid('a', SIDE, ARRAYS), 'ramp', { clip: [{ normal: [0, 0, 1], offset: -2.6 }] }),
      await rig.volume(image.data, { transfer: TRANSFER, clip: [{ normal: [0, 0, -1], offset: 3 }] }),
    ];
    const fields = [
      (point) => (point[2] < -2.6 ? fieldOf(ramp)(point) : NaN),
      (point) => (point[2] > -3 ? image.field(point) : NaN),
    ];
    expect(
      await levelsOff(
        items,
        fields.map((field) => exact(field)),
      ),
    ).to.be.below(3);
  });

  it('counts a layer of cells ten thousand times thinner than the rest, also along their edges', async () => {
    const array = (name, values) =>
      `<DataArray Name="${name}" type="Float64" format="ascii">${values.join(' ')}</DataArray>`;
    // The middle lines of the grid pass through the centres of pixels.
    const axes = [
      [0, 2.23125, 4],
      [0, 1.83125, 4],
      [0, 2, 2.0002, 4],
    ].map((along) => array('axis', along));
    const values = array('v', [0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0]);
    const piece = `<Piece Extent="0 2 0 2 0 3"><CellData>${values}</CellData><Coordinates>${axes.join('')}</Coordinates></Piece>`;
    const files = { 'a.vtr': `<VTKFile type="RectilinearGrid"><RectilinearGrid>${piece}</RectilinearGrid></VTKFile>` };
    const transfer = [0, 1].map((value) => ({ value, color: [1, 1, 1], opacity: value / 2 }));
    const volume = await cellVolume(files, 'v', { transfer, unitDistance: 1e-4 });
    const picture = await rig.picture([volume], { view: viewOf({ width: 32, height: 24, orthographic: true }) });
    expect(picture.levelsFrom(() => [0.5])).to.be.below(1);
  });
});
