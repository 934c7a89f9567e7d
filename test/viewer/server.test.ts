// The server on a real cluster, with clients that are not browsers.
import { mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import sharp from 'sharp';
import { launch, Scene } from '../../library/index.ts';
import { UNACKNOWLEDGED_FRAMES_MAX, IDLE_MS } from '../../viewer/frame-stream.ts';
import { startViewer } from '../../viewer/index.ts';
import { BROWSERS_MAX, MESSAGE_BURST_MAX, MESSAGE_BYTES_MAX } from '../../viewer/limits.ts';
import { configText, divided } from '../compounds/configs.ts';
import { expectSamePicture, readPicture } from '../support/pictures.ts';
import { connect, viewMessage, VIEWPOINT } from './client.ts';
import { CAMERA, writeTestScene } from './test-scene.ts';

const failureMessage = (promise) =>
  promise.then(
    () => 'it succeeded',
    ({ message }) => message,
  );

describe("the viewer's server", () => {
  let files, cluster, viewer;
  const findId = (name) => cluster.scene.graph.subtree().find(({ state }) => state.name === name).id;

  before(async () => {
    files = writeTestScene();
    cluster = await launch(files.path, { workers: 2, cacheFolder: files.cacheFolder });
    await cluster.ready();
  });
  beforeEach(
    async () => (viewer = await startViewer(cluster, { title: 'set', saveFolder: join(files.folder, 'saved') })),
  );
  afterEach(() => viewer.close());
  after(() => cluster?.close());

  describe('controls access', () => {
    it('listens on loopback, with a token of its own', async () => {
      const other = await startViewer(cluster);
      await other.close();
      expect(viewer.url).to.match(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
      expect(new URL(other.url).search).not.to.equal(new URL(viewer.url).search);
    });

    it('serves nothing without the token', async () => {
      for (const path of ['/', '/?token=', '/?token=wrong', '/main.js', '/favicon.ico']) {
        const url = new URL(path, viewer.url);
        expect((await fetch(url)).status, path).to.equal(401);
        expect(await failureMessage(connect(url)), path).to.include('401');
      }
    });

    it('serves the page and no file, under a policy that allows nothing from elsewhere', async () => {
      const { status, headers } = await fetch(viewer.url);
      expect(status).to.equal(200);
      expect(headers.get('content-security-policy')).to.include("default-src 'none'").and.not.include('unsafe');
      expect(headers.get('referrer-policy')).to.equal('no-referrer');
      expect((await fetch(viewer.url.replace('/?', '/package.json?'))).status).to.equal(404);
    });

    it('refuses a foreign origin, and takes its own through a tunnel', async () => {
      for (const origin of ['https://example.com', 'http://127.0.0.1:1', 'null']) {
        expect(await failureMessage(connect(viewer.url, { origin })), origin).to.include('403');
      }
      const client = await connect(viewer.url, {
        origin: 'http://localhost:9000',
        headers: { host: 'localhost:9000' },
      });
      expect((await client.next('welcome')).title).to.equal('set');
    });

    it('refuses one browser too many', async () => {
      await Promise.all(Array.from({ length: BROWSERS_MAX }, () => connect(viewer.url)));
      expect(await failureMessage(connect(viewer.url))).to.include('503');
    });

    it('says so when its port is taken', async () => {
      const port = Number(new URL(viewer.url).port);
      expect(await failureMessage(startViewer(cluster, { port }))).to.include(`cannot listen on port ${port}`);
    });
  });

  describe('checks messages', () => {
    it('drops a client for an oversized message, and ends its lock', async () => {
      const [client, witness] = [await connect(viewer.url), await connect(viewer.url)];
      client.send({ type: 'edit', edits: [{ op: 'set', id: findId('red'), state: {} }] });
      await witness.next('presence', ({ owners }) => owners.length === 1);
      client.socket.send(' '.repeat(MESSAGE_BYTES_MAX + 1));
      expect(await client.closed).to.equal(1009);
      expect((await witness.next('presence', ({ peers }) => peers.length === 1)).owners).to.deep.equal([]);
    });

    it('drops a client that floods it', async () => {
      const client = await connect(viewer.url);
      for (let count = 0; count < 10 * MESSAGE_BURST_MAX; count++) client.send({ type: 'alive' });
      expect(await client.closed).to.equal(1008);
    });

    const creating = (content) => ({
      type: 'edit',
      edits: [{ op: 'create', id: 'x', parent: 'root', content, state: {} }],
    });
    const invalid = {
      'is not JSON': () => undefined,
      'has an unknown type': () => ({ type: 'open' }),
      'names a model': () => creating({ kind: 'model', path: files.path }),
      'names a module': () => creating({ kind: 'custom', module: 'file:///a.js' }),
      'names a file to save': () => ({
        type: 'call',
        id: 1,
        method: 'save',
        params: { camera: CAMERA, step: 0, path: 'a' },
      }),
      'asks for a huge picture': () => viewMessage(1, { viewpoint: { ...VIEWPOINT, size: [30000, 30000] } }),
    };
    for (const [fault, makeMessage] of Object.entries(invalid)) {
      it(`drops a client whose message ${fault}`, async () => {
        const [client, { version }] = [await connect(viewer.url), cluster.scene.graph];
        client.socket.send(JSON.stringify(makeMessage()) ?? '{"type":');
        expect(await client.closed).to.equal(1008);
        expect(cluster.scene.graph.version).to.equal(version);
      });
    }

    it('refuses an edit with a wrong value or an unknown key, and says why', async () => {
      const [client, { version }] = [await connect(viewer.url), cluster.scene.graph];
      for (const [key, value] of Object.entries({ opacity: 2, model: files.path, selected: 1, array: 'missing' })) {
        client.send({ type: 'edit', edits: [{ op: 'set', id: findId('red'), state: { [key]: value } }] });
        expect((await client.next('editResult')).refusal)
          .to.include(key)
          .and.not.include('expected');
      }
      expect(cluster.scene.graph.version).to.equal(version);
    });

    it('explains a camera that gives no view, and goes on', async () => {
      const client = await connect(viewer.url);
      client.send(viewMessage(1, { viewpoint: { ...VIEWPOINT, camera: { ...CAMERA, target: CAMERA.position } } }));
      expect((await client.next('frameFailed')).message).to.include('the same point');
      client.send(viewMessage(2));
      expect((await client.next('frame')).serial).to.equal(2);
    });
  });

  describe('streams frames', () => {
    it('sends a JPEG at once, the exact picture when idle, and then draws nothing', async () => {
      const client = await connect(viewer.url);
      client.send(viewMessage(1, { viewpoint: { ...viewMessage(1).viewpoint, pixelRatio: 2 } }));
      const [moving, exact] = [await client.next('frame'), await client.next('frame')];
      expect(await sharp(moving.picture).metadata()).to.include({ format: 'jpeg', width: 48 });
      expect(await sharp(exact.picture).metadata()).to.include({ format: 'png' });
      await expectSamePicture(await readPicture(exact.picture), await cluster.render(VIEWPOINT));
      expect(new Set(exact.lanes.map(({ worker }) => worker))).to.have.keys(0, 1);

      const { frames } = cluster.stats();
      client.send({ type: 'shown' });
      await sleep(3 * IDLE_MS);
      expect(cluster.stats().frames).to.equal(frames);
    });

    it('gives up detail for a frame rate only while the view moves', async () => {
      const withFps = await launch(cluster.scene, { workers: 1, fps: 1e9 });
      await withFps.ready();
      const other = await startViewer(withFps);
      try {
        const client = await connect(other.url);
        client.send(viewMessage(1));
        const { picture } = await client.next('frame', ({ exact }) => exact);
        expect(withFps.stats().frames, 'a preview, and then its view again').to.equal(2);
        await expectSamePicture(await readPicture(picture), await cluster.render(VIEWPOINT), { levels: 5 });
      } finally {
        await Promise.all([other.close(), withFps.close()]);
      }
    });

    it('keeps drawing for one client while another reads nothing', async () => {
      const [slow, quick] = [await connect(viewer.url), await connect(viewer.url)];
      const { frames } = cluster.stats();
      slow.socket.pause();
      for (let serial = 1; serial <= 10; serial++) {
        for (const client of [slow, quick]) client.send(viewMessage(serial));
        for (let shown = 0; shown < serial; quick.send({ type: 'shown' })) shown = (await quick.next('frame')).serial;
      }
      expect(cluster.stats().frames - frames).to.be.within(10, 10 + UNACKNOWLEDGED_FRAMES_MAX);
      slow.socket.terminate();
    });

    it('tells everyone of another strategy, and refuses an unknown one', async () => {
      const [client, witness] = [await connect(viewer.url), await connect(viewer.url)];
      expect((await client.call('reconfigure', { transparency: 'tilde' })).error).to.include('tiled');
      expect((await client.call('reconfigure', { transparency: 'layered' })).error).to.include('has a volume');
      await client.call('reconfigure', { transparency: 'tiled' });
      const { revision } = await witness.next('cluster', ({ choice }) => choice.transparency === 'tiled');
      expect(revision).to.equal(1);
      await client.call('reconfigure', { transparency: null });
      expect(cluster.setup.transparency).to.equal('channels');
    });

    it('switches to a layout whose worker has not been started yet', async () => {
      const display = `layout { name "alone" view {} } layout { name "pair" view {} }
        canvas { layout 0 layout 1 segment { channel "c0" } }`;
      const pair = divided(['viewport [ 0 0 .5 1 ]', 'viewport [ .5 0 .5 1 ]']).replace('view 0', 'layout "pair"');
      const config = join(files.folder, 'layouts.eqc');
      await writeFile(config, configText(pair, { pipes: 2, display }));
      const configured = await launch(cluster.scene, { config, local: true });
      await configured.ready();
      const other = await startViewer(configured);
      try {
        const client = await connect(other.url);
        expect((await client.next('cluster')).choices.layout).to.deep.equal(['alone', 'pair']);
        await client.call('reconfigure', { layout: 'pair' });
        await client.next('cluster', ({ workers }) => workers[1]?.state === 'ready');
        client.send(viewMessage(1));
        const { picture, lanes } = await client.next('frame', ({ exact }) => exact);
        expect(lanes.map(({ worker }) => worker)).to.deep.equal([0, 1]);
        await expectSamePicture(await readPicture(picture), await cluster.render(VIEWPOINT), { levels: 5 });
      } finally {
        await Promise.all([other.close(), configured.close()]);
      }
    });
  });

  it('resets to the whole scene whatever the camera path, and knows the up axis from the top', async () => {
    const client = await connect(viewer.url);
    cluster.scene.configure({ camera: null, view: 'top', keyframes: [{ ...CAMERA, frame: 0 }] });
    const { camera, sceneUp } = (await client.call('fitScene', { size: [64, 48] })).result;
    cluster.scene.configure({ camera: CAMERA, view: null, keyframes: null });
    expect([camera.position[1] > 4, sceneUp]).to.deep.equal([true, [0, 1, 0]]);
  });

  it('takes a camera that looks straight down for a view from the top, unless it was saved with its own up axis', async () => {
    const client = await connect(viewer.url);
    const findUp = async (camera) => {
      cluster.scene.configure({ camera });
      return (await client.call('fitScene', { size: [64, 48] })).result.sceneUp;
    };
    const above = { ...CAMERA, position: [0, 4, 0], up: [0, 0, -1] };
    const { still } = (await client.call('save', { camera: above, step: 0 })).result;
    const saved = JSON.parse(await readFile(still, 'utf8')).camera;
    await Promise.all([still, still.replace('.json', '-film.json')].map((path) => rm(path)));
    expect([await findUp(above), await findUp(saved), await findUp(CAMERA)]).to.deep.equal([
      [0, 1, 0],
      [0, 0, -1],
      [0, 1, 0],
    ]);
  });

  it('saves into a linked folder a scene that opens by either path', async () => {
    const [real, link] = [join(files.folder, 'far', 'away'), join(files.folder, 'link')];
    await mkdir(real, { recursive: true });
    await symlink(real, link);
    await cluster.scene.save(join(link, 'linked.json'));
    for (const folder of [real, link]) {
      const scene = new Scene({ cacheFolder: files.cacheFolder });
      await scene.open(join(folder, 'linked.json')).finally(() => scene.close());
      expect(scene.files).to.deep.equal(cluster.scene.files);
    }
  });

  it('saves what is on screen and the film as new files each time', async () => {
    const client = await connect(viewer.url);
    const camera = { ...CAMERA, position: [1, 2, 3] };
    const keyframes = [0, 5].map((frame) => ({ ...CAMERA, frame }));
    cluster.scene.configure({ keyframes });
    const { result: first } = await client.call('save', { camera, step: 1 });
    cluster.scene.configure({ keyframes: null });
    const { result: second } = await client.call('save', { camera: CAMERA, step: 0 });
    expect([first.still, first.film, second.still]).to.deep.equal(
      ['set-1.json', 'set-1-film.json', 'set-2.json'].map((name) => join(files.folder, 'saved', name)),
    );
    const film = JSON.parse(await readFile(first.film, 'utf8'));
    expect([film.keyframes, film.step, film.nodes[0].model]).to.deep.equal([keyframes, undefined, '../square.ply']);

    const reopened = await launch(first.still, { workers: 1, cacheFolder: files.cacheFolder });
    try {
      const frames = [];
      for await (const frame of reopened.frames({ size: VIEWPOINT.size })) frames.push(frame);
      expect(frames.map(({ step }) => step)).to.deep.equal([1]);
      await expectSamePicture(frames[0], await cluster.render({ ...VIEWPOINT, camera, step: 1 }), { levels: 5 });
    } finally {
      await reopened.close();
    }
  });
});
