import { join } from 'node:path';
import { expect } from 'chai';
import { takeComponent } from '../../formats/writers/components.ts';
import { Scene } from '../../library/index.ts';
import { chooseMapping, chooseScale } from '../../scene/graph/color-mapping.ts';
import { colorAt, COLORMAPS } from '../../scene/graph/colormaps.ts';
import { listLegends } from '../../scene/graph/legends.ts';
import { interpolateInLog } from '../../scene/graph/log-transfer.ts';
import { ValueRangeFinder } from '../../scene/value-range.ts';
import { folderWith } from '../support/folder.ts';

function arrayOf(values) {
  const finder = new ValueRangeFinder();
  finder.add(values);
  return { name: 'a', range: finder.range, extremes: finder.extremes };
}

const upTo = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);

describe('a colour map', () => {
  it('runs backwards with _r, and coolwarm from blue through grey to red', () => {
    expect(colorAt('viridis_r', 0.25)).to.deep.equal(colorAt('viridis', 0.75));
    const bytes = [0, 0.5, 1].map((at) =>
      colorAt('coolwarm', at)
        .map((level) => Math.round(255 * level))
        .join(),
    );
    expect(bytes).to.deep.equal(['59,76,192', '221,221,221', '180,4,38']);
  });

  it('starts a logarithmic range at the least positive value, where that is known', () => {
    const scaleOf = (values) => chooseScale({ log: true }, arrayOf(values));
    expect(scaleOf(upTo(101))).to.deep.equal({ range: [1, 100], log: true });
    expect(scaleOf(upTo(121, -20))).to.deep.equal({ range: [0.01, 100], log: true });
    expect(scaleOf([-3, 0])).to.deep.equal({ range: [-3, 0] });
  });

  it('can have zero in its middle', () => {
    expect(chooseScale({ symmetric: true }, arrayOf([-2, 7])).range).to.deep.equal([-7, 7]);
  });

  it('has a category for each of few values, or for each whole number', () => {
    const namesOf = (values) =>
      chooseMapping({ categories: true }, arrayOf(values)).categories?.map(({ name }) => name);
    expect(namesOf([300, 7, 7, 1e30])).to.deep.equal(['7', '300']);
    expect(namesOf(upTo(20, 5))).to.deep.equal(upTo(20, 5).map(String));
    expect(namesOf(upTo(20, 0.5))).to.equal(undefined);
  });

  it('of a volume is halfway at the geometric mean, if it is logarithmic', () => {
    const points = interpolateInLog([1e-4, 1e4].map((value, at) => ({ value, color: [at, 0, 0], opacity: at })));
    const middle = points.find(({ value }) => Math.abs(value - 1) < 1e-9);
    expect([middle.color[0], middle.opacity]).to.deep.equal([0.5, 0.5]);
  });
});

describe('a component', () => {
  const vectors = upTo(8)
    .map((at) => `${at} ${-10 * at} 1`)
    .join('\n');
  const folder = () =>
    folderWith({
      'a.vtk': `# vtk DataFile Version 3.0\na\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 2\nPOINT_DATA 8\nVECTORS u float\n${vectors}\n`,
      'a.nrrd': `NRRD0004\ntype: float\ndimension: 4\nsizes: 3 2 2 2\nkinds: vector domain domain domain\nencoding: ascii\n\n${vectors}\n`,
    });

  async function legendOf(name, style) {
    const scene = new Scene({ cacheFolder: folderWith() });
    try {
      await scene.open(join(folder(), name), { symmetric: true, ...style });
      const [legend] = await scene.loader.withScene(scene.graph, 0, listLegends, {});
      return `${legend.name} ${legend.range.join()}`;
    } catch (error) {
      return error.message;
    } finally {
      await scene.close();
    }
  }

  it('is shown by volumes, surfaces and slices, with a range and a name of its own', async () => {
    const slice = { normal: [0, 0, 1], offset: 0.5 };
    for (const more of [{}, { as: 'model' }, { slice }])
      expect(await legendOf('a.vtk', { array: 'u', component: 'y', ...more })).to.equal('u[1] -70,70');
    expect(await legendOf('a.nrrd', { component: 0 })).to.equal(' -7,7');
    expect(await legendOf('a.vtk', { array: 'u', component: 3 })).to.include('no component 3; "u" has 3');
  });

  it('has one legend for a volume and a slice, unless their ranges or maps differ', async () => {
    const scene = new Scene({ cacheFolder: folderWith() });
    const countLegends = async () => (await scene.loader.withScene(scene.graph, 0, listLegends, {})).length;
    try {
      const style = { volume: join(folder(), 'a.vtk'), array: 'u', component: 'x', range: [0.1, 0.7] };
      const ids = [await scene.add(style), await scene.add({ ...style, slice: { normal: [0, 0, 1], offset: 0.5 } })];
      for (const [index, colormap] of COLORMAPS.entries()) {
        for (const id of ids) scene.set(id, { colormap, log: index % 2 === 1 });
        expect(await countLegends(), colormap).to.equal(1);
      }
      for (const change of [{ colormap: 'magma' }, { colormap: 'inferno', range: [0.1, 0.8] }]) {
        scene.set(ids[0], { colormap: 'inferno' });
        scene.set(ids[1], change);
        expect(await countLegends()).to.equal(2);
      }
    } finally {
      await scene.close();
    }
  });

  it('is found however the tuples are cut into batches', async () => {
    const taken = [];
    for await (const batch of takeComponent(
      [[0], [1], [2, 3, 4, 5, 6], [7, 8]].map((run) => Int8Array.from(run)),
      3,
      2,
    ))
      taken.push(...batch);
    expect(taken).to.deep.equal([2, 5, 8]);
  });
});
