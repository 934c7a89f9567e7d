import { join } from 'node:path';
import { expect } from 'chai';
import { describe as describeInputs } from '../../library/index.ts';
import { vtp } from '../formats/writers.ts';
import { folderWith } from '../support/folder.ts';

describe('an array asked of several inputs', () => {
  const corners = [0, 1, 2].map((k) => [k, k * k, 0]);
  const pressure = (array) => `<PointData>${array('p', 'Float32', [1, 2, 3])}</PointData>`;
  const describeWithArray = (...names) => {
    const folder = folderWith({
      'flow.vtp': vtp(corners, { Polys: [[0, 1, 2]] }, pressure),
      'hull.obj': 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n',
    });
    const paths = names.map((name) => join(folder, name));
    return describeInputs(paths, { array: 'p', cacheFolder: folder });
  };

  it('passes over files whose format has none', async () => {
    const { triangles, scalar } = await describeWithArray('hull.obj', 'flow.vtp');
    expect([triangles, scalar]).to.deep.equal([2, { name: 'p', range: [1, 3] }]);
  });

  it('is refused if no file can have it', async () => {
    expect(await describeWithArray('hull.obj').catch(String)).to.include('there is no array "p"');
  });
});
