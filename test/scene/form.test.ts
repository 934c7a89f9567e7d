// What `edges` and an array of radii add to a model.
import { join } from 'node:path';
import { expect } from 'chai';
import { AssetStore } from '../../scene/cache/index.ts';
import { folderWith } from '../support/folder.ts';

describe('edges and radii', () => {
  async function open(name, text, options) {
    const folder = folderWith({ [name]: text });
    const store = new AssetStore(join(folder, 'cache'));
    return store.open(join(folder, name), options).finally(() => store.close());
  }
  const countEdges = async (text, edges) =>
    (await open('a.obj', text, { edges })).parts.find((part) => part.isEdges).count;
  // Two squares in one plane, and a third that is folded up.
  const points = ['0 0 0', '0 1 0', '1 0 0', '1 1 0', '2 0 0', '2 1 0', '2 0 1', '2 1 1']
    .map((p) => `v ${p}\n`)
    .join('');

  it('finds borders and creases, whatever the winding', async () => {
    expect(await countEdges(`${points}f 1 3 4 2\nf 3 5 6 4\nf 5 7 8 6\n`, 'feature')).to.equal(9);
    expect(await countEdges(`${points}f 1 3 4 2\nf 4 6 5 3\nf 5 7 8 6\n`, 'feature')).to.equal(9);
  });

  it("leaves out a polygon's diagonals, but no edge between the file's own triangles", async () => {
    expect(await countEdges(`${points}f 1 3 4 2\nf 3 5 6 4\nf 5 7 8 6\n`, 'all')).to.equal(10);
    expect(await countEdges(`${points}f 1 3 4\nf 1 4 2\n`, 'all')).to.equal(5);
  });

  it('reads radii beside the array that gives the colours', async () => {
    const properties = ['x', 'y', 'z', 'size', 'speed'].map((name) => `property float ${name}\n`).join('');
    const text = `ply\nformat ascii 1.0\nelement vertex 3\n${properties}end_header\n0 0 0 0.25 7\n1 0 0 -3 8\n0 1 0 0.5 9\n`;
    const asset = await open('a.ply', text, { array: 'speed', radiusArray: 'size' });
    expect(asset.parts[0].radiusMax).to.equal(0.5);
    expect(asset.scalar).to.deep.include({ name: 'speed', range: [7, 9] });
    expect((await open('a.ply', text, { radiusArray: 'mass' }).catch((error) => error)).message).to.include(
      'no array "mass"',
    );
  });
});
