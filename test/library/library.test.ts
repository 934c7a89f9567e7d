import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { InputError, launch, ROOT, Scene } from '../../library/index.ts';
import { defaultSubimagePixels, splitIntoSubimages } from '../../library/subimages.ts';
import { folderWith } from '../support/folder.ts';
import { ballSamples, nrrdOf, plyOf, quad, torus } from '../support/models.ts';
import { differingPixels, expectSamePicture, pixelAt, readPicture } from '../support/pictures.ts';

const VIEW = { size: [64, 48] };
const SHEET = quad([0, 0, 0], [1, 0, 0], [0, 1, 0]);
const centreOf = (frame) => pixelAt(frame, frame.width / 2, frame.height / 2);
const failureOf = (promise) =>
  promise.then(
    () => expect.fail('it did not fail'),
    (error) => error,
  );

describe('the library', () => {
  let scene, cluster, cacheFolder;

  function clear() {
    for (const id of scene.graph.node(ROOT).children) scene.remove(id);
    scene.set(ROOT, { rotate: null });
    scene.configure(Object.fromEntries(Object.keys(scene.graph.settings).map((key) => [key, null])));
  }

  before(async () => {
    cacheFolder = folderWith();
    scene = new Scene({ cacheFolder });
    cluster = await launch(scene, { workers: 2 });
  });

  afterEach(clear);

  after(async () => {
    await cluster?.close();
    await scene.close();
  });

  it('draws each frame at the version that it was asked for', async () => {
    const id = await scene.addMesh(SHEET, { unlit: true });
    const frames = ['red', 'lime', 'blue'].map((color) => {
      scene.set(id, { color });
      return cluster.render(VIEW);
    });
    scene.remove(id);
    expect((await Promise.all(frames)).map(centreOf)).to.deep.equal([
      [255, 0, 0, 255],
      [0, 255, 0, 255],
      [0, 0, 255, 255],
    ]);
  });

  it('writes straight alpha over a transparent background', async () => {
    await scene.addMesh(SHEET, { unlit: true, color: [1, 0.4, 0], opacity: 0.4 });
    const picture = await readPicture(await (await cluster.render({ ...VIEW, background: 'transparent' })).encode());
    expect([centreOf(picture), pixelAt(picture, 0, 0)[3]]).to.deep.equal([[255, 102, 0, 102], 0]);
  });

  it('sends only the pixels that show something', async () => {
    await scene.addMesh(SHEET, { unlit: true, color: 'red' });
    const camera = { position: [0, 0, 20], target: [0, 0, 0] };
    const frame = await cluster.render({ size: [400, 300], camera, background: '#0000ff80' });
    expect([centreOf(frame), pixelAt(frame, 399, 299)]).to.deep.equal([
      [255, 0, 0, 255],
      [0, 0, 255, 128],
    ]);
    expect(frame.bytes).to.be.below(frame.pixels.length / 5);
  });

  it('leaves the scene as it was when an edit or a file is refused', async () => {
    const folder = folderWith({ 'cut.ply': plyOf(SHEET).slice(0, -9), 'a.ply': plyOf(SHEET) });
    writeFileSync(join(folder, 's.json'), '{ "nodes": [\n{ "model": "a.ply" },\n{ "volume": "a.ply" }] }');
    const { graph } = scene;
    const edits = [
      { op: 'settings', settings: { legend: false } },
      { op: 'set', id: ROOT, state: { opacity: 2 } },
    ];
    expect(() => scene.edit(edits)).to.throw(InputError, 'opacity');
    expect(await failureOf(scene.open([join(folder, 'a.ply'), join(folder, 'cut.ply')]))).to.be.instanceOf(InputError);
    expect((await failureOf(scene.open(join(folder, 's.json')))).message).to.match(/s\.json:3:1: .*write "model"/);
    expect((await failureOf(scene.addMesh({ ...SHEET, indices: Uint32Array.of(0, 1, 4) }))).message).to.include(
      'index 4',
    );
    expect(scene.graph).to.equal(graph);
  });

  it('reads a file once, however often it is used, moved or hidden', async () => {
    const path = join(folderWith({ 'ring.ply': plyOf(torus()) }), 'ring.ply');
    const id = await scene.add({ children: [0, 1, 2].map((y) => ({ model: path, translate: [0, y, 0] })) });
    const first = await cluster.render(VIEW);
    writeFileSync(path, 'no longer a model');
    for (const state of [{ visible: false }, { translate: [0, 0, 1] }, { visible: null }]) {
      scene.set(id, state);
      await cluster.render(VIEW);
    }
    await expectSamePicture(await cluster.render(VIEW), first, { strayPixels: 2 });
  });

  it('saves a scene file that draws the same', async () => {
    const folder = folderWith({
      'in/ring.ply': plyOf(torus()),
      'in/ball.nrrd': nrrdOf(8, ballSamples(8)),
      'out/.keep': '',
    });
    const ring = { model: join(folder, 'in/ring.ply'), scale: 3 };
    const id = await scene.add({
      switch: 0,
      children: [{}, { billboard: true, children: [{ lod: [99], children: [ring] }] }],
    });
    await scene.open(join(folder, 'in/ball.nrrd'), { colormap: 'magma' });
    scene.set(id, { selected: 1, opacity: 0.5, color: 'gold' });
    scene.set(ROOT, { rotate: [0, 0, 1, 30] });
    scene.configure({ background: 'navy', clip: { normal: [1, 0, 0], offset: 2 }, haze: { start: 10, end: 60 } });
    const before = await cluster.render(VIEW);
    await scene.save(join(folder, 'out/s.json'));
    expect(JSON.stringify(scene.describe(join(folder, 'out')))).to.include('"../in/ring.ply"');
    clear();
    expect(differingPixels(before, await cluster.render({ ...VIEW, background: 'navy' })).length).to.be.above(100);
    await scene.open(join(folder, 'out/s.json'));
    await expectSamePicture(await cluster.render(VIEW), before, { levels: 5 });
  });

  it('styles the parts of a file, names them in picks, and saves the styles', async () => {
    const square = (name, z) =>
      `o ${name}\n${['-1 -1', '1 -1', '1 1', '-1 1'].map((xy) => `v ${xy} ${z}\n`).join('')}f -4 -3 -2 -1\n`;
    const folder = folderWith({ 'a.obj': square('Cover', 1) + square('Bolt 1', 0) });
    const id = await scene.add({ model: join(folder, 'a.obj'), unlit: true, parts: { 'Bolt*': { color: 'red' } } });
    const front = { ...VIEW, view: 'front' };
    const partInFront = async () => (await cluster.pick([32, 24], front)).part;
    expect(await partInFront()).to.equal('Cover');
    scene.setPart(id, 'Cover', { visible: false, color: 'blue' });
    expect(await partInFront()).to.equal('Bolt 1');
    const [hit] = await cluster.intersect([{ origin: [0.5, 0, 5], direction: [0, 0, -1] }]);
    expect(hit).to.deep.include({ node: id, part: 'Bolt 1', distance: 5, point: [0.5, 0, 0] });
    scene.setPart(id, 'Cover', { visible: null, opacity: 0.2 });
    await scene.save(join(folder, 's.json'));
    clear();
    await scene.open(join(folder, 's.json'));
    expect(centreOf(await cluster.render(front))).to.deep.equal([204, 0, 51, 255]);
  });

  it('plays the steps inside one file, with their times', async () => {
    const axes = 'sizes: 2 2 2 2\nkinds: domain domain domain time\nspacings: 1 1 1 0.25';
    const samples = `${'0 '.repeat(8)}${'1 '.repeat(8)}`;
    const folder = folderWith({
      'a.nrrd': `NRRD0004\ntype: float\ndimension: 4\n${axes}\nencoding: ascii\n\n${samples}`,
    });
    const transfer = ['red', 'blue'].map((color, value) => ({ value, color, opacity: 1 }));
    await scene.open(join(folder, 'a.nrrd'), { transfer, shaded: false });
    const frames = [];
    for await (const frame of cluster.frames(VIEW)) frames.push([frame.time, ...centreOf(frame)]);
    expect(frames).to.deep.equal([
      [0, 255, 0, 0, 255],
      [0.25, 0, 0, 255, 255],
    ]);
  });

  it("frames the scene from its own view's side, in a narrow picture as in a wide one", async () => {
    await scene.addMesh(quad([0, 0, 0], [1, 0, 0], [0, 0, 1]), { unlit: true, color: 'red' });
    scene.configure({ view: 'top', background: 'black' });
    for (const size of [
      [20, 200],
      [200, 20],
    ]) {
      const { pixels } = await cluster.render({ size });
      expect(pixels.filter((level, at) => at % 4 === 0 && level === 255).length).to.be.within(17 ** 2, 19 ** 2);
    }
  });

  it('has another fingerprint once a side file has changed', async () => {
    const header = 'NRRD0004\ntype: uint8\ndimension: 3\nsizes: 4 4 4\nencoding: raw\ndata file: a.raw\n';
    const folder = folderWith({ 'a.nhdr': header, 'a.raw': ballSamples(4) });
    const fingerprint = async () => {
      const fresh = new Scene({ cacheFolder: folderWith() });
      await fresh.open(join(folder, 'a.nhdr'));
      return fresh.fingerprint().finally(() => fresh.close());
    };
    const first = await fingerprint();
    expect(await fingerprint()).to.equal(first);
    writeFileSync(join(folder, 'a.raw'), ballSamples(4, 100));
    expect(await fingerprint()).to.not.equal(first);
  });

  it('runs no module that a scene file names unless it is allowed to', async () => {
    const folder = folderWith({
      'r.mjs': 'globalThis.rendererRan = true;',
      's.json': { nodes: [{ renderer: 'r.mjs' }] },
    });
    expect((await failureOf(scene.open(join(folder, 's.json')))).message).to.include('--allow-code');
    expect(globalThis.rendererRan).to.equal(undefined);
  });

  it('plays a pattern in the order of its numbers, with one camera, and keeps few steps', async () => {
    const numbers = Array.from({ length: 30 }, (_, step) => step + 2);
    const files = numbers.map((number) => [`s ${number}.ply`, plyOf(quad([0, 0, 0], [number, 0, 0], [0, 9, 0]))]);
    await scene.open(join(folderWith(Object.fromEntries(files)), 's %d.ply'), { unlit: true, color: 'white' });
    const [areas, cameras, entryCounts] = [[], new Set(), []];
    for await (const frame of cluster.frames({ size: [256, 80], view: 'front', background: 'black' })) {
      areas.push(frame.pixels.filter((level) => level === 255).length);
      cameras.add(JSON.stringify(frame.camera));
      entryCounts.push(readdirSync(join(cacheFolder, 'assets')).length);
    }
    expect([...new Set(areas)])
      .to.have.length(30)
      .and.deep.equal(areas.toSorted((a, b) => a - b));
    expect(cameras.size).to.equal(1);
    expect(entryCounts[22]).to.be.at.most(entryCounts[10] + 4);
  });

  it('gives the frames before a broken step, and then names it', async () => {
    const steps = [0, 1, 2, 3, 4, 5, 6].map((step) => [`${step}.ply`, step === 4 ? 'ply\n' : plyOf(SHEET)]);
    await scene.open(join(folderWith(Object.fromEntries(steps)), '%d.ply'));
    const indices = [];
    const play = async () => {
      for await (const { index } of cluster.frames(VIEW)) indices.push(index);
    };
    expect((await failureOf(play())).message).to.include('4.ply');
    expect(indices).to.deep.equal([0, 1, 2, 3]);
  });

  it("rejects with a signal's reason, and goes on working", async () => {
    await scene.addMesh(SHEET, { unlit: true, color: 'red' });
    const controller = new AbortController();
    const play = async () => {
      for await (const _ of cluster.frames({ ...VIEW, count: 1e6, signal: controller.signal }))
        controller.abort('enough');
    };
    expect(await failureOf(play())).to.equal('enough');
    expect(centreOf(await cluster.render(VIEW))).to.deep.equal([255, 0, 0, 255]);
  });

  it('gives up detail only while the camera moves', async () => {
    const path = join(folderWith({ 'ring.ply': plyOf(torus()) }), 'ring.ply');
    const hurried = await launch(path, { workers: 1, fps: 1e5, cacheFolder });
    try {
      hurried.scene.configure({
        keyframes: [0, 14].map((frame) => ({ frame, position: [frame / 7, 2, 4], target: [0, 0, 0] })),
      });
      const frames = [];
      for await (const frame of hurried.frames({ ...VIEW, count: 16 })) frames.push(frame);
      expect(frames[14].quality.resolution).to.be.below(1);
      expect(frames[15].quality).to.deep.equal({ errorPixels: 0, resolution: 1 });
      await scene.open(path);
      await expectSamePicture(frames[15], await cluster.render({ ...VIEW, camera: frames[15].camera }));
    } finally {
      await hurried.close();
    }
    expect(await failureOf(hurried.render())).to.be.instanceOf(Error);
  });
});

describe('the pieces of a large picture', () => {
  it('get smaller with many samples, whose tiles a worker holds all at once', () => {
    expect([1, 4, 64].map(defaultSubimagePixels)).to.deep.equal([2 ** 23, 2048 ** 2, 512 ** 2]);
  });

  it('are one when there is no limit', () => {
    expect(splitIntoSubimages([30, 20], Infinity)).to.deep.equal([{ x: 0, y: 0, width: 30, height: 20 }]);
  });

  it('cover it once, and none is too large', () => {
    const side = fc.integer({ min: 1, max: 32768 });
    const holds = (width, height) => {
      const areas = splitIntoSubimages([width, height], 2048 ** 2).map((piece) => piece.width * piece.height);
      expect(areas.reduce((sum, area) => sum + area)).to.equal(width * height);
      expect(Math.max(...areas)).to.be.at.most(2048 ** 2);
    };
    fc.assert(fc.property(side, side, holds), { seed: 1 });
  });
});
