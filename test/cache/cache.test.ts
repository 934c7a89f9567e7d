// The cache never gives a stale or damaged asset, whatever happens to it or to the source.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { InputError, StorageError } from '../../common/errors.ts';
import { AssetStore, listBlobs, cachedBlobs, encodeAsset } from '../../scene/cache/index.ts';
import { writeRings } from '../../bench/workloads.js';
import { useStore } from '../pages/support.ts';

const failureOf = (promise) =>
  promise.then(
    () => undefined,
    (error) => error,
  );

/** Arguments for Node that open a file with these options, and print the asset or the error. */
const opener = (cache, path, options = '{}') => [
  '--input-type=module',
  '--eval',
  `import { AssetStore } from ${JSON.stringify(import.meta.resolve('#dist/scene/cache/index.js'))};
   const store = new AssetStore(process.argv[1]);
   console.log(await store.open(process.argv[2], ${options}).then(JSON.stringify, String));
   await store.close();`,
  cache,
  path,
];

describe('the cache', () => {
  const context = useStore();
  const entries = (cache = context.cache) => fs.readdirSync(join(cache, 'assets'));
  const fileOf = (asset, name) => join(context.cache, 'assets', asset.id, name);
  const writeModel = (name = 'rings.ply', triangles = 20_000) => {
    writeRings(join(context.folder, name), { rings: 2, triangles });
    return join(context.folder, name);
  };
  /** Opens a file as a later run would. */
  const reopen = async (path, options = {}) => {
    await context.store.close();
    context.store = new AssetStore(context.cache);
    let wasBuilt = false;
    const asset = await context.store.open(path, { ...options, onProgress: () => (wasBuilt = true) });
    return { asset, wasBuilt };
  };
  const spoil = (path, at) => {
    const bytes = fs.readFileSync(path);
    bytes[at] ^= 1;
    fs.writeFileSync(path, bytes);
  };
  afterEach(() => delete process.env.SORTLAST_CACHE_MB);

  it('serves a later run without building, and repeats the warnings', async () => {
    const path = join(context.folder, 'a.obj');
    fs.writeFileSync(path, 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv nan 0 0\nf 1 2 3\nf 1 2 4\n');
    const warnings = [];
    const first = await reopen(path, { onWarning: (text) => warnings.push(text) });
    const second = await reopen(path, { onWarning: (text) => warnings.push(text) });
    expect([first.wasBuilt, second.wasBuilt]).to.deep.equal([true, false]);
    expect(encodeAsset(second.asset)).to.deep.equal(encodeAsset(first.asset));
    expect(warnings).to.deep.equal(Array(2).fill(`${path}: 1 primitive was skipped, for a corner that is not finite`));
    if (process.platform !== 'win32') expect(fs.statSync(join(context.cache, 'assets')).mode & 0o077).to.equal(0);
  });

  it('warns of a file that holds nothing to draw, unless it is a step of a film', async () => {
    const [path, warnings] = [join(context.folder, 'a.stl'), []];
    fs.writeFileSync(path, 'solid\nendsolid\n');
    for (const transient of [false, true]) await reopen(path, { transient, onWarning: (text) => warnings.push(text) });
    expect(warnings).to.deep.equal([`${path}: it holds nothing to draw`]);
  });

  it('builds a file that is opened twice at once only once, with progress that only rises', async () => {
    const [path, fractions] = [writeModel('rings.ply', 250_000), []];
    const open = () => context.store.open(path, { onProgress: (fraction) => fractions.push(fraction) });
    const [one, other] = await Promise.all([open(), open()]);
    expect(one).to.equal(other);
    expect(fractions).to.deep.equal(fractions.toSorted((a, b) => a - b));
    expect([fractions.length > 5, fractions.at(-1)]).to.deep.equal([true, 1]);
  });

  it('notices a change that keeps the size and the time of the source', async () => {
    const path = writeModel();
    fs.utimesSync(path, 1000, 1000);
    const before = await context.store.open(path);
    spoil(path, 100_000);
    fs.utimesSync(path, 1000, 1000);
    expect((await context.store.open(path)).id).to.not.equal(before.id);
  });

  it('notices a change to a side file', async () => {
    const [path, library] = ['a.obj', 'a.mtl'].map((name) => join(context.folder, name));
    fs.writeFileSync(path, 'mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n');
    const redOf = ({ asset, wasBuilt }) => [asset.parts[0].material.color[0], wasBuilt];
    fs.writeFileSync(library, 'newmtl paint\nKd 1 0 0\n');
    expect([redOf(await reopen(path)), redOf(await reopen(path))]).to.deep.equal([
      [1, true],
      [1, false],
    ]);
    fs.writeFileSync(library, 'newmtl paint\nKd 0 1 0\n');
    expect(redOf(await reopen(path))).to.deep.equal([0, true]);
  });

  const damages = {
    'a changed bit of the index': (asset) => spoil(fileOf(asset, 'index'), 60),
    'an empty index': (asset) => fs.truncateSync(fileOf(asset, 'index')),
    'blobs that were cut off': (asset) => fs.truncateSync(fileOf(asset, 'blobs'), 1000),
    'missing blobs': (asset) => fs.rmSync(fileOf(asset, 'blobs')),
  };
  for (const [name, damage] of Object.entries(damages)) {
    it(`builds an entry again after ${name}`, async () => {
      const path = writeModel();
      const first = await reopen(path);
      damage(first.asset);
      expect(await reopen(path)).to.deep.equal(first);
    });
  }

  it('repairs blobs that are damaged or deleted while in use, those of coarser levels too', async () => {
    const asset = await context.store.open(writeModel('rings.ply', 220_000), { detail: true });
    const readAll = async () =>
      Buffer.concat(await Promise.all(listBlobs(asset).map((blob) => context.store.read(blob))));
    const before = await readAll();
    spoil(join(context.cache, listBlobs(asset)[1].file), listBlobs(asset)[1].offset + 5);
    expect((await readAll()).equals(before)).to.equal(true);
    fs.rmSync(context.cache, { recursive: true });
    expect((await readAll()).equals(before)).to.equal(true);
  });

  it('says so when it cannot repair an entry because the source has changed', async () => {
    const asset = await context.store.open(writeModel());
    writeModel('rings.ply', 100);
    fs.rmSync(fileOf(asset, 'blobs'));
    const error = await failureOf(context.store.read(listBlobs(asset)[0]));
    expect(error).to.be.instanceOf(StorageError).with.property('message').that.contains('has changed');
  });

  it('gives the same whole entry to runs that build it at once', async () => {
    const path = writeModel('rings.ply', 150_000);
    const run = async () =>
      Buffer.concat(await spawn(process.execPath, opener(context.cache, path)).stdout.toArray()).toString();
    const printed = await Promise.all([run(), run()]);
    const { asset, wasBuilt } = await reopen(path);
    expect([wasBuilt, ...printed]).to.deep.equal([false, ...Array(2).fill(`${JSON.stringify(asset)}\n`)]);
    const stranger = new AssetStore(context.cache);
    await Promise.all(listBlobs(asset).map((blob) => stranger.read(blob)));
  });

  it('recovers from a run that was killed half way, and clears up after it', async () => {
    const path = writeModel('rings.ply', 250_000);
    const dying = `{ onProgress: (fraction) => fraction > 0.6 && process.kill(process.pid, 'SIGKILL') }`;
    await once(spawn(process.execPath, opener(context.cache, path, dying)), 'exit');
    const files = () => fs.readdirSync(join(context.cache, 'assets', entries()[0]));
    expect(files().map((name) => name.split('-')[0])).to.have.members(['draft']);
    expect((await reopen(path)).wasBuilt).to.equal(true);
    await context.store.close();
    expect(files()).to.have.members(['blobs', 'index']);
  });

  it('finishes a build during which the cache is deleted', async () => {
    let deletions = 0;
    const onProgress = (fraction) =>
      fraction > 0.6 && deletions++ === 0 && fs.rmSync(context.cache, { recursive: true });
    const path = writeModel('rings.ply', 250_000);
    await context.store.open(path, { onProgress });
    expect((await reopen(path)).wasBuilt).to.equal(false);
  });

  it('stops a build that is cancelled', async () => {
    const cancel = new AbortController();
    const onProgress = (fraction) => fraction > 0.3 && cancel.abort(new Error('enough'));
    const opening = context.store.open(writeModel('rings.ply', 250_000), { signal: cancel.signal, onProgress });
    expect(await failureOf(opening)).to.have.property('message', 'enough');
  });

  it('explains a disk with no room', function () {
    if (process.platform === 'win32') this.skip();
    const limited = ['-c', 'ulimit -f 100; exec "$@"', 'sh', process.execPath, ...opener(context.cache, writeModel())];
    expect(spawnSync('sh', limited).stdout.toString()).to.match(
      /^StorageError: there is no room left .* XDG_CACHE_HOME/,
    );
  });

  it('keeps to its limit by dropping what was used longest ago, but nothing in use', async () => {
    const [held, old, used, last] = ['held', 'old', 'used', 'last'].map((name) => writeModel(`${name}.ply`));
    const holder = new AssetStore(context.cache);
    const ids = [(await holder.open(held)).id];
    for (const path of [used, old]) ids.push((await reopen(path)).asset.id);
    await context.store.close();
    ids.forEach((id, age) => fs.utimesSync(join(context.cache, 'assets', id), 1 + age, 1 + age));
    await reopen(used);
    process.env.SORTLAST_CACHE_MB = '1.5';
    const { asset } = await reopen(last);
    expect(entries()).to.have.members([ids[0], ids[1], asset.id]);
    await holder.close();
    process.env.SORTLAST_CACHE_MB = 'lots';
    expect(() => new AssetStore(context.cache)).to.throw(InputError, 'SORTLAST_CACHE_MB');
  });

  it('removes a transient asset, with its levels of detail, when the last user releases it', async () => {
    const [path, options] = [writeModel(), { transient: true, detail: true }];
    const assets = [await context.store.open(path, options), await context.store.open(path, options)];
    context.store.release(assets[0]);
    expect(entries()).to.have.length(2);
    context.store.release(assets[1]);
    expect(entries()).to.deep.equal([]);
  });

  describe('of a worker', () => {
    const counting = () => {
      const fetch = { count: 0, read: (blob) => (fetch.count++, context.store.read(blob)) };
      return fetch;
    };

    it("fetches nothing beside the coordinator's, and elsewhere each blob once unless its copy is damaged", async () => {
      const asset = await context.store.open(writeModel());
      const [[blob], fetch, remote] = [listBlobs(asset), counting(), join(context.folder, 'remote')];
      const fetchesAfterReading = async (folder) => {
        expect(Buffer.compare(await cachedBlobs(folder, fetch).read(blob), await context.store.read(blob))).to.equal(0);
        return fetch.count;
      };
      expect(await fetchesAfterReading(context.cache)).to.equal(0);
      expect([await fetchesAfterReading(remote), await fetchesAfterReading(remote)]).to.deep.equal([1, 1]);
      spoil(join(remote, 'assets', asset.id, `${blob.offset}-${blob.checksum}`), 9);
      expect(await fetchesAfterReading(remote)).to.equal(2);
    });

    it('keeps no copy of a transient blob', async () => {
      const [blob] = listBlobs(await context.store.open(writeModel(), { transient: true }));
      await cachedBlobs(join(context.folder, 'remote'), counting()).read(blob);
      expect(fs.existsSync(join(context.folder, 'remote'))).to.equal(false);
    });

    it('refuses a reference that leads out of the cache', async () => {
      const [blob] = listBlobs(await context.store.open(writeModel()));
      const changes = [
        { file: '../rings.ply' },
        { file: 'assets/../blobs' },
        { file: join(context.folder, 'rings.ply') },
        { offset: '../x' },
      ];
      for (const source of [context.store, cachedBlobs(context.cache, counting())]) {
        for (const change of changes) {
          expect(await failureOf(source.read({ ...blob, ...change })))
            .to.have.property('message')
            .that.contains('no place in the cache');
        }
      }
    });
  });
});
