import { join } from 'node:path';
import { expect } from 'chai';
import { describe as describeInputs } from '../../library/index.ts';
import { folderWith } from '../support/folder.ts';

const FACET = 'facet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendfacet\n';
const TRIANGLE = Buffer.from(Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0).buffer).toString('base64');

const gltfWith = (nodes) =>
  JSON.stringify({
    asset: { version: '2.0' },
    nodes,
    meshes: [{ name: 'Bolt', primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: 'VEC3' }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ byteLength: 36, uri: `data:application/octet-stream;base64,${TRIANGLE}` }],
  });

/** Each part as its path and its number of triangles. */
const flattened = (tree, above = '') =>
  tree.flatMap(({ name, triangles, children }) => [
    `${above}${name} ${triangles}`,
    ...flattened(children, `${above}${name}/`),
  ]);

describe('the part tree', () => {
  async function partsOf(name, text) {
    const folder = folderWith({ [name]: text });
    return flattened((await describeInputs(join(folder, name), { cacheFolder: folder })).partTree);
  }

  it('of glTF has its nodes, named after their meshes if need be, and none that draws nothing', async () => {
    const nodes = [{ name: 'Engine', children: [1, 2, 5] }, { name: 'Housing', mesh: 0 }, { children: [3, 4] }];
    const file = gltfWith([...nodes, { mesh: 0 }, { mesh: 0 }, { name: 'Camera' }]);
    expect(await partsOf('a.gltf', file)).to.deep.equal(['Engine 3', 'Engine/Housing 1', 'Engine/Bolt 2']);
  });

  it('of OBJ has its objects and their groups, also when one comes back later', async () => {
    const lines = [
      'v 0 0 0',
      'v 1 0 0',
      'v 0 1 0',
      'F',
      'o Left door',
      'g default',
      'F',
      'g Handle',
      'F',
      'o Roof',
      'F',
    ];
    const file = [...lines, 'o Left door', 'F', 'o Unused', ''].join('\r\n').replaceAll('F', 'f 1 2 3');
    expect(await partsOf('a.obj', file)).to.deep.equal(['Left door 3', 'Left door/Handle 1', 'Roof 1']);
  });

  it('of STL has its named solids', async () => {
    const solid = (name, count) => `solid ${name}\n${FACET.repeat(count)}endsolid ${name}\n`;
    const file = solid('inlet 1', 1) + solid('', 1) + solid('wall', 2);
    expect(await partsOf('a.stl', file)).to.deep.equal(['inlet 1 1', 'wall 2']);
  });
});
