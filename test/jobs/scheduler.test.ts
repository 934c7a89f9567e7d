// Who builds what, and what happens when a worker is lost, cannot see the files or fails. The workers are stand-ins
// in this process, each with a cache of its own.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { writeTetrahedra } from '../../bench/tetrahedra.js';
import { InputError } from '../../common/errors.ts';
import { AssetStore, listBlobs } from '../../scene/cache/index.ts';
import { LocalBuilder } from '../../scene/jobs/local-builder.ts';
import { LoadProgress } from '../../scene/loading/progress.ts';
import { folderWith } from '../support/folder.ts';

describe('jobs on workers', () => {
  let folder, path, store, warnings;

  /** `intercept` may answer a job in the worker's place. */
  function addWorker(name, intercept = () => undefined) {
    const builder = new LocalBuilder(join(folder, name), store, 'worker');
    let reject;
    let running = 0;
    const death = new Promise((_, onDeath) => (reject = onDeath));
    death.catch(() => {});
    const worker = {
      name: `worker ${name}`,
      host: name,
      capacity: { threads: 1, bytes: Infinity },
      readCount: { piecesRead: 0, bytesRead: 0 },
      kinds: [],
      threads: [],
      runningMax: 0,
      async build(order, request) {
        worker.kinds.push(order.kind);
        worker.threads.push(request.threads);
        worker.runningMax = Math.max(worker.runningMax, ++running);
        const outcome = intercept(order, worker) ?? builder.buildInline(order, request);
        return Promise.race([death, outcome]).finally(() => running--);
      },
      read: (blob) => Promise.race([death, builder.read(blob)]),
      kill() {
        store.jobs.scheduler.removeWorker(worker);
        reject(new Error('it was killed'));
      },
    };
    store.jobs.scheduler.addWorker(worker);
    return worker;
  }

  const readAll = async (asset, from = store) =>
    Buffer.concat(await Promise.all(listBlobs(asset).map((blob) => from.read(blob))));
  /** Answers as a worker for which every file has this stamp. */
  const seeing = (stamp) => (order) =>
    order.stamps.length > 0 ? { kind: 'mismatch', file: [order.stamps[0][0], stamp] } : undefined;
  const piecesRead = (...workers) => [store.jobs.local, ...workers].map(({ readCount }) => readCount.piecesRead);
  const newStore = () => (store = new AssetStore(join(folder, 'cache'), (warning) => warnings.push(warning)));

  /** The asset and every byte of it are what a store with no workers builds. */
  async function expectAsAlone(asset) {
    const alone = new AssetStore(join(folder, 'alone'));
    const expected = await alone.open(path);
    expect(JSON.stringify(asset)).to.equal(JSON.stringify(expected));
    expect((await readAll(asset)).equals(await readAll(expected, alone))).to.equal(true);
    await alone.close();
  }

  beforeEach(() => {
    [folder, warnings] = [folderWith(), []];
    path = writeTetrahedra(join(folder, 'data'), { side: 4, split: 2 });
    newStore();
  });
  afterEach(() => store.close());

  it('are shared among them, and a second round stays where its input is', async () => {
    const [a, b] = [addWorker('a'), addWorker('b')];
    await expectAsAlone(await store.open(path));
    const [own, ...theirs] = piecesRead(a, b);
    expect([own, theirs[0] + theirs[1], Math.min(...theirs) > 0]).to.deep.equal([0, 4, true]);
    expect([a, b].map(({ kinds }) => kinds.length)).to.deep.equal(theirs.map((count) => 2 * count));
    const sizes = [0, 1, 2, 3].map((piece) => fs.statSync(join(folder, 'data', `pieces-${piece}.vtu`)).size);
    expect(a.readCount.bytesRead + b.readCount.bytesRead).to.equal(sizes.reduce((sum, size) => sum + size));
  });

  it("include the slabs of a raw volume, the files of a large scene and a film's steps", async () => {
    const a = addWorker('a');
    const header = 'NRRD0004\ntype: uint8\ndimension: 3\nsizes: 256 256 128\nencoding: raw\n\n';
    fs.writeFileSync(join(folder, 'raw.nrrd'), Buffer.concat([Buffer.from(header), Buffer.alloc(1 << 23, 'abc')]));
    await store.open(join(folder, 'raw.nrrd'));
    expect(a.kinds).to.deep.equal(['surveyVolume', 'surveyVolume', 'slab', 'slab']);
    await store.open(join(folder, 'data', 'pieces-0.vtu'), { sourceCount: 9 });
    await store.open(join(folder, 'data', 'pieces-1.vtu'), { transient: true });
    expect(piecesRead(a)).to.deep.equal([0, 6]);
  });

  it("fill all of a worker's cores: a piece on each, or one large file on all", async () => {
    const a = Object.assign(addWorker('a'), { capacity: { threads: 4, bytes: Infinity } });
    await store.open(path);
    expect([a.threads.slice(0, 4), a.runningMax]).to.deep.equal([[1, 1, 1, 1], 4]);
    await store.open(join(folder, 'data', 'pieces-0.vtu'), { transient: true });
    expect(a.threads.at(-1)).to.equal(4);
  });

  it('wait for workers that are starting, and fall to the coordinator if none comes', async () => {
    let started;
    store.jobs.scheduler.expectWorkers(new Promise((resolve) => (started = resolve)), true);
    const opening = store.open(path);
    await new Promise((resolve) => setTimeout(resolve, 50));
    expect(piecesRead()).to.deep.equal([0]);
    started();
    await expectAsAlone(await opening);
    expect(piecesRead()).to.deep.equal([4]);
  });

  it('go back in a later run to the host that has their results', async () => {
    addWorker('a');
    await store.open(path);
    await store.close();
    newStore();
    const [b, a] = [addWorker('b'), addWorker('a')];
    await expectAsAlone(await store.open(path));
    expect([b.kinds.length, ...piecesRead(a, b)]).to.deep.equal([0, 0, 0, 0]);
  });

  it('do not wait for that host if it no longer sees the files', async () => {
    addWorker('a');
    await store.open(path);
    await store.close();
    newStore();
    const workers = [addWorker('a', seeing('missing')), addWorker('b')];
    await expectAsAlone(await store.open(path));
    expect(piecesRead(...workers)).to.deep.equal([0, 0, 4]);
  });

  it('go to another when a worker dies in the middle of one', async () => {
    addWorker('a', (_, worker) => (worker.kinds.length === 2 ? worker.kill() : undefined));
    const b = addWorker('b');
    await expectAsAlone(await store.open(path));
    expect(piecesRead(b)).to.deep.equal([0, 4]);
  });

  it('are run again, with the jobs before them, when the only copy is lost', async () => {
    const a = addWorker('a');
    const asset = await store.open(path);
    const b = addWorker('b');
    a.kill();
    expect(await store.jobs.locate(listBlobs(asset)[0])).to.equal(b);
    await expectAsAlone(asset);
    b.kill();
    await expectAsAlone(asset);
    expect(piecesRead(a, b)).to.deep.equal([4, 4, 4]);
  });

  it("are run again when a worker's copy is damaged", async () => {
    addWorker('a');
    const asset = await store.open(path);
    fs.rmSync(join(folder, 'a'), { recursive: true });
    await expectAsAlone(asset);
  });

  it('pass silently over a worker that lacks the files, and with a warning over one that has others', async () => {
    const workers = [addWorker('a', seeing('missing')), addWorker('b', seeing('1,2,3,4'))];
    await expectAsAlone(await store.open(path));
    expect(piecesRead(...workers)).to.deep.equal([4, 0, 0]);
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.match(/pieces-\d\.vtu is another file for worker b than for the coordinator/);
  });

  it('blame no worker for a file that changes while they wait', async () => {
    addWorker('a', (order) => void order.stamps.forEach(([file]) => fs.utimesSync(file, 1, 1)));
    await store.open(path);
    expect([piecesRead()[0] > 0, warnings]).to.deep.equal([true, []]);
  });

  it('do not take the word of a worker that lacks a side file', async () => {
    const obj = 'mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n';
    const data = folderWith({ 'a.obj': obj, 'a.mtl': 'newmtl red\nKd 1 0 0\n' });
    addWorker('a', () => ({
      kind: 'refused',
      message: 'no a.mtl',
      sideStamps: [[join(data, 'a.mtl'), 'missing,true']],
    }));
    const asset = await store.open(join(data, 'a.obj'), { transient: true });
    expect(asset.parts[0].material.color).to.deep.equal([1, 0, 0, 1]);
  });

  it('leave a worker whose disk is full, and say so', async () => {
    const full = addWorker('a', () => ({ kind: 'failed', message: 'there is no room' }));
    await expectAsAlone(await store.open(path));
    expect([full.kinds.length, warnings]).to.deep.equal([1, ['worker a reads no more pieces: there is no room']]);
  });

  it('report a bad piece by its file and cause, without reading it on the coordinator', async () => {
    const bad = join(folder, 'data', 'pieces-2.vtu');
    fs.truncateSync(bad, 700);
    addWorker('a');
    const error = await store.open(path).catch((thrown) => thrown);
    expect(error).to.be.instanceOf(InputError);
    expect(error.message).to.include(bad).and.include('cut off');
    expect(piecesRead()).to.deep.equal([0]);
  });

  it("remove a film's step from the workers' caches when it is released", async () => {
    addWorker('a');
    const asset = await store.open(path, { transient: true });
    expect(fs.readdirSync(join(folder, 'a', 'assets'))).to.have.length(8);
    store.release(asset);
    expect(fs.readdirSync(join(folder, 'a', 'assets'))).to.deep.equal([]);
  });

  it('leave results that their worker serves only while they are in use', async () => {
    const a = addWorker('a');
    const asset = await store.open(path);
    const [blob] = listBlobs(asset);
    expect(await a.read(blob)).to.have.length(blob.bytes);
    const isRefused = (asked) =>
      a.read(asked).then(
        () => false,
        () => true,
      );
    const others = [
      { ...blob, offset: blob.offset + 8 },
      { ...blob, file: '../data/pieces.pvtu' },
    ];
    expect(await Promise.all(others.map(isRefused))).to.deep.equal([true, true]);
    store.release(asset);
    expect(await isRefused(blob)).to.equal(true);
  });

  it('count their pieces in one line of progress', async () => {
    ['a', 'b'].forEach((name) => addWorker(name));
    const lines = [];
    const { update, end } = new LoadProgress((message, fraction) => lines.push([message, fraction])).start(path);
    await store.open(path, { onProgress: update }).finally(end);
    const messages = lines.map(([message]) => message);
    expect(messages).to.include.members([1, 2, 3, 4].map((done) => `reading pieces.pvtu (${done} of 4 pieces)`));
    expect(lines.at(-1)).to.deep.equal(['building pieces.pvtu (4 of 4 pieces)', 1]);
  });
});
