import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { writeTetrahedra } from '../../bench/tetrahedra.js';
import { faceKey } from '../../formats/grid/face-key.ts';
import { shownSources } from '../../scene/graph/sources.ts';
import { readSequence } from '../../scene/loading/sequences.ts';
import { findNeighbours } from '../../scene/pieces/walls.ts';
import { decodePart, useStore } from '../pages/support.ts';

describe('solid pieces', () => {
  const context = useStore();
  const trianglesOf = async (asset) =>
    (await Promise.all(asset.parts.map((part) => decodePart(context.store, part)))).flat();

  it('have a key for each face that turns with its winding and depends on its salt', () => {
    const positions = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, -0, 0, -0];
    const key = faceKey(positions, [0, 1, 2, 3], 4);
    expect([faceKey(positions, [2, 3, 4, 1], 4), faceKey(positions, [3, 2, 1, 0], 4)]).to.deep.equal([key, -key]);
    expect([0, faceKey(positions, [0, 1, 2, 3], 4, 1), faceKey(positions, [0, 1, 2], 3)]).to.not.include(key);
  });

  it('are neighbours if their boxes touch', () => {
    const box = (x, y) => ({ min: [x, y, 0], max: [x + 1, y + 1, 1] });
    expect(findNeighbours([box(1, 0), box(0, 0), box(0, 5), box(2, 1)])).to.deep.equal([[1, 3], [0], [], [0]]);
  });

  it('show the skin of the whole with its own values, and no wall', async () => {
    const asset = await context.store.open(writeTetrahedra(context.folder, { side: 6, split: 3 }));
    const triangles = await trianglesOf(asset);
    expect([triangles.length, asset.solidCells]).to.deep.equal([6 * 2 * 6 ** 2, 6 * 6 ** 3]);
    for (const { corners } of triangles) {
      expect([0, 1, 2].some((axis) => corners.every(({ position }) => Math.abs(position[axis]) === 1))).to.equal(true);
      const [x, y, z] = corners[0].position;
      expect(corners[0].coords[0]).to.be.closeTo(Math.sin(3 * x) + Math.cos(4 * y) * Math.sin(2 * z), 1e-5);
    }
  });

  it('of a collection are the numbered files of a step, as they are in a parallel file', async () => {
    const parallel = writeTetrahedra(context.folder, { side: 4, split: 2 });
    fs.copyFileSync(join(context.folder, 'pieces-0.vtu'), join(context.folder, 'probe.vtu'));
    const names = ['pieces-0', 'probe', 'pieces-1', 'pieces-2', 'pieces-3'];
    const entries = names.map((name, part) => `<DataSet timestep="0" part="${part}" file="${name}.vtu"/>`);
    const collection = join(context.folder, 'run.pvd');
    fs.writeFileSync(collection, `<VTKFile><Collection>${entries.join('')}</Collection></VTKFile>`);
    const trianglesIn = async (content, state) => {
      const open = ({ path, options }) => context.store.open(path, options).then(trianglesOf);
      return Promise.all(shownSources({ content, state }, 0).map(open));
    };
    for (const state of [{}, { isosurface: { values: [0.2] } }]) {
      const [joined, probe] = await trianglesIn({ ...(await readSequence(collection)), solid: true }, state);
      const [expected] = await trianglesIn({ kind: 'model', path: parallel, solid: true }, state);
      expect(joined).to.deep.equal(expected);
      expect(probe.length).to.be.within(1, joined.length - 1);
    }
  });

  it('are read again only where a file has changed', async () => {
    const path = writeTetrahedra(context.folder, { side: 4, split: 2 });
    const before = await context.store.open(path);
    fs.appendFileSync(join(context.folder, 'pieces-1.vtu'), '\n');
    expect((await context.store.open(path)).id).to.not.equal(before.id);
    expect(context.store.jobs.local.readCount.piecesRead).to.equal(5);
  });

  it('may lack the array that is asked for, but not all of them', async () => {
    const path = writeTetrahedra(context.folder, { side: 4, split: 2 });
    const piece = join(context.folder, 'pieces-0.vtu');
    fs.writeFileSync(piece, fs.readFileSync(piece, 'utf8').replaceAll('density', 'other'));
    expect((await context.store.open(path, { array: 'density' })).scalar.name).to.equal('density');
    const { scalar, parts } = await context.store.open(path);
    expect([scalar.name, ...parts.map(({ coords }) => coords)]).to.deep.equal([
      'other',
      'scalar',
      'none',
      'none',
      'none',
    ]);
    const error = await context.store.open(path, { array: 'heat' }).catch((thrown) => thrown);
    expect(error.message).to.match(/pieces.pvtu: there is no array "heat".*"other", "density"/);
  });
});
