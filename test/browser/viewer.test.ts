// `sortlast serve` on two workers, used through real Chromium. Each test leaves the shared scene as it found it.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { startCommand, succeed } from '../support/command.ts';
import { differingPixels, expectSamePicture, readPicture } from '../support/pictures.ts';
import { CAMERA, MARKUP_NAME, writeTestScene } from '../viewer/test-scene.ts';
import { launchChromium } from './browsers.ts';
import { until, ViewerPage } from './viewer-page.ts';

const [BLACK, RED, GREEN, BLUE, YELLOW] = ['000', '100', '010', '001', '110'].map((bits) =>
  bits.split('').map((bit) => 255 * bit),
);
const [ON_RED, RED_OVER_BLUE, ON_CHOICE, IN_CLOUD] = [
  [-0.5, -0.5, 0],
  [0.8, 0.5, 0],
  [-3, 0, 0],
  [0, 2.5, -0.5],
];

describe('the viewer in Chromium', () => {
  let files, options, server, url, browser, first;
  let others = [];

  async function visit(more) {
    others.push(await ViewerPage.open(browser, url, more));
    return others.at(-1);
  }

  async function saveScene({ page, press }) {
    await press('Save scene');
    const [, path, film] = (await page.getByText('Saved on the server as').textContent())
      .split('\n')[0]
      .split(/(?:,.*)? as /);
    await press('Dismiss');
    return { path, film, ...JSON.parse(await readFile(path, 'utf8')) };
  }

  async function renderLike(picture, path, ...more) {
    const out = join(files.folder, 'rendered.png');
    const size = `${picture.width}x${picture.height}`;
    await succeed(['render', path, '--workers', '1', '--size', size, '--out', out, ...more], options);
    return readPicture(out);
  }

  const changedFrom = (viewer, before) =>
    until(
      () => viewer.picture(),
      (picture) => differingPixels(picture, before).length > 500,
    );

  before(async () => {
    files = writeTestScene();
    options = { cwd: files.folder, env: { XDG_CACHE_HOME: files.cacheFolder } };
    server = startCommand(['serve', files.path, '--workers', '2'], options);
    browser = await launchChromium();
    await until(
      () => server,
      ({ stdout, child }) => stdout.endsWith('\n') || child.exitCode !== null,
    );
    url = server.stdout.trim();
    expect(url, server.stderr).to.match(/^http:/);
    first = await ViewerPage.open(browser, url);
  });

  afterEach(async () => {
    const faults = [first, ...others].flatMap((viewer) => viewer.faults.splice(0));
    await Promise.all(others.map(({ page }) => page.close()));
    others = [];
    expect(faults).to.deep.equal([]);
    await first.page.evaluate(() => sessionStorage.clear());
    await first.page.reload();
    await first.rested();
  });

  after(async () => {
    await browser?.close();
    server.child.kill('SIGINT');
    expect((await server.ended).status).to.equal(0);
  });

  it("turns by dragging, and at rest shows and saves render's picture", async () => {
    const before = await first.picture();
    await first.drag(first.canvas, [40, 25]);
    const turned = await changedFrom(first, before);
    const rendered = await renderLike(turned, (await saveScene(first)).path);
    await expectSamePicture(turned, rendered);

    const [download] = await Promise.all([first.page.waitForEvent('download'), first.press('Save picture')]);
    expect(download.suggestedFilename()).to.equal('set.png');
    await expectSamePicture(await readPicture(await download.path()), rendered);

    await first.press('Reset the view');
    await expectSamePicture(await changedFrom(first, turned), before);
  });

  it('pans, zooms and turns by mouse and keys, each browser with its own camera', async () => {
    const second = await visit();
    await first.drag(first.canvas, [80, 0], { button: 'right' });
    const { height } = await first.canvas.boundingBox();
    expect((await saveScene(first)).camera.target[0]).to.be.closeTo((-80 * 8) / height, 1e-6);
    await first.canvas.press('r');
    await first.sees(ON_CHOICE, GREEN);
    await first.canvas.hover();
    await first.page.mouse.wheel(0, -200);
    await first.canvas.press('ArrowLeft');
    const [x, , z] = (await saveScene(first)).camera.position;
    expect([x > 0, Math.hypot(x, z) < 3.5]).to.deep.equal([true, true]);
    expect((await saveScene(second)).camera).to.deep.equal(CAMERA);
  });

  it('turns with one finger and zooms with two, on a narrow screen', async () => {
    const phone = await visit({ viewport: { width: 360, height: 640 }, hasTouch: true, deviceScaleFactor: 2 });
    expect((await phone.picture()).width).to.equal(720);
    expect(await phone.page.locator('html').evaluate((html) => html.scrollWidth)).to.equal(360);
    const devtools = await phone.page.context().newCDPSession(phone.page);
    const touch = (type, ...places) =>
      devtools.send('Input.dispatchTouchEvent', { type, touchPoints: places.map((x, id) => ({ id, x, y: 200 })) });
    const swipe = async (from, to) => {
      await touch('touchStart', ...from);
      await touch('touchMove', ...to);
      await touch('touchEnd');
    };
    await swipe([200], [140]);
    await swipe([150, 210], [120, 240]);
    const { position, target } = (await saveScene(phone)).camera;
    expect(position[0]).to.be.above(0.5);
    expect(Math.hypot(...position.map((value, axis) => value - target[axis]))).to.be.closeTo(2, 0.01);
  });

  it('shows an opacity change in another browser, and in a third that joins late', async () => {
    const second = await visit();
    await first.control('Opacity').fill('0.4');
    const blended = [102, 0, 153];
    await second.sees(RED_OVER_BLUE, blended);
    const third = await visit();
    for (const viewer of [first, second, third]) {
      await viewer.sees(RED_OVER_BLUE, blended);
      expect(await viewer.control('Opacity').inputValue()).to.equal('0.4');
    }
    await third.control('Opacity').fill('1');
    await first.sees(RED_OVER_BLUE, RED);
  });

  it('lets one of two who grab a node win, rolls the other back, and frees the node when the winner leaves', async () => {
    // The loser hears nothing for a while, as over a long link, so it grabs the node in good faith.
    let [delayed, deliver] = [];
    const prepare = (page) =>
      page.routeWebSocket(/token/, (route) => {
        deliver = (message) => route.send(message);
        route.connectToServer().onMessage((message) => (delayed ? delayed.push(message) : deliver(message)));
      });
    const [winner, loser] = [await visit(), await visit({ prepare })];
    delayed = [];
    await winner.drag(winner.control('Opacity'), [-20, 0], { hold: true });
    const won = await winner.control('Opacity').inputValue();
    await until(
      () => first.control('Opacity').inputValue(),
      (value) => value === won,
    );
    await loser.control('Opacity').fill('0.9');
    await loser.page.locator('.row', { hasText: '90%' }).waitFor();

    delayed.forEach(deliver);
    delayed = undefined;
    await loser.page.getByText(/Viewer \d+ is editing this. Your change was undone./).waitFor();
    expect(await loser.control('Opacity').inputValue()).to.equal(won);
    expect(await loser.control('Opacity').isDisabled()).to.equal(true);

    await winner.page.close();
    await loser.control('Opacity').fill('1');
    await first.sees(ON_RED, RED);
  });

  it('picks the node, the triangle and the point, and centres on a double click', async () => {
    const position = await first.placeOf([2, 1.25, -1]);
    const { width, height } = await first.canvas.boundingBox();
    const expected = [
      ((position.x + 0.5 - width / 2) * 10) / height,
      ((height / 2 - position.y - 0.5) * 10) / height,
      -1,
    ];
    await first.canvas.click({ position });
    await first.control('Picked').getByText(MARKUP_NAME).waitFor();
    const [triangle, point] = await first.control('Picked').locator('dd').allTextContents();
    expect(triangle).to.equal('1');
    point.split(', ').forEach((text, axis) => expect(Number(text)).to.be.closeTo(expected[axis], 1e-3));

    await first.canvas.dblclick({ position });
    await first.sees([0, 0, 0], BLUE);
    const { target } = (await saveScene(first)).camera;
    target.forEach((value, axis) => expect(value).to.be.closeTo(expected[axis], 1e-3));
  });

  it('shows a node named like an HTML tag as text', async () => {
    await first.press(MARKUP_NAME);
    await first.page.getByRole('heading', { name: MARKUP_NAME }).waitFor();
    expect(await first.page.locator('img').count()).to.equal(0);
    expect(await first.page.title()).to.equal('set – sortlast');
  });

  it('hides, recolours, switches, clips and hazes', async () => {
    await first.press('Hide red');
    await first.sees(RED_OVER_BLUE, BLUE);
    await first.press('Show red');
    await first.control('Colour').fill('#ffff00');
    await first.sees(ON_RED, YELLOW);
    await first.control('Colour').fill('#ff0000');
    await first.press('choice');
    await first.control('Shows').selectOption('yellow');
    await first.sees(ON_CHOICE, YELLOW);
    await first.control('Shows').selectOption('green');

    await first.press('Effects');
    await first.control('Cut the scene open').check();
    await first.sees(RED_OVER_BLUE, BLUE);
    await first.press('Keep the other side');
    await first.sees(RED_OVER_BLUE, RED);
    await first.control('Cut the scene open').uncheck();
    await first.control('Fade with distance').check();
    await first.control('Full at').press('Home');
    await first.sees(ON_RED, BLACK);
    await first.control('Fade with distance').uncheck();
    await first.sees(ON_RED, RED);
  });

  it("edits a transfer function, steps through time, and saves a camera path that gives render's picture", async () => {
    await first.press('cloud');
    const [thin] = await first.colorAt(IN_CLOUD);
    await first.control('Time').fill('1');
    expect((await first.colorAt(IN_CLOUD))[0]).to.be.above(thin + 20);
    const point = first.page.getByRole('button', { name: /^Point at 250/ });
    await first.drag(point, [0, 200]);
    await first.sees(IN_CLOUD, BLACK);
    for (let count = 0; count < 5; count++) await point.press('ArrowUp');
    expect(await point.getAttribute('aria-label')).to.equal('Point at 250, 5% opaque');

    await first.control('Time').fill('0');
    await first.press('View');
    await first.press('Add this view as a keyframe');
    await first.drag(first.canvas, [-50, 10]);
    await first.press('Add this view as a keyframe');
    await first.control('Frame of keyframe 2').fill('2');
    await first.page.keyboard.press('Enter');
    await first.control('Time').fill('1');
    const halfway = await first.picture();
    const { path, film } = await saveScene(first);
    await expectSamePicture(halfway, await renderLike(halfway, path));
    await expectSamePicture(halfway, await renderLike(halfway, film, '--frames', '2'));

    const times = await first.page.locator('.time-bar .reading').evaluateHandle((reading) => {
      const seen = new Set();
      new MutationObserver(() => seen.add(reading.textContent)).observe(reading, {
        characterData: true,
        subtree: true,
      });
      return seen;
    });
    await first.press('Play');
    const played = await until(
      () => times.evaluate((seen) => [...seen]),
      ({ length }) => length === 3,
    );
    expect(played).to.deep.equal(['2 / 2', '0 / 2', '1 / 2']);
    await first.press('Pause');
    for (const number of [2, 1]) await first.press(`Remove keyframe ${number}`);
  });

  it('reconnects by itself, keeping its camera and catching up with the scene', async () => {
    let link;
    const prepare = (page) => page.routeWebSocket(/token/, (route) => (link = route).connectToServer());
    const second = await visit({ prepare });
    await second.canvas.press('+');
    await link.close();
    await first.press('Hide red');
    await second.control('Show red').click();
    await second.sees(ON_RED, RED);
    expect((await saveScene(second)).camera.position[2]).to.be.closeTo(3.6, 1e-9);
  });

  it('switches strategy and tints, and goes on after a worker is killed', async () => {
    const viewer = await visit({ viewport: { width: 1260, height: 560 } });
    await viewer.press('Cluster');
    await viewer.control('Channels').getByText('transparent').first().waitFor();
    const before = await viewer.picture();
    await viewer.control('Tint each worker’s share').check();
    await changedFrom(viewer, before);
    await viewer.control('Tint each worker’s share').uncheck();
    await viewer.control('Transparency').selectOption('tiled');
    await viewer.control('Channels').getByText('transparent').first().waitFor({ state: 'detached' });
    await expectSamePicture(await viewer.picture(), before, { levels: 5 });

    const worker = await viewer.control('Workers').getByRole('listitem').first().getAttribute('title');
    process.kill(Number(/process (\d+)/.exec(worker)[1]), 'SIGKILL');
    await viewer.drag(viewer.canvas, [40, 0]);
    const turned = await changedFrom(viewer, before);
    await viewer.control('Workers').getByText('rejoined', { exact: true }).waitFor();
    await viewer.press('Reset the view');
    await expectSamePicture(await changedFrom(viewer, turned), before, { levels: 5 });
  });
});
