// The reference is the built-in renderer, given the same sheets as triangles.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { InputError, launch, ROOT, Scene } from '../../library/index.ts';
import { folderWith } from '../support/folder.ts';
import { ballSamples, quad, torus } from '../support/models.ts';
import { differingPixels, expectSamePicture, pixelAt } from '../support/pictures.ts';

const SHEETS = fileURLToPath(new URL('sheets.js', import.meta.url));
const SPHERES = fileURLToPath(new URL('../../examples/spheres/scene.json', import.meta.url));
const STRATEGIES = ['serial', 'tiled', 'ranged', 'channels', 'layered'];
const VIEW = {
  size: [97, 71],
  background: [0, 0, 0.2],
  camera: { position: [1.3, 1.1, 4], target: [0, 0, 0], fov: 40 },
};
/** The module finds edges by rays, and the rasteriser by snapped corners. */
const EDGES = { strayPixels: 8 };

const GLASS = [
  { offset: 0.1, slope: 0.7, color: [1, 0, 0, 0.5] },
  { offset: 0, slope: -0.6, color: [0, 1, 0, 0.4] },
  { offset: -0.45, slope: 0.1, color: [1, 1, 0, 0.6] },
];
const SOLID = [
  { offset: -0.6, slope: 0.9, color: [0.2, 0.4, 1, 1] },
  { offset: -0.7, slope: -0.5, color: [1, 1, 1, 1] },
];

/** As a plain Equalizer config has it: each channel draws both kinds of content in its box. */
const PLAIN_CONFIG = `#Equalizer 1.2 ascii
server { config {
  appNode { pipe { window { channel { name "a" } } } pipe { window { channel { name "b" } } } pipe { window { channel { name "c" } } } }
  layout { view {} }
  canvas { layout 0 wall {} segment { channel "a" } }
  compound {
    channel ( segment 0 view 0 ) buffer [ COLOR DEPTH ]
    compound { range [ 0 .33 ] }
    compound { channel "b" range [ .33 .66 ] outputframe { name "b" } }
    compound { channel "c" range [ .66 1 ] outputframe { name "c" } }
    inputframe { name "b" } inputframe { name "c" }
  }
} }`;

describe('custom renderers', () => {
  let scene, cluster;
  before(async () => {
    const folder = folderWith({ 'plain.eqc': PLAIN_CONFIG });
    scene = new Scene({ allowCode: true, cacheFolder: folder });
    cluster = await launch(scene, { config: join(folder, 'plain.eqc'), local: true });
  });
  after(async () => {
    await cluster.close();
    await scene.close();
  });
  afterEach(() => {
    for (const { id } of scene.graph.subtree().toReversed()) if (id !== ROOT) scene.remove(id);
    scene.configure({ clip: null, haze: null });
  });

  const addSheets = (sheets, rest) => scene.add({ renderer: SHEETS, options: { sheets, ...rest } });

  function render(transparency, workers, view = VIEW) {
    cluster.reconfigure({ transparency });
    return cluster.render({ ...view, workers });
  }

  async function expectEverywhere(expected, strategies, options, view) {
    await expectSamePicture(await render('channels', 1, view), expected, { ...options, what: 'one worker' });
    for (const strategy of [...strategies, null]) {
      await expectSamePicture(await render(strategy, 3, view), expected, {
        ...options,
        what: strategy ?? 'the plain config',
      });
    }
  }

  /** Draws the scene with the sheets as triangles, and leaves them in it as modules. */
  async function referenceWith(...groups) {
    const ids = [];
    for (const { offset, slope, color } of groups.flat()) {
      const style = { color: color.slice(0, 3), opacity: color[3], unlit: true };
      ids.push(await scene.addMesh(quad([0, 0, offset], [1, 0, slope], [0, 1, 0]), style));
    }
    const reference = await render('channels', 1);
    for (const id of ids) scene.remove(id);
    for (const sheets of groups) await addSheets(sheets);
    return reference;
  }

  async function addRings() {
    await scene.addMesh(torus(0.15), { color: [0.9, 0.5, 0.1] });
    scene.set(await scene.addMesh(torus(), { opacity: 0.5 }), { rotate: [0, 0, 1, 60], scale: 0.7 });
  }

  it('interleave with built-in surfaces, in every strategy', async () => {
    await addRings();
    await expectEverywhere(await referenceWith(GLASS, SOLID), STRATEGIES, EDGES);
  });

  it('blend inside a volume at their depth', async () => {
    const transfer = [0, 255].map((value) => ({ value, color: [0.3, 0.6, 1], opacity: value / 400 }));
    const volume = {
      dims: [24, 24, 24],
      samples: ballSamples(24),
      spacing: [0.1, 0.1, 0.1],
      origin: [-1.15, -1.15, -1.15],
    };
    scene.set(await scene.addVolume(volume), { transfer, unitDistance: 0.3 });
    await expectEverywhere(await referenceWith(GLASS, SOLID), ['channels'], { ...EDGES, levels: 5 });
  });

  it('obey the clipping plane and the haze', async () => {
    scene.configure({ clip: { normal: [1, 0.3, 0], offset: 0.4 }, haze: { start: 3, end: 7 } });
    await expectEverywhere(await referenceWith(GLASS), ['layered'], EDGES);
  });

  it('may return flat tiles, which end at the opaque depth', async () => {
    const view = { ...VIEW, background: [0, 0, 0], camera: { position: [0, 0, 5], target: [0, 0, 0], fov: 40 } };
    await scene.addMesh(quad([0, 0, 0.25], [0.5, 0, 0], [0, 0.5, 0]), { color: [0, 0, 0], unlit: true });
    await scene.addMesh(quad([0, 0, 2], [0.2, 0, 0], [0, 0.2, 0]), { color: [1, 0, 0], opacity: 0.5, unlit: true });
    await addSheets([], { fog: 0.8 });
    const single = await render('channels', 1, view);
    const fog = 1 - Math.exp(-0.8 * 0.75);
    [0.5 + fog / 2, fog / 2].forEach((value, k) => expect(pixelAt(single, 48, 35)[k]).to.be.closeTo(value * 255, 1));
    await expectEverywhere(single, STRATEGIES, {}, view);
  });

  it('are refused a flat tile that other transparent content reaches into', async () => {
    await addRings();
    await addSheets([], { fog: 0.8 });
    const error = await render('channels', 3).catch((reason) => reason);
    expect(error).to.be.instanceOf(InputError);
    expect(error.message).to.include('sheets.js').and.include('Return a layered tile');
  });

  it('can be picked', async () => {
    const id = await addSheets([{ offset: 0, slope: 0.5, color: [1, 1, 1, 1] }]);
    const { node, point } = await cluster.pick([48, 35], VIEW);
    expect(node).to.equal(id);
    expect(Math.hypot(...point)).to.be.lessThan(1e-4);
  });

  const faults = { throws: 'out of sheets', 'misuses the device': 'usage', 'returns nothing': 'must return a tile' };
  for (const [fault, cause] of Object.entries(faults)) {
    it(`fail the frame by name when one ${fault}, and lose no worker`, async () => {
      await addSheets(SOLID, { fault });
      const error = await render('channels', 3).catch((reason) => reason);
      expect(error.message).to.include('sheets.js').and.include(cause);
      expect(cluster.stats().workers.map(({ restarts }) => restarts)).to.deep.equal([0, 0, 0]);
    });
  }

  it('draw the example of spheres alike on one worker and on three', async () => {
    const empty = await render('channels', 1);
    await scene.open(SPHERES);
    const single = await render('channels', 1);
    expect(differingPixels(single, empty).length).to.be.greaterThan(1000);
    await expectEverywhere(single, ['channels', 'layered'], { strayPixels: 1 });
  });
});
