import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { readModelFile } from '../../formats/index.ts';
import { SEPARATE_PARTS_MAX } from '../../formats/writers/part-batches.ts';
import { Scene } from '../../library/scene.ts';
import { countInstances } from '../../scene/asset.ts';
import { flatten } from '../../scene/graph/flatten.ts';
import { locatePlace } from '../../scene/graph/places.ts';
import { TRIANGLE, upTo, write } from './files.ts';
import { gltf } from './writers.ts';

const NAMES = upTo(200).map((index) => `${index % 2 ? 'Nut' : 'Bolt'}${index}`);
/** Parts with nothing to draw use up the limit at little cost. */
const EMPTY = upTo(SEPARATE_PARTS_MAX).map((index) => `Empty${index}`);
const CORNERS = TRIANGLE.map((corner) => corner.join(' '));
const FACET = `facet\n${CORNERS.map((corner) => `vertex ${corner}\n`).join('')}endfacet\n`;

const objText = () =>
  CORNERS.map((corner) => `v ${corner}\n`).join('') +
  EMPTY.map((name) => `o ${name}\nl 1\n`).join('') +
  NAMES.map((name) => `o Engine\ng ${name}\nf 1 2 3\n`).join('');

function gltfText() {
  const engine = { name: 'Engine', children: NAMES.map((_, index) => EMPTY.length + 1 + index) };
  const nodes = [...EMPTY.map((name) => ({ name })), engine, ...NAMES.map((name) => ({ name, mesh: 0 }))];
  return JSON.stringify(gltf({ nodes, scenes: [{ nodes: upTo(EMPTY.length + 1) }] }));
}

/** The names of the triangles of each item, by picking them one at a time. */
function listItems(scene) {
  return scene.loader.withScene(scene.graph, 0, ({ graph, assets }) => {
    const list = flatten(graph, assets, undefined, 0);
    return list.surfaces.map((item) => ({
      opacity: item.color[3],
      paths: upTo(item.part.count * countInstances(item)).map((at) => locatePlace(list, item.place + at).partPath),
    }));
  });
}

describe('the named parts of a file that has very many', () => {
  for (const [name, text] of Object.entries({ 'a.obj': objText, 'a.gltf': gltfText })) {
    it(`are batched in ${name}, and are still listed, picked and styled one by one`, async () => {
      const path = write({ [name]: text() });
      const scene = new Scene({ cacheFolder: join(dirname(path), 'cache') });
      try {
        const id = await scene.add({ model: path });
        const paths = NAMES.map((part) => `Engine/${part}`);
        expect(await listItems(scene)).to.deep.equal([{ opacity: 1, paths }]);
        const [engine] = (await scene.inspect(id)).partTree;
        expect(engine.children.map((part) => [part.name, part.triangles])).to.deep.equal(NAMES.map((n) => [n, 1]));

        scene.set(id, { parts: { 'Nut*': { opacity: 0.5 }, 'Engine/Bolt0': { visible: false } } });
        expect(await listItems(scene)).to.have.deep.members([
          { opacity: 1, paths: paths.slice(1).filter((part) => part.includes('Bolt')) },
          { opacity: 0.5, paths: paths.filter((part) => part.includes('Nut')) },
        ]);
      } finally {
        await scene.close();
      }
    });
  }

  it('are batched in an STL file', async () => {
    const solids = [...EMPTY, 'A', 'B', 'B', 'C'].map((name) => `solid ${name}\n${FACET}endsolid\n`);
    const placed = [];
    const ignore = () => {};
    let declared = 0;
    await readModelFile(write({ 'a.stl': solids.join('') }), {
      pool: () => ({ append: ignore }),
      part: () => ({ append: ignore, place: (_, ...names) => placed.push(names) }),
      namedPart: () => declared++,
      zUp: ignore,
      progress: ignore,
    });
    const namedParts = upTo(3).map((index) => EMPTY.length + index);
    expect(placed.slice(EMPTY.length)).to.deep.equal([[EMPTY.length, { firsts: [0, 1, 3], namedParts }]]);
  });
});
