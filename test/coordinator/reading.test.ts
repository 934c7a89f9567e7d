// Real workers read the pieces. Each has a cache of its own, and only TCP on loopback to reach the others by.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { writeTetrahedra } from '../../bench/tetrahedra.js';
import { AssetStore } from '../../scene/cache/index.ts';
import { ROOT, SceneGraph, requiredSources } from '../../scene/graph/index.ts';
import { folderWith } from '../support/folder.ts';
import { expectSamePixels, pictureOf, requestAt, startRig } from './rig.ts';

(process.platform === 'win32' ? describe.skip : describe)('workers that read pieces', () => {
  let rig, folder, expected, coordinatorReads;

  /** A copy has other cache entries, so that no worker has its pages yet. */
  const writeCopy = (name) => writeTetrahedra(join(folder, name), { side: 8, split: 3 });
  const piecesRead = () => rig.cluster.workers().map(({ reading }) => reading.piecesRead);

  async function draw(asset) {
    const empty = SceneGraph.empty();
    const node = { op: 'create', id: 'cube', parent: ROOT, content: { kind: 'model', path: asset.id } };
    const graph = empty.apply(empty.number([{ ...node, state: { color: [0.9, 0.5, 0.1], opacity: 0.5, scale: 0.6 } }]));
    const assets = new Map([[requiredSources(graph, 0)[0].key, asset]]);
    return pictureOf(await rig.cluster.draw(requestAt(3), { graph, assets }));
  }

  before(async () => {
    folder = folderWith();
    const slot = (name) => ({ name, host: '127.0.0.1', launchCommand: `env XDG_CACHE_HOME=${folder}/${name} %c` });
    rig = await startRig({ slots: ['a', 'b'].map(slot), listen: '127.0.0.1' });
    const [path, alone] = [writeCopy('alone'), new AssetStore(rig.store.folder)];
    await alone.open(path);
    expected = await draw(await rig.store.open(path));
    await alone.close();
    const read = rig.store.jobs.read.bind(rig.store.jobs);
    rig.store.jobs.read = (blob) => (coordinatorReads++, read(blob));
  });
  after(() => rig.close());

  it('draw the picture of pieces that the coordinator read, and send each other the pages', async () => {
    expect(piecesRead()).to.deep.equal([0, 0]);
    coordinatorReads = 0;
    expectSamePixels(await draw(await rig.store.open(writeCopy('spread'))), expected);
    expect([piecesRead()[0] + piecesRead()[1], Math.min(...piecesRead()) > 0]).to.deep.equal([9, true]);
    expect([rig.store.jobs.local.readCount.piecesRead, coordinatorReads]).to.deep.equal([0, 0]);
  });

  it('build their pieces again when their caches are deleted', async () => {
    const asset = await rig.store.open(writeCopy('deleted'));
    for (const name of ['a', 'b']) rmSync(join(folder, name), { recursive: true });
    expectSamePixels(await draw(asset), expected);
  });

  it('lose no frame when one dies with the only copy of its pieces', async () => {
    const asset = await rig.store.open(writeCopy('killed'));
    process.kill(rig.cluster.workers()[0].pid, 'SIGKILL');
    expectSamePixels(await draw(asset), expected);
    expect(rig.losses().map(({ worker }) => worker)).to.deep.equal([0]);
  });
});
