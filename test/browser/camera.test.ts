// Where the page's camera stands, and how its picture fits the screen and a saved file.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { subtract, unit } from '../../common/geometry.ts';
import { launch } from '../../library/index.ts';
import { startViewer } from '../../viewer/index.ts';
import { pixelAt, readPicture } from '../support/pictures.ts';
import { CAMERA, writeTestScene } from '../viewer/test-scene.ts';
import { launchChromium } from './browsers.ts';
import { until, ViewerPage } from './viewer-page.ts';

const [WHITE, RED, GREEN] = ['111', '100', '010'].map((bits) => bits.split('').map((bit) => 255 * bit));

describe("the viewer's camera and picture", () => {
  let files, cluster, scene, server, browser;
  const open = (options) => ViewerPage.open(browser, server.url, options);

  /** Waits for the eye to lie in a direction from its target. */
  const standsTowards = (viewer, direction) =>
    until(viewer.camera, ({ position, target }) =>
      unit(subtract(position, target)).every((value, axis) => Math.abs(value - direction[axis]) < 1e-4),
    );

  before(async () => {
    files = writeTestScene();
    [cluster, browser] = await Promise.all([
      launch(files.path, { workers: 1, cacheFolder: files.cacheFolder }),
      launchChromium(),
    ]);
    [scene, server] = [cluster.scene, await startViewer(cluster, { saveFolder: files.folder })];
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    scene.configure({ camera: CAMERA, view: null, keyframes: null });
  });
  after(() => Promise.all([browser?.close(), server?.close(), cluster?.close()]));

  it('shows the right sides after a view from the top, whether it is named, saved, or saved by 0.1.0', async () => {
    async function checkSides(settings) {
      scene.configure(settings);
      const viewer = await open();
      await standsTowards(viewer, [0, 1, 0]);
      await viewer.press('Save scene');
      const path = /as (\S+\.json)/.exec(await viewer.page.getByText('Saved on the server').textContent())[1];
      await viewer.press('View');
      await viewer.press('Front');
      await standsTowards(viewer, [0, 0, 1]);
      return JSON.parse(await readFile(path, 'utf8')).camera;
    }
    const saved = await checkSides({ camera: null, view: 'top' });
    await checkSides({ camera: saved, view: null });
    await checkSides({ camera: { ...saved, up: [0, 0, -1] } });
  });

  it('zooms an orthographic view without cutting it, also after someone has moved a node nearer', async () => {
    const viewer = await open();
    await viewer.press('View');
    await viewer.control('Orthographic').click();
    const id = await scene.add({
      model: join(files.folder, 'square.ply'),
      color: 'white',
      unlit: true,
      translate: [0, 0, 30],
    });
    await viewer.canvas.hover();
    await viewer.page.mouse.wheel(0, -1500);
    await until(
      () => viewer.canvas.press('+').then(viewer.camera),
      ({ position }) => position[2] > 30,
    );
    await viewer.sees([-4, -3, 0], WHITE);
    scene.remove(id);
  });

  it('resets to the whole scene once there is a keyframe', async () => {
    scene.configure({ camera: null });
    const viewer = await open();
    const whole = await viewer.camera();
    await viewer.canvas.press('+');
    await viewer.press('View');
    await viewer.press('Add this view as a keyframe');
    await until(() => scene.graph.settings.keyframes, Boolean);
    await viewer.press('Reset the view');
    await until(viewer.camera, ({ position }) => position.join() === whole.position.join());
  });

  it("saves a narrower picture with the window's sides, and names the size to render", async () => {
    scene.configure({ camera: { ...CAMERA, fov: 25 } });
    const viewer = await open({ viewport: { width: 1320, height: 290 } });
    const shown = await viewer.picture();
    await viewer.press('View');
    await viewer.control('Size').selectOption('1920 × 1080');
    const [download] = await Promise.all([viewer.page.waitForEvent('download'), viewer.press('Save picture')]);
    const saved = await readPicture(await download.path());
    const colorsAcross = (picture) =>
      [0.05, 0.2, 0.35, 0.5].map((share) =>
        pixelAt(picture, Math.floor(share * picture.width), picture.height >> 1).slice(0, 3),
      );
    expect(colorsAcross(saved)).to.deep.equal(colorsAcross(shown)).and.deep.include.members([GREEN, RED]);
    await viewer.press('Save scene');
    await viewer.notice(`--size ${shown.width}x${shown.height}`);
  });

  it('draws a point as large on a dense screen as on a plain one', async () => {
    const id = await scene.addMesh({ positions: Float32Array.of(0, 0, 1), primitive: 'points' });
    scene.set(id, { color: 'white', unlit: true, pointSize: 20 });
    const [plain, dense] = [await open(), await open({ deviceScaleFactor: 2 })];
    expect((await dense.counts(WHITE, Boolean)) / (await plain.counts(WHITE, Boolean))).to.be.closeTo(4, 0.2);
    scene.remove(id);
  });

  it("keeps the cluster's timeline under the picture on a phone", async () => {
    const phone = await open({ viewport: { width: 360, height: 640 } });
    await phone.press('Cluster');
    const bar = phone.page.locator('.lane .draw').first();
    await bar.waitFor();
    const [{ x, y, width, height }, picture] = [await bar.boundingBox(), await phone.canvas.boundingBox()];
    expect(y).to.be.above(picture.y + picture.height);
    const onTop = await phone.page.evaluate(
      ([left, top]) => {
        scrollBy(0, top - 200);
        return [Math.round(scrollY), document.elementFromPoint(left, 200).tagName];
      },
      [x + width / 2, Math.round(y + height / 2)],
    );
    expect(onTop).to.deep.equal([Math.round(y + height / 2) - 200, 'CANVAS']);
  });

  it("shows a step's own time", async () => {
    const steps = [0.25, 7.5].map((time, step) => `<DataSet timestep="${time}" file="cloud-${step}.nrrd"/>`);
    const path = join(files.folder, 'run.pvd');
    await writeFile(path, `<VTKFile type="Collection"><Collection>${steps.join('')}</Collection></VTKFile>`);
    const id = await scene.add({ sequence: path });
    const viewer = await open();
    await viewer.control('Time').fill('1');
    await viewer.page.locator('.time-bar', { hasText: 't = 7.51 / 1' }).waitFor();
    scene.remove(id);
  });
});
