import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { runCommand } from '../support/command.ts';
import { expectNear, lines, TRIANGLE, write } from './files.ts';
import { SAMPLES } from './samples.ts';
import { composite, CUBE_POINTS, CUBES } from './grid-writers.ts';
import { glb, gltf, nrrd, vtu } from './writers.ts';

function info(files, ...options) {
  const path = write(files);
  return runCommand(['info', path, ...options], { env: { XDG_CACHE_HOME: dirname(path) } });
}

const described = async (files) => JSON.parse((await info(files, '--json')).stdout);

describe('sortlast info', () => {
  it('reads a side file outside the folder only with --allow-path, also once the model is in the cache', async () => {
    const header = nrrd({ type: 'uchar', dimension: 3, sizes: '2 2 2', encoding: 'raw', 'data file': '../private/a' });
    const cwd = dirname(write({ 'model/a.nhdr': header, 'private/a': '12345678' }));
    const run = (...options) => runCommand(['info', 'a.nhdr', ...options], { cwd, env: { XDG_CACHE_HOME: cwd } });
    expect((await run('--allow-path', cwd, '--allow-path', join(cwd, '../private'))).stdout).to.include('2 x 2 x 2');
    const { status, stderr } = await run();
    expect([status, stderr.includes('--allow-path')]).to.deep.equal([2, true]);
  });

  it('describes a collection of multi-block files, without the wall between two ranks', async () => {
    const ranks = CUBES.map((_, rank) => `<DataSet name="rank_${rank}" file="${rank}.vtu"/>`);
    const { partTree, ...rest } = await described({
      'a.pvd': composite('Collection', '<DataSet timestep="1" file="a.vtm"/><DataSet timestep="3" file="a.vtm"/>'),
      'a.vtm': composite('vtkMultiBlockDataSet', `<Block name="rock">${ranks.join('')}</Block>`),
      ...Object.fromEntries(CUBES.map((cube, rank) => [`${rank}.vtu`, vtu(CUBE_POINTS, [[12, ...cube]])])),
    });
    expect(rest).to.deep.include({ triangles: 20, cells: 2, times: [1, 3] });
    expect(partTree.map(({ name, triangles }) => [name, triangles])).to.deep.equal([['rock', 20]]);
  });

  it('counts instances, and fits the bounds to the vertices of a turned model', async () => {
    const nodes = [
      { model: 'a.glb', rotate: [0, 0, 1, 45] },
      { model: 'a.glb', translate: [0, -1, 5], scale: 0.5, opacity: 0.5 },
    ];
    const { bounds, ...rest } = await described({ 'scene.json': JSON.stringify({ nodes }), 'a.glb': glb(gltf()) });
    expect(rest).to.include({ triangles: 2, points: 0, parts: 1, instances: 2, transparentInstances: 1 });
    expectNear(
      [bounds.min, bounds.max],
      [
        [-Math.SQRT1_2, -1, 0],
        [Math.SQRT1_2, Math.SQRT1_2, 5],
      ],
    );
  });

  it('counts triangles with a corner that is not a number apart, and keeps far coordinates', async () => {
    const vertices = TRIANGLE.map(([x, y]) => `v ${x + 6378137.25} ${y} 0`);
    const { triangles, skipped, bounds } = await described({
      'a.obj': lines(vertices, 'v nan 0 0', 'f 1 2 3', 'f 1 2 4'),
    });
    expect([triangles, skipped, bounds.min[0], bounds.max[0]]).to.deep.equal([1, 1, 6378137.25, 6378138.25]);
  });

  it('describes a volume', async () => {
    const { volumes, bounds } = await described(SAMPLES.NHDR);
    expect(volumes).to.deep.equal([{ dims: [2, 2, 2], spacing: [1, 2, 3], samples: 'int16', range: [0, 7] }]);
    expectNear(bounds.max, [1, 2, 3]);
  });

  it('prints text for people', async () => {
    const { stdout } = await info(SAMPLES['ASCII VTP']);
    expect(stdout)
      .to.match(/^triangles +4\nlines +1\n/)
      .and.match(/arrays +v \(on points\)\ncolour +v, 0 to 5\n/);
  });

  it('exits with status 2 and one line for a bad file', async () => {
    const { status, stdout, stderr } = await info({ 'a.ply': SAMPLES['binary PLY']['a.ply'].subarray(0, -2) });
    expect([status, stdout]).to.deep.equal([2, '']);
    expect(stderr).to.match(/^sortlast: .*a\.ply: at byte \d+: the file is cut off\n$/);
  });
});
