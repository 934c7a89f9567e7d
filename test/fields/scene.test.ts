// The keys of a node, from a scene to its render list. None of this needs a GPU.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { Scene } from '../../library/index.ts';
import { colorTable } from '../../scene/graph/colormaps.ts';
import { buildRenderList } from '../../scene/graph/index.ts';
import { readPickedValue } from '../../scene/graph/picked-value.ts';
import { folderWith } from '../support/folder.ts';
import { plyOf, torus } from '../support/models.ts';
import { areaOf, structuredGrid, trianglesOf, unstructuredGrid } from './grids.ts';

const rampOf = (start) => ({ points: { ramp: ([x, y, z]) => start + x + 2 * y + 4 * z } });
const across = (axis, offset) => ({ normal: [0, 1, 2].map((k) => Number(k === axis)), offset });
const CAMERA = { position: [0, 0, 9], target: [0, 0, 0], up: [0, 1, 0], fov: 40, orthographic: false };

/** A scan of 4 × 4 × 4 samples, one unit apart from x = `left` on. */
const nrrd = (valueAt, space, left) =>
  [
    'NRRD0004\ntype: float\ndimension: 3\nsizes: 4 4 4\nencoding: ascii',
    `space: ${space}\nspace directions: (1,0,0) (0,1,0) (0,0,1)\nspace origin: (${left},0,0)\n`,
    ...Array.from({ length: 64 }, (_, at) => valueAt(at)),
  ].join('\n');

const FILES = {
  'cube.vtu': unstructuredGrid('mixed', 2, rampOf(0)),
  'cube.vti': structuredGrid('ImageData', 2, rampOf(0)),
  'ring.ply': plyOf(torus()),
  'scan.nrrd': nrrd((at) => at + 0.5, 'left-posterior-superior', 1),
  'mask.nrrd': nrrd((at) => Number(at >= 32), 'right-anterior-superior\nSegment0_LabelValue:=1', -4),
  ...Object.fromEntries(
    [0, 1, 2, 3, 4].map((step) => [`${step}.vti`, structuredGrid('ImageData', 2, rampOf(step === 1 ? 50 : 0))]),
  ),
};

describe('a node that looks inside its file', () => {
  let folder, scene, warnings;
  beforeEach(() => {
    [folder, warnings] = [folderWith(FILES), []];
    const onEvent = ({ kind, message }) => kind === 'warning' && warnings.push(message);
    scene = new Scene({ cacheFolder: folderWith(), onEvent });
  });
  afterEach(() => scene.close());

  const at = (name) => join(folder, name);
  const listOf = (step = 0) =>
    scene.loader.withScene(scene.graph, step, ({ graph, assets }) => buildRenderList(graph, assets, CAMERA, step));
  const areasOf = ({ surfaces }) =>
    Promise.all(surfaces.map(async ({ asset }) => Math.round(areaOf(await trianglesOf(asset, scene.loader.store)))));

  it("shows the cut of solid cells for each plane, which clips all but that plane's own cut", async () => {
    await scene.add({ model: at('cube.vtu'), translate: [10, 0, 0], clip: across(2, 1.5) });
    scene.configure({ clip: across(0, 11) });
    const list = await listOf();
    expect(await areasOf(list)).to.deep.equal([24, 4, 4]);
    const offsets = list.surfaces.map(({ clip }) => clip.map(({ offset }) => offset));
    expect(offsets).to.deep.equal([[11, 1.5], [1.5], [11]]);
    expect(list.surfaces[1].asset.bounds.min[0]).to.equal(1);
  });

  it('takes planes and cap from its ancestors, and refuses more than eight planes', async () => {
    const children = [{ model: at('ring.ply') }, { model: at('cube.vtu'), cap: false }];
    const group = await scene.add({ clip: across(1, 0.01), cap: true, children });
    const { surfaces } = await listOf();
    expect(surfaces.map(({ clip }) => clip.length)).to.deep.equal([1, 0, 1]);
    scene.set(group, { clip: Array(8).fill(across(0, 1)) });
    scene.configure({ clip: across(2, 0) });
    expect((await listOf().catch((error) => error)).message).to.include('At most 8 planes');
  });

  it('builds nothing for a surface that a scene clips, and does not clip a slice by its own plane', async () => {
    await scene.add({ model: at('ring.ply') });
    await scene.add({ volume: at('cube.vti'), slice: [across(0, 1), across(1, 1)] });
    scene.configure({ clip: [{ normal: [-2, 0, 0], offset: -2 }] });
    const { surfaces, volumes, clipPlanes } = await listOf();
    expect(surfaces.map(({ clip }) => clip?.length)).to.deep.equal([undefined, 0, 1]);
    expect([volumes.length, clipPlanes.length]).to.deep.equal([0, 1]);
  });

  it('reads no file again for another value, and warns once of one outside the range', async () => {
    const id = await scene.add({ model: at('cube.vtu'), isosurface: { values: [3] } });
    await listOf();
    rmSync(folder, { recursive: true });
    scene.set(id, { isosurface: null, slice: across(2, 0.5), array: 'ramp' });
    expect(await areasOf(await listOf())).to.deep.equal([4]);
    scene.set(id, { isosurface: { values: [99] }, slice: null });
    for (const _ of [1, 2]) expect((await listOf()).surfaces).to.deep.equal([]);
    expect(warnings).to.have.length(1);
  });

  it('gives the value at a picked point', async () => {
    await scene.add({ model: at('cube.vtu'), slice: across(2, 0.5), array: 'ramp', scale: 2 });
    const [item] = (await listOf()).surfaces;
    const [corners] = await trianglesOf(item.asset, scene.loader.store);
    const inside = [0, 1, 2].map(
      (k) => 0.2 * corners[0].point[k] + 0.3 * corners[1].point[k] + 0.5 * corners[2].point[k],
    );
    const hit = { item, instance: 0, primitive: corners.id };
    const { array, value } = await readPickedValue(
      hit,
      inside.map((x) => 2 * x),
      scene.loader.store,
    );
    expect(array).to.equal('ramp');
    expect(value).to.be.closeTo(rampOf(0).points.ramp(inside), 1e-5);
  });

  it('has one range through a film of slices, and a colour map from a list', async () => {
    await scene.add({ sequence: at('%d.vti'), slice: across(2, 0), colormap: ['black', 'red', 'white'] });
    const [{ colorMap }] = (await listOf(3)).surfaces;
    expect(colorMap.range).to.deep.equal([0, 64]);
    expect([0, 51, 255].map((entry) => colorMap.colors[entry])).to.deep.equal([0xff000000, 0xff000066, 0xffffffff]);
    expect(colorMap.colors).to.not.deep.equal(colorTable('viridis'));
  });

  it('shows any grid as a volume of its cells, with one range through a film, and refuses a surface', async () => {
    await scene.add({ volume: at('cube.vtu') });
    await scene.add({ sequence: at('%d.vti'), as: 'volume', threshold: { range: [0, 99] } });
    await scene.add({ sequence: at('%d.vti'), as: 'volume' });
    const { volumes } = await listOf(3);
    expect(volumes.map(({ asset }) => 'chunks' in asset)).to.deep.equal([true, true, false]);
    for (const { distribution } of volumes) expect(distribution.range).to.deep.equal([0, 64]);
    expect((await scene.add({ volume: at('ring.ply') }).catch((error) => error)).message).to.match(/only surfaces/);
  });

  it('applies a style only to the inputs that can take it, and saves an image that shows as a model', async () => {
    await scene.open([at('ring.ply'), at('cube.vtu')], { slice: across(0, 1) });
    await scene.open(at('cube.vti'), { as: 'model' });
    expect((await areasOf(await listOf())).slice(1)).to.deep.equal([4, 24]);
    const keys = scene.describe(folder).nodes.map(({ model, slice }) => [model, slice?.offset]);
    expect(keys).to.deep.equal([
      ['ring.ply', undefined],
      ['cube.vtu', 1],
      ['cube.vti', undefined],
    ]);
  });

  it('puts the labels of a mask in front of its scan, in the same plane of the patient', async () => {
    await scene.open([at('scan.nrrd'), at('mask.nrrd')], { slice: across(0, 2.25) });
    const { surfaces } = await listOf();
    expect(surfaces.map(({ part }) => part.hasColors)).to.deep.equal([true, false]);
    expect(surfaces.map(({ asset, matrix }) => asset.bounds.min[0] * matrix[0])).to.deep.equal([2.25, 2.25]);
    expect(warnings).to.deep.equal([]);
    const hit = { item: surfaces[0], instance: 0, primitive: 0 };
    expect(await readPickedValue(hit, [2.25, -1, 2], scene.loader.store)).to.deep.equal({ array: '', value: 1 });
  });

  it('tells the bounds and ranges of the whole grid, which the viewer offers', async () => {
    const id = await scene.add({ model: at('cube.vtu'), slice: across(0, 1) });
    const { bounds, ranges } = (await scene.inspect(id)).grid;
    expect([bounds.max, ranges]).to.deep.equal([[2, 2, 2], [{ array: 'ramp', range: [0, 14] }]]);
    expect((await scene.inspect(await scene.add({ model: at('ring.ply') }))).grid).to.equal(undefined);
  });

  it("works on a volume from a program's arrays", async () => {
    const samples = Float32Array.from({ length: 27 }, (_, index) => (index % 3) + 0.25);
    const id = await scene.addVolume({ dims: [3, 3, 3], samples });
    for (const value of [0.5, 1, 1.5, 2]) {
      scene.set(id, { isosurface: { values: [value] } });
      const list = await listOf();
      expect(await areasOf(list)).to.deep.equal([4]);
      expect(list.surfaces[0].asset.bounds.min[0]).to.equal(value - 0.25);
    }
  });
});
