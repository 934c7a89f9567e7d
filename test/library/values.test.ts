// One range for an array, and one space for a patient, over the files and steps of a scene. None of this needs a GPU.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describe as describeInputs, Scene } from '../../library/index.ts';
import { flatten } from '../../scene/graph/flatten.ts';
import { pageSections } from '../../scene/page-format.ts';
import { folderWith } from '../support/folder.ts';

const legacyVtk = (...lines) => ['# vtk DataFile Version 3.0', 'test', 'ASCII', ...lines, ''].join('\n');
const pointArray = (name, values) => [
  `POINT_DATA ${values.length}`,
  `SCALARS ${name} double`,
  'LOOKUP_TABLE default',
  values.join(' '),
];

/** A point for each value. */
const particles = (values, name = 'p') =>
  legacyVtk(
    'DATASET POLYDATA',
    `POINTS ${values.length} float`,
    ...values.map((_, index) => `${index} 0 0`),
    ...(values.length > 0 ? pointArray(name, values) : []),
  );

const ramp = (low, high) => Array.from({ length: 8 }, (_, index) => low + ((high - low) * index) / 7);
const image = (low, high) =>
  legacyVtk('DATASET STRUCTURED_POINTS', 'DIMENSIONS 2 2 2', ...pointArray('p', ramp(low, high)));
const nrrd = (values, ...header) =>
  ['NRRD0004', 'type: float', 'dimension: 3', 'sizes: 2 2 2', 'encoding: ascii', ...header, '', ...values, ''].join(
    '\n',
  );

const stepFiles = (steps) => Object.fromEntries(steps.map((text, step) => [`${step}.vtk`, text]));

describe('the values of a scene', () => {
  const scenes = [];
  afterEach(() => Promise.all(scenes.splice(0).map((scene) => scene.close())));

  function sceneIn(folder, options = {}) {
    const events = [];
    const scene = new Scene({ cacheFolder: join(folder, 'cache'), onEvent: (event) => events.push(event), ...options });
    scenes.push(scene);
    const open = (names, style) =>
      scene.open(
        [names].flat().map((name) => join(folder, name)),
        style,
      );
    const rangeOf = async (id) => {
      const { scalar, volume } = await scene.inspect(id);
      return (scalar ?? volume)?.range;
    };
    const scanCount = () => events.filter(({ message }) => message?.includes('range')).length;
    return {
      scene,
      open,
      rangeOf,
      scanCount,
      rangesOf: async (...args) => Promise.all((await open(...args)).map(rangeOf)),
    };
  }

  it('have one range for each name, over surfaces and volumes, and whether a node is hidden or not', async () => {
    const files = { 'a.vtk': particles([0, 1]), 'b.vtk': particles([1, 2]), 'c.vtk': particles([5, 6], 'T') };
    const { scene, open, rangeOf, rangesOf } = sceneIn(folderWith({ ...files, 'd.vtk': image(-3.5, 0) }));
    const ids = await open(Object.keys(files));
    scene.set(ids[1], { visible: false });
    expect((await Promise.all(ids.map(rangeOf))).join(' ')).to.equal('0,2 0,2 5,6');
    await rangesOf('d.vtk');
    expect(await rangeOf(ids[0])).to.deep.equal([-3.5, 2]);
  });

  it('are shared by volumes only if their array has a name', async () => {
    const files = {
      'a.vtk': image(0, 3.5),
      'b.vtk': image(3.5, 7),
      'a.nrrd': nrrd(ramp(0, 3.5)),
      'b.nrrd': nrrd(ramp(3.5, 7)),
    };
    const ranges = await sceneIn(folderWith(files)).rangesOf(Object.keys(files));
    expect(ranges.join(' ')).to.equal('0,7 0,7 0,3.5 3.5,7');
  });

  it('cover the inside of a solid mesh', async () => {
    const values = Array.from({ length: 27 }, (_, index) => (index === 13 ? 9 : 1));
    const axes = ['X', 'Y', 'Z'].map((axis) => `${axis}_COORDINATES 3 float\n0 1 2`);
    const grid = legacyVtk('DATASET RECTILINEAR_GRID', 'DIMENSIONS 3 3 3', ...axes, ...pointArray('p', values));
    expect(await sceneIn(folderWith({ 'a.vtk': grid })).rangesOf('a.vtk')).to.deep.equal([[1, 9]]);
  });

  it('leave out a fill value, also where a whole file has nothing else', async () => {
    const files = {
      'a.vtk': particles([1, 2, 1e20]),
      'b.vtk': particles([1e20, 1e20]),
      'c.vtk': particles([0, -1e20]),
    };
    expect(await sceneIn(folderWith(files)).rangesOf(Object.keys(files))).to.deep.equal(Array(3).fill([0, 2]));
  });

  it('stay apart as floats, with a large offset or past the greatest float', async () => {
    for (const values of [ramp(1.7e12, 1.7e12 + 7), ramp(1e300, 8e300), ramp(-7e-300, 0)]) {
      const { scene, open } = sceneIn(folderWith({ 'a.vtk': particles(values) }));
      await open('a.vtk');
      const shares = await scene.loader.withScene(scene.graph, 0, async ({ graph, assets }) => {
        const [{ part, colorMap }] = flatten(graph, assets, undefined, 0).surfaces;
        const [{ blob, meshlets }] = part.pages;
        const { buffer, byteOffset } = await scene.loader.store.read(blob);
        const { coords, end } = pageSections(meshlets, false, true);
        const stored = new Float32Array(buffer, byteOffset + coords, (end - coords) / 4);
        const [low, high] = colorMap.range.map(Math.fround);
        return Array.from(stored, (value) => Math.round((7 * (value - low)) / (high - low)));
      });
      expect(shares).to.include.members([0, 1, 2, 3, 4, 5, 6, 7]);
    }
  });

  describe('through a film', () => {
    const STEPS = [[], [1, 100], [1, 2], [-5, 1], [1, 2]].map((values) => particles(values));

    it('cover every step, with an empty one among them, and are scanned once', async () => {
      const folder = folderWith(stepFiles(STEPS));
      const [first, second, third] = [0, 1, 2].map(() => sceneIn(folder));
      expect(await first.rangesOf('%d.vtk', { array: 'p' })).to.deep.equal([[-5, 100]]);
      expect(await second.rangesOf('%d.vtk', { array: 'p' })).to.deep.equal([[-5, 100]]);
      writeFileSync(join(folder, '1.vtk'), particles([1, 50]));
      expect(await third.rangesOf('%d.vtk', { array: 'p' })).to.deep.equal([[-5, 50]]);
      expect([first, second, third].map(({ scanCount }) => scanCount())).to.deep.equal([5, 0, 1]);
    });

    it('cover every step of a volume', async () => {
      const folder = folderWith(stepFiles([3.5, 70, 3.5, 3.5, 7].map((high) => image(0, high))));
      expect(await sceneIn(folder).rangesOf('%d.vtk')).to.deep.equal([[0, 70]]);
    });

    it('are not scanned if a range or a colour is given', async () => {
      const { rangesOf, scanCount } = sceneIn(folderWith(stepFiles(STEPS)));
      expect(await rangesOf('%d.vtk', { range: [0, 1] })).to.deep.equal([[0, 1]]);
      expect(await rangesOf('%d.vtk', { color: 'red' })).to.deep.equal([undefined]);
      expect(scanCount()).to.equal(0);
    });

    it('can be scanned in the background, which ends with an event', async () => {
      const { scene, open, rangeOf } = sceneIn(folderWith(stepFiles(STEPS)), { scanInBackground: true });
      const [id] = await open('%d.vtk');
      const changed = new Promise((resolve) => scene.subscribe(({ kind }) => kind === 'change' && resolve()));
      expect(await rangeOf(id)).to.deep.equal([1, 2]);
      await changed;
      expect(await rangeOf(id)).to.deep.equal([-5, 100]);
    });

    it('come with the times of a collection, which a saved scene keeps', async () => {
      const entries = [0.5, 2.25].map((time, step) => `<DataSet timestep="${time}" file="${step}.vtk"/>`);
      const collection = `<VTKFile type="Collection"><Collection>${entries.join('')}</Collection></VTKFile>`;
      const folder = folderWith({ ...stepFiles(STEPS), 'a.pvd': collection });
      const { scene, open } = sceneIn(folder);
      await open('a.pvd');
      await scene.save(join(folder, 'saved.json'));
      const { times } = await describeInputs(join(folder, 'saved.json'), { cacheFolder: folder });
      expect(times).to.deep.equal([0.5, 2.25]);
    });
  });
});

describe('patient files in one scene', () => {
  const scan = (space, [x, y]) =>
    nrrd(
      ramp(0, 7),
      `space: ${space}`,
      `space directions: (${x},0,0) (0,${y},0) (0,0,1)`,
      `space origin: (${10 * x},${20 * y},30)`,
    );

  it("share the first one's space, and a lone one keeps its own", async () => {
    const folder = folderWith({
      'ras.nrrd': scan('RAS', [1, 1]),
      'las.nrrd': scan('LAS', [-1, 1]),
      'lps.nrrd': scan('LPS', [-1, -1]),
    });
    const boundsOf = async (...names) => {
      const paths = names.map((name) => join(folder, `${name}.nrrd`));
      return (await describeInputs(paths, { cacheFolder: folder })).bounds;
    };
    expect(await boundsOf('lps')).to.deep.equal({ min: [-11, -21, 30], max: [-10, -20, 31] });
    expect(await boundsOf('lps', 'ras', 'las')).to.deep.equal(await boundsOf('lps'));
    expect(await boundsOf('ras', 'lps', 'las')).to.deep.equal({ min: [10, 20, 30], max: [11, 21, 31] });
  });
});
