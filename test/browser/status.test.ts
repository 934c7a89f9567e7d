// What the page says of its picture and its link, and the pages of a wall.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { centreOf, cross, length, radiusOf } from '../../common/geometry.ts';
import { launch } from '../../library/index.ts';
import { startViewer } from '../../viewer/index.ts';
import { differingPixels, expectSamePicture, readPicture } from '../support/pictures.ts';
import { CAMERA, WALL_CONFIG, writeTestScene } from '../viewer/test-scene.ts';
import { launchChromium } from './browsers.ts';
import { until, ViewerPage } from './viewer-page.ts';

describe('the status of the viewer, and its wall', () => {
  let files, cluster, server, browser;

  before(async () => {
    files = writeTestScene();
    const config = join(files.folder, 'wall.eqc');
    writeFileSync(config, WALL_CONFIG);
    [cluster, browser] = await Promise.all([
      launch(files.path, { config, local: true, scanInBackground: true, cacheFolder: files.cacheFolder }),
      launchChromium(),
    ]);
  });
  beforeEach(async () => (server = await startViewer(cluster)));
  afterEach(() => Promise.all([server.close(), ...browser.contexts().map((context) => context.close())]));
  after(() => Promise.all([browser?.close(), cluster?.close()]));

  it("keeps a config's proportions, and its camera through a reload", async () => {
    const viewer = await ViewerPage.open(browser, server.url);
    await viewer.drag(viewer.canvas, [40, 0]);
    const turned = await viewer.picture();
    expect(turned.width).to.equal(2 * turned.height);
    await viewer.page.reload();
    await expectSamePicture(await viewer.picture(), turned);
  });

  it("has handles where a config's wall shows the plane, and zooms an orthographic view of it from outside", async () => {
    // This wall has a wider angle than the camera, and the same as that of `placeOf`.
    const camera = { ...CAMERA, fov: 30 };
    cluster.scene.configure({ camera, clip: { normal: [1, 0, 0], offset: 2 } });
    const viewer = await ViewerPage.open(browser, server.url);
    await viewer.press('Effects');
    const { min, max } = await cluster.scene.bounds();
    const [handle, { x, y }] = [viewer.control('Slide the clipping plane'), await viewer.canvas.boundingBox()];
    const [shown, wanted] = [await handle.boundingBox(), await viewer.placeOf(centreOf({ min, max }).with(0, 2))];
    expect(Math.hypot(shown.x + shown.width / 2 - x - wanted.x, shown.y + shown.height / 2 - y - wanted.y)).to.be.below(
      2,
    );
    await viewer.drag(handle, [-120, 0]);
    await viewer.sees([-0.5, -0.5, 0], [0, 0, 0]);

    cluster.scene.configure({ clip: null });
    await viewer.press('View');
    await viewer.control('Orthographic').click();
    await viewer.canvas.hover();
    await viewer.page.mouse.wheel(0, -2000);
    await viewer.sees([-6, -3, 0], [255, 0, 0]);
    await viewer.page.reload();
    await viewer.rested();
    await viewer.drag(viewer.canvas, [30, 0]);
    const { position, target } = await viewer.camera();
    expect(length(position)).to.be.above(radiusOf({ min, max }));
    expect(length(cross(position, target)), 'it still turns about the origin').to.be.below(1e-9);
    cluster.scene.configure({ camera: CAMERA });
  });

  it('calls no picture of the last strategy exact, and refuses one that cannot draw a volume', async () => {
    let held;
    const prepare = (page) =>
      page.routeWebSocket(/token/, (route) => {
        route.connectToServer().onMessage((message) => {
          const isFrame = typeof message !== 'string' || JSON.parse(message).type === 'frame';
          if (held && isFrame) held.push(() => route.send(message));
          else route.send(message);
        });
      });
    const viewer = await ViewerPage.open(browser, server.url, { prepare });
    await viewer.press('Cluster');
    await viewer.control('Transparency').selectOption('layered');
    await viewer.notice('has a volume');
    await viewer.picture();
    held = [];
    await viewer.control('Transparency').selectOption('tiled');
    await viewer.shows('Transparency', 'tiled');
    expect(await viewer.page.locator('.quality').textContent()).to.equal('Preview');
    for (const send of held) send();
    held = undefined;
    await viewer.rested();
    cluster.reconfigure({ transparency: null });
  });

  it('notices a silent link, warns of the edits that it lost, and names an ended server', async () => {
    let [isStalled, link] = [false];
    const prepare = async (page) => {
      await page.clock.install();
      await page.routeWebSocket(/token/, (route) => {
        const upstream = (link = route).connectToServer();
        route.onMessage((message) => isStalled || upstream.send(message));
        upstream.onMessage((message) => isStalled || route.send(message));
      });
    };
    const { page, press, control, notice, rested } = await ViewerPage.open(browser, server.url, { prepare });
    await press('Cluster');
    await rested();
    isStalled = true;
    await press('Hide red');
    await page.getByText('Sending').waitFor();
    await page.clock.fastForward(15_000);
    await page.getByText('does not answer').waitFor();
    await control('Workers').getByText('unknown').waitFor();
    isStalled = false;
    await link.close();
    await notice('may be lost');
    await rested();
    await server.close('The disk is on fire.');
    await page.getByText('The disk is on fire.').waitFor();
    await page.getByText('Offline').waitFor();
  });

  it('pauses at a step that cannot be read, names it, and plays on', async () => {
    const steps = ['cloud-0', 'broken', 'cloud-1', 'cloud-0', 'cloud-1'].map((name) =>
      join(files.folder, `${name}.nrrd`),
    );
    writeFileSync(steps[1], 'NRRD0004\n');
    const id = await cluster.scene.add({
      sequence: steps,
      range: [0, 250],
      transfer: [{ value: 0, color: 'red', opacity: 0.1 }],
    });
    const { page, press, rested } = await ViewerPage.open(browser, server.url);
    await press('Play');
    await page.getByText('Failed').waitFor();
    expect(await page.locator('.time-bar').textContent()).to.equal('broken.nrrd1 / 4');
    const { frames } = cluster.stats();
    await press('Play');
    await until(
      () => cluster.stats().frames - frames,
      (drawn) => drawn >= 4,
    );
    await page.getByText('Failed').waitFor();
    cluster.scene.remove(id);
    await rested();
  });

  it('shows the same frames on four displays through an orbit, and goes on without one', async () => {
    const pages = await Promise.all(
      server.displays.map(async ({ url }) => {
        const page = await browser.newPage({ viewport: { width: 80, height: 40 } });
        await page.goto(url);
        await page.locator('canvas[data-frame]').waitFor();
        return page;
      }),
    );
    const readFrames = () => Promise.all(pages.map((page) => page.locator('canvas').getAttribute('data-frame')));
    const nextOnAll = (last) => until(readFrames, (frames) => new Set(frames).size === 1 && Number(frames[0]) > last);
    const viewer = await ViewerPage.open(browser, server.url);
    await viewer.press('View');
    await viewer.control('Steer the wall').click();
    let frame = 0;
    for (let turn = 0; turn < 6; turn++) {
      if (turn === 4) await pages.shift().close();
      await viewer.canvas.press('ArrowLeft');
      frame = Number((await nextOnAll(frame))[0]);
    }

    const expected = (await cluster.render({ camera: await viewer.camera() })).crop(server.displays[3].name);
    const look = async () => {
      const url = await pages[2].locator('canvas').evaluate((canvas) => canvas.toDataURL());
      return readPicture(Buffer.from(url.split(',')[1], 'base64'));
    };
    await until(look, (picture) => differingPixels(picture, expected).length === 0);
  });
});
